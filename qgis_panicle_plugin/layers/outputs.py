"""Makes a job's files appear whole or not at all, and never over its inputs."""

import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from ..errors import PanicleError
from . import shapefile
from .geopackage import merge_into
from .source import Source


class Drafts:
    """A job writes each output to `drafts[target]`. They are put in place if it succeeds."""

    def __init__(self, inputs: Iterable[str], overwrite: bool) -> None:
        self.sources = [Source.parse(text).path for text in inputs]
        self.overwrite = overwrite
        self._drafts: dict[Path, Path] = {}
        self._dropped: dict[Path, list[str]] = defaultdict(list)
        self._updated: list[Path] = []
        self._stale: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None:
                self._publish()
        finally:
            for draft in self._drafts.values():
                shutil.rmtree(draft.parent, ignore_errors=True)

    def __getitem__(self, target: Path) -> Path:
        """The draft of an output. Asking for it first refuses a target that cannot be written."""
        if target not in self._drafts:
            self.check(target)
            # Beside the target, since only a move within one disk is atomic. Files from a
            # TemporaryDirectory would keep its owner-only access on a shared Windows folder.
            folder = target.parent / f".panicle-{secrets.token_hex(6)}"
            try:
                folder.mkdir(parents=True)
            except (NotADirectoryError, FileExistsError) as error:
                raise PanicleError(
                    f"{target} cannot be written, since part of its folder's path is a file. "
                    "Choose another folder."
                ) from error
            self._drafts[target] = folder / target.name
        return self._drafts[target]

    @property
    def targets(self) -> list[Path]:
        return list(self._drafts)

    def in_place(self, source: str, layer: str) -> Path:
        """Makes a target of an input, for a job that is asked to update that layer of it."""
        named = Source.parse(source)
        if not _is_geopackage(named.path) or named.layer not in (None, layer):
            raise PanicleError(
                f"{source} is not the layer {layer} of a GeoPackage, so it cannot be updated. "
                "Give an output."
            )
        self._updated.append(named.path)
        return named.path

    def drop_layer(self, geopackage: Path, layer: str) -> None:
        """Removes a layer of a GeoPackage among the targets, when the outputs take their places."""
        self._dropped[geopackage].append(layer)

    def remove(self, path: Path) -> None:
        """Deletes a file that the outputs make stale, once they are in place."""
        self.check(path)
        self._stale.append(path)

    def check(self, target: Path) -> None:
        """Refuses a target that is an input, is not to be replaced, or is held by a program."""
        if target.is_dir():
            raise PanicleError(f"{target} is a folder. Give a file name for the output.")
        if target not in self._updated:
            for file in filter(Path.exists, [target, *shapefile.parts_on_disk(target)]):
                self._check_replaceable(file)

    def _check_replaceable(self, target: Path) -> None:
        if self.reads(target):
            raise PanicleError.output_is_input(target)
        if not self.overwrite:
            raise PanicleError(f"{target} exists. Choose another name, or add --overwrite.")
        if not _is_geopackage(target):
            _require_free(target)

    def reads(self, path: Path) -> bool:
        files = (file for each in self.sources for file in (each, *shapefile.parts_on_disk(each)))
        return any(file.exists() and file.samefile(path) for file in files)

    def _publish(self) -> None:
        for target, draft in self._drafts.items():
            # Another run may have written there meanwhile.
            self.check(target)
            if not draft.is_file():
                raise PanicleError(f"{target} could not be written. Choose another name for it.")
        for target, draft in self._drafts.items():
            if _is_geopackage(target):
                merge_into(target, draft, self._dropped[target])
            else:
                _move(draft, target)
        for path in self._stale:
            path.unlink(missing_ok=True)


def companion_path(output: Path, chosen: Path | None, layer: str) -> Path:
    """Where a job's second layer goes: in the same GeoPackage, or else in a file beside it."""
    holds_layers = output.suffix.lower() == ".gpkg"
    if chosen is None:
        return output if holds_layers else output.with_name(f"{output.stem}-{layer}.gpkg")
    if chosen.resolve() != output.resolve():
        return chosen
    if not holds_layers:
        raise PanicleError(f"{output} cannot hold a layer of {layer} as well. Name two files.")
    return output


def _is_geopackage(path: Path) -> bool:
    return path.suffix.lower() == ".gpkg" and path.exists() and path.stat().st_size > 0


def _require_free(path: Path) -> None:
    """Refuses a file that another program has open, which Windows would not let us replace."""
    try:
        path.replace(path)
    except PermissionError as error:
        raise PanicleError(f"{path} is open in another program. Close it there.") from error


def _move(draft: Path, target: Path) -> None:
    """Moves a draft into place, with the files that a shapefile has beside it."""
    parts = sorted(draft.parent.iterdir())
    for old in (target.parent / part.name for part in parts):
        if old.exists():
            _require_free(old)
    for part in parts:
        part.replace(target.parent / part.name)
    if target.suffix.lower() == ".shp":
        shapefile.remove_leftovers(target, [target.parent / part.name for part in parts])
