"""Puts new layers into an existing GeoPackage, whole or not at all, leaving its others alone."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from ..errors import PanicleError

ATTEMPTS = 3


def merge_into(target: Path, draft: Path) -> None:
    """Works on a copy, and writes back through SQLite, so QGIS may have the file open."""
    merged = draft.with_name(f"merged-{draft.name}")
    try:
        with closing(sqlite3.connect(target)) as live:
            for _ in range(ATTEMPTS):
                version = _version(live)
                with closing(sqlite3.connect(merged)) as copy:
                    live.backup(copy, progress=_give_up_if_locked)
                _copy_layers(draft, merged)
                # Writing back would undo whatever another program has saved since the copy.
                if _version(live) == version:
                    with closing(sqlite3.connect(merged)) as copy:
                        copy.backup(live, progress=_give_up_if_locked)
                    return
            raise sqlite3.OperationalError("another program keeps changing it")
    except (sqlite3.Error, DataSourceError, DataLayerError) as error:
        raise PanicleError(
            f"{target} cannot be updated ({error}). Save any edits to it, check the free space, "
            "or choose another output."
        ) from error


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA data_version").fetchone()[0])


def _give_up_if_locked(status: int, *_: int) -> None:
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("another program is writing to it")


def _copy_layers(source: Path, target: Path) -> None:
    for name in pyogrio.list_layers(source)[:, 0]:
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
