"""Makes a job's files appear whole or not at all, and never over its inputs."""

import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ..errors import PanicleError
from .reading import Source

# Left from an earlier shapefile, these would misdescribe the new one.
_SHAPEFILE_EXTRAS = (".prj", ".cpg", ".qix", ".sbn", ".sbx")


@contextmanager
def drafts(
    targets: Iterable[Path | None], inputs: Iterable[str | None], overwrite: bool
) -> Iterator[dict[Path, Path]]:
    """Gives a draft path for each target; the drafts take their places if the block succeeds."""
    wanted = list(dict.fromkeys(filter(None, targets)))
    sources = [Source.parse(text).path for text in inputs if text]
    for target in wanted:
        check_target(target, sources, overwrite)
    with ExitStack() as stack:
        paths = {}
        for target in wanted:
            target.parent.mkdir(parents=True, exist_ok=True)
            # Beside the target, since only a move within one disk is atomic.
            folder = tempfile.TemporaryDirectory(prefix=".panicle-", dir=target.parent)
            paths[target] = Path(stack.enter_context(folder)) / target.name
            if _is_geopackage(target):
                _copy_database(target, paths[target])
        yield paths
        for target, draft in paths.items():
            _publish(draft, target)


def check_target(target: Path, sources: list[Path], overwrite: bool) -> None:
    if not target.exists():
        return
    if target.is_dir():
        raise PanicleError(f"{target} is a folder. Give a file name for the output.")
    if any(source.exists() and source.samefile(target) for source in sources):
        raise PanicleError.output_is_input(target)
    if not overwrite:
        raise PanicleError(f"{target} exists. Choose another name, or add --overwrite.")


def _is_geopackage(path: Path) -> bool:
    return path.suffix.lower() == ".gpkg" and path.exists() and path.stat().st_size > 0


def _publish(draft: Path, target: Path) -> None:
    if _is_geopackage(target):
        _copy_database(draft, target)
        return
    if target.suffix.lower() == ".shp":
        for suffix in _SHAPEFILE_EXTRAS:
            target.with_suffix(suffix).unlink(missing_ok=True)
    for part in sorted(draft.parent.iterdir(), key=lambda part: part == draft):
        part.replace(target.parent / part.name)


def _copy_database(source: Path, target: Path) -> None:
    """Keeps a GeoPackage's other layers, and is safe while QGIS has the file open."""

    def give_up_if_locked(status: int, *_: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise sqlite3.OperationalError("another program is writing to it")

    try:
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new, progress=give_up_if_locked)
    except sqlite3.Error as error:
        raise PanicleError(
            f"{target.name} cannot be updated ({error}). Close it, or choose another output."
        ) from error
