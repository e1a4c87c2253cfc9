"""The parts that a command is declared from: inputs, outputs and groups of options."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, TypeVar

from ..options.spec import Options

Declared = TypeVar("Declared")
SomeSettings = TypeVar("SomeSettings", bound="Settings")


@dataclass(frozen=True)
class Input:
    """Something that a command reads.

    `parameter` and `label` name it in QGIS; without them it is for the command line alone. There
    it follows its `flag`, or else stands by position, under the name `metavar`. A layer `lies_on`
    the first of those parameters that is given, and is counted just where QGIS shows it there.
    `rasters` is a list of one or more; a layer lies on the first of them.
    """

    kind: Literal[
        "raster", "rasters", "points", "polygons", "shapes", "table", "folder", "text", "switch"
    ]
    help: str
    parameter: str = ""
    label: str = ""
    metavar: str = ""
    flag: str = ""
    required: bool = True
    lies_on: tuple[str, ...] = ()


@dataclass(frozen=True)
class Output:
    """Something that a command writes.

    `layer` is its name in a GeoPackage. A `file` must end in one of `suffixes`. A `companion` that
    is not given goes in or beside the main output, unless the switch `skipped_by` is on. QGIS's
    dialog starts with a temporary file for an optional `file` that is `offered`, and skips others.
    """

    kind: Literal["panicles", "polygons", "table", "raster", "file", "folder"]
    help: str
    parameter: str = "OUTPUT"
    label: str = ""
    flag: str = "--output"
    required: bool = True
    layer: str = ""
    suffixes: tuple[str, ...] = ()
    companion: bool = False
    skipped_by: str = ""
    offered: bool = True


def declared(file: Input | Output) -> Any:
    """A field of a command that holds this input or output."""
    return field(default=None, metadata={"file": file})


def group(options: type[Options]) -> Any:
    """A field of a command that holds these options."""
    return field(default_factory=options, metadata={"group": options})


@dataclass(frozen=True)
class Settings:
    """The groups of options that one kind of work takes."""

    @classmethod
    def groups(cls) -> dict[str, type[Options]]:
        return {f.name: f.metadata["group"] for f in fields(cls) if "group" in f.metadata}

    @classmethod
    def of(cls: type[SomeSettings], **values: Any) -> SomeSettings:
        """Sorts options, each under its own name, into their groups."""
        groups = {
            name: options(**{n: values.pop(n) for n, _, _ in options.specs() if n in values})
            for name, options in cls.groups().items()
        }
        return cls(**groups, **values)

    def option_files(self) -> list[str]:
        """The files that the options name, such as a detector or a variety table."""
        groups = (getattr(self, name) for name in self.groups())
        named = (getattr(g, n) for g in groups for n, spec, _ in g.specs() if spec.kind == "file")
        return list(filter(None, named))


@dataclass(frozen=True)
class Command(Settings):
    """One run of a command. Its job is `run` in the `jobs` module of its name."""

    NAME: ClassVar[str]
    SUMMARY: ClassVar[str]
    DETAILS: ClassVar[str] = ""

    @classmethod
    def inputs(cls) -> dict[str, Input]:
        return cls._files(Input)

    @classmethod
    def outputs(cls) -> dict[str, Output]:
        return cls._files(Output)

    @classmethod
    def _files(cls, kind: type[Declared]) -> dict[str, Declared]:
        files = {f.name: f.metadata.get("file") for f in fields(cls)}
        return {name: file for name, file in files.items() if isinstance(file, kind)}
