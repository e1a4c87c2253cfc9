"""Finds where a raster lies: its CRS, or else the scale that the user has given it."""

import math
from pathlib import Path

from affine import Affine
from pyproj import CRS
from pyproj.exceptions import CRSError
from rasterio.io import DatasetReader

from ..errors import PanicleError
from ..ground import Ground, parse_crs
from ..options.imagery import ImageryOptions

# No world file in metres or feet has smaller pixels. In degrees, this is a metre.
SMALLEST_PIXEL = 1e-5


def pixels_to_map(raster: DatasetReader) -> Affine:
    """The raster's transform. QGIS draws an image without one downwards from the origin."""
    return Affine.scale(1, -1) if raster.transform.is_identity else raster.transform


def mapped_ground(raster: DatasetReader, options: ImageryOptions) -> Ground | None:
    """By the user's CRS, the file's, or that of a .prj beside it; None if these give no scale."""
    stated = options.crs or raster.crs
    crs = parse_crs(stated) if stated else None
    if raster.transform.is_identity:
        return None
    return Ground.of(crs or prj_beside(raster))


def stated_ground(name: str, transform: Affine, gsd_mm: float | None) -> Ground:
    """The space of an image without a CRS, in which a pixel is `gsd_mm` wide."""
    pixel = math.sqrt(abs(transform.determinant))
    if pixel < SMALLEST_PIXEL:
        raise PanicleError(
            f"{name} has no CRS, and its position seems to be in degrees. Give its CRS with --crs, "
            "such as EPSG:4326."
        )
    if gsd_mm is None:
        raise PanicleError(
            f"{name} has no scale, since it lacks a CRS or a position. Give its CRS with --crs, or "
            "the size of a pixel at the canopy with --gsd-mm."
        )
    return Ground(None, gsd_mm / 1000 / pixel)


def prj_beside(raster: DatasetReader) -> CRS | None:
    """Many programs write a .prj with a world file, but GDAL does not read it."""
    paths = (Path(name).with_suffix(end) for name in raster.files[:1] for end in (".prj", ".PRJ"))
    path = next(filter(Path.is_file, paths), None)
    try:
        return CRS.from_user_input(path.read_text("utf-8-sig", "replace")) if path else None
    except CRSError as error:
        raise PanicleError(f"{path} does not hold a CRS. Give the CRS with --crs.") from error
