"""Puts new layers into an existing GeoPackage, whole or not at all, leaving its others alone.

GDAL changes a private copy, and SQLite's backup writes that over the file in one transaction,
under the locks that QGIS honours. GDAL cannot do this last step: pyogrio opens the file anew for
each layer, and deletes the old layer before it writes the new one, so a full disk or a cancelled
run would leave one layer new and another old or gone. Renaming the copy into place would not do
either, since a QGIS that has the file open would go on saving its edits to the old one.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from ..errors import PanicleError
from .writing import check_written

ATTEMPTS = 3


class _ChangedError(sqlite3.OperationalError):
    def __str__(self) -> str:
        return "another program keeps saving to it"


def merge_into(target: Path, draft: Path | None, dropped: Sequence[str] = ()) -> None:
    """Puts the layers of `draft`, if any, into `target`, and takes out any that `dropped` names.

    A layer that is in both `draft` and `dropped` is replaced. If another program saves to
    `target` meanwhile, the merge starts again from what it saved.
    """
    # SQLite would take a relative name that starts with file: for a URI.
    target = target.absolute()
    try:
        # Beside the target, since a folder for temporary files may be too small for the copy.
        with TemporaryDirectory(prefix=".panicle-", dir=target.parent) as folder:
            merged = Path(folder) / "merged.gpkg"
            for _ in range(ATTEMPTS - 1):
                with suppress(_ChangedError):
                    return _merge(target, draft, dropped, merged)
            return _merge(target, draft, dropped, merged)
    except (sqlite3.Error, DataSourceError, DataLayerError) as error:
        raise PanicleError(
            f"{target} cannot be updated ({error}). Save any edits to it, check the free space, "
            "or choose another output."
        ) from error


def _merge(target: Path, draft: Path | None, dropped: Sequence[str], merged: Path) -> None:
    """Makes the changes in the copy `merged`, and writes that back unless `target` has changed."""
    with closing(sqlite3.connect(target)) as live:
        version = live.execute("PRAGMA data_version").fetchall()
        with closing(sqlite3.connect(merged)) as copy:
            live.backup(copy, progress=_give_up_if_locked)
        _drop_layers(merged, dropped)
        if draft:
            _copy_layers(draft, merged)
        modified = _modified(target)
        if live.execute("PRAGMA data_version").fetchall() != version:
            raise _ChangedError

        def check(status: int, remaining: int, pages: int) -> None:
            _give_up_if_locked(status)
            # The first page takes the write lock, after which no save can slip in.
            if remaining == pages - 1 and _modified(target) != modified:
                raise _ChangedError

        with closing(sqlite3.connect(merged)) as copy:
            copy.backup(live, pages=1, progress=check)


def _modified(database: Path) -> list[int]:
    files = database, database.with_name(f"{database.name}-wal")
    return [file.stat().st_mtime_ns for file in files if file.exists()]


def _give_up_if_locked(status: int, *_: int) -> None:
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("another program is writing to it")


def _layers(path: Path) -> set[str]:
    with closing(sqlite3.connect(path)) as database:
        query = "SELECT table_name FROM gpkg_contents WHERE data_type IN ('features', 'attributes')"
        return {name for (name,) in database.execute(query)}


def _drop_layers(path: Path, names: Sequence[str]) -> None:
    for name in _layers(path).intersection(names):
        # pyogrio cannot delete a layer, but in replacing one GDAL clears away its index and
        # metadata. That leaves a plain table, which is listed in only two places.
        pyogrio.write_arrow(pa.table({"unused": [0]}), path, name, "GPKG")
        with closing(sqlite3.connect(path)) as database, database:
            database.execute('DROP TABLE "{}"'.format(name.replace('"', '""')))
            database.execute("DELETE FROM gpkg_contents WHERE table_name = ?", [name])
            if database.execute("PRAGMA table_info(gpkg_ogr_contents)").fetchall():
                database.execute("DELETE FROM gpkg_ogr_contents WHERE table_name = ?", [name])


def _copy_layers(source: Path, target: Path) -> None:
    for name in pyogrio.list_layers(source)[:, 0]:
        for other in _layers(target) - {name}:
            if other.casefold() == name.casefold():
                raise PanicleError(
                    f"A GeoPackage cannot hold the layer {name} beside your {other}. Rename that, "
                    "or choose another output."
                )
        info = pyogrio.read_info(source, name)
        names = {"FID": info["fid_column"], "GEOMETRY_NAME": info["geometry_name"] or "geom"}
        with pyogrio.open_arrow(source, name, return_fids=True) as (_, stream):
            pyogrio.write_arrow(
                stream,
                target,
                name,
                "GPKG",
                info["geometry_name"] or None,
                info["geometry_type"],
                info["crs"],
                layer_metadata=info["layer_metadata"],
                layer_options=names,
            )
        check_written(target, name, info["features"], info["layer_metadata"] or {})
