"""The vector layers and tables that users give and get."""

from pathlib import Path

import pyogrio.raw
import pyogrio.util


def _gdal_name(path: str | Path) -> str:
    """The file's own name, but for a ZIP that GDAL must be told to look into."""
    name = str(path)
    is_archive = name.lower().endswith(".zip")
    has_driver = name.lower().endswith((".shp.zip", ".gpkg.zip"))
    return f"/vsizip/{name}" if is_archive and not has_driver else name


# pyogrio reads every path as a URI, with no way to opt out: to it, a!b.gpkg is b.gpkg.
pyogrio.util.vsi_path = pyogrio.raw.vsi_path = _gdal_name
