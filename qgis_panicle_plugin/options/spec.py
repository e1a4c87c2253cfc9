"""How an option is described and checked."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from ..errors import PanicleError

SomeOptions = TypeVar("SomeOptions", bound="Options")


@dataclass(frozen=True)
class Spec:
    """How an option is shown and checked. A `column` names a field of the plots."""

    kind: Literal[
        "number", "integer", "text", "file", "folder", "column", "columns", "choice", "switch"
    ]
    label: str
    help: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    advanced: bool = True
    polygons: bool = False  # Whether a file is a layer of polygons, which QGIS may have open.


def option(spec: Spec, default: object = None) -> Any:
    return field(default=default, metadata={"spec": spec})


def column(label: str, *usual: str) -> Any:
    return option(Spec("column", label, f"By default, the field named {' or '.join(usual)}."))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Options:
    """A group of options that checks its own limits."""

    @classmethod
    def specs(cls) -> list[tuple[str, Spec, Any]]:
        """Each option's name, description and default."""
        return [(f.name, f.metadata["spec"], f.default) for f in fields(cls)]

    def __post_init__(self) -> None:
        for name, spec, _ in self.specs():
            value = getattr(self, name)
            if spec.limits and value is not None and not spec.limits[0] <= value <= spec.limits[1]:
                low, high = spec.limits
                raise PanicleError(
                    f"{spec.label} ({flag(name)}) is {value:g}; give {low:g} to {high:g}."
                )
            if spec.kind == "switch" and not isinstance(value, bool):
                raise PanicleError(f"{spec.label} ({name}) is {value!r}; give True or False.")
            if spec.choices and value not in spec.choices:
                raise PanicleError(
                    f"{spec.label} ({flag(name)}) is {value!r}; give {' or '.join(spec.choices)}."
                )

    def with_whole_paths(self: SomeOptions) -> SomeOptions:
        """These options, with names of files that hold in any working folder."""
        files = {n: getattr(self, n) for n, spec, _ in self.specs() if spec.kind == "file"}
        return replace(self, **{n: str(Path(f).absolute()) for n, f in files.items() if f})

    def arguments(self) -> list[str]:
        """The command-line words for whatever differs from its default."""
        return [
            flag(name) if spec.kind == "switch" else f"{flag(name)}={getattr(self, name)}"
            for name, spec, default in self.specs()
            if getattr(self, name) != default
        ]
