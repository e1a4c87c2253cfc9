"""Joins a flight that was delivered as a folder of GeoTIFF tiles into one virtual raster."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring  # nosec B405 (only writes XML)

import cv2
import numpy as np
import rasterio
import shapely
from affine import Affine
from rasterio.dtypes import dtype_rev, typename_fwd
from rasterio.io import DatasetReader
from rasterio.windows import Window

from ..arrays import Flags, Floats
from ..errors import PanicleError
from .handles import allow_rasters_without_position
from .pictures import GEOTIFF_SUFFIXES, list_pictures
from .placement import prj_beside
from .probes import probe_windows

# Two tiles of one mosaic correlate at about 1 where they overlap, and two flights at about 0.
SAME_PICTURE = 0.8
# An overlap is judged by this many probes, on squares of this many pixels.
PROBES, SPOT_PX = 5, 4


def virtual_raster(folder: Path) -> str:
    """The text of a VRT, which GDAL opens as it does a file. Gaps between tiles are nodata."""
    paths = list_pictures(folder, GEOTIFF_SUFFIXES, subfolders=False)
    if not paths:
        raise PanicleError(f"{folder} holds no GeoTIFF tiles. Give the orthomosaic's file.")
    allow_rasters_without_position()
    with rasterio.open(paths[0]) as first:
        places = [_place(path, first) for path in paths]
        _require_one_picture(paths, places)
        return tostring(_vrt(first, paths, places), "unicode")


def _vrt(first: DatasetReader, paths: list[Path], places: list[Window]) -> Element:
    whole = rasterio.windows.union(*places)
    root = Element("VRTDataset", rasterXSize=str(whole.width), rasterYSize=str(whole.height))
    if crs := first.crs or prj_beside(first):
        SubElement(root, "SRS").text = crs.to_wkt()
    transform = first.transform @ Affine.translation(whole.col_off, whole.row_off)
    SubElement(root, "GeoTransform").text = ",".join(map(repr, transform.to_gdal()))
    metadata = SubElement(root, "Metadata")
    for key, value in first.tags().items():
        SubElement(metadata, "MDI", key=key).text = value
    kind = typename_fwd[dtype_rev[first.dtypes[0]]]
    for number, (tag, name) in enumerate(
        zip(first.colorinterp, first.descriptions, strict=True), 1
    ):
        band = SubElement(root, "VRTRasterBand", band=str(number), dataType=kind)
        SubElement(band, "ColorInterp").text = tag.name
        SubElement(band, "Description").text = name
        SubElement(band, "Offset").text = repr(first.offsets[number - 1])
        SubElement(band, "Scale").text = repr(first.scales[number - 1])
        # What the tiles mask is left at this value.
        SubElement(band, "NoDataValue").text = repr(first.nodata or 0)
        for path, place in zip(paths, places, strict=True):
            source = SubElement(band, "ComplexSource")
            SubElement(source, "SourceFilename").text = str(path.resolve())
            SubElement(source, "SourceBand").text = str(number)
            size = {"xSize": str(place.width), "ySize": str(place.height)}
            left, top = place.col_off - whole.col_off, place.row_off - whole.row_off
            SubElement(source, "SrcRect", size, xOff="0", yOff="0")
            SubElement(source, "DstRect", size, xOff=str(left), yOff=str(top))
            # Where tiles overlap, the empty margin of one must not hide the next.
            SubElement(source, "UseMaskBand").text = str(first.nodata is None).lower()
            if first.nodata is not None:
                SubElement(source, "NODATA").text = repr(first.nodata)
    return root


def _place(path: Path, first: DatasetReader) -> Window:
    """Where a tile lies, in the first tile's pixels."""

    def form(tile: DatasetReader) -> tuple[object, ...]:
        crs = tile.crs or prj_beside(tile)
        # As text, since NaN does not equal itself.
        return crs, tile.dtypes, tile.descriptions, tile.colorinterp, repr(tile.nodata)

    with rasterio.open(path) as tile:
        if tile.transform.is_identity:
            raise PanicleError(
                f"{path} has no position, so it is not a tile of an orthomosaic. Count single "
                "photos with `panicle photos`."
            )
        a, b, column, d, e, row = (~first.transform @ tile.transform)[:6]
        aligned = np.allclose((a, b, d, e), (1, 0, 0, 1), atol=0.5 / max(tile.shape))
        if form(tile) != form(first) or not aligned:
            raise PanicleError(
                f"{path} differs from {Path(first.name).name} in CRS, bands or pixel size. Keep "
                "only the tiles of one orthomosaic in the folder."
            )
        return Window(round(column), round(row), tile.width, tile.height)


def _require_one_picture(paths: list[Path], places: list[Window]) -> None:
    """Refuses tiles that show the same ground differently, as those of two flights do."""
    left, top, width, height = np.array([place.flatten() for place in places]).T
    outlines = shapely.box(left, top, left + width, top + height)
    for one, other in shapely.STRtree(outlines).query(outlines).T:
        if one < other and shapely.intersection(outlines[one], outlines[other]).area:
            with rasterio.open(paths[one]) as a, rasterio.open(paths[other]) as b:
                if _likeness(a, places[one], b, places[other]) < SAME_PICTURE:
                    raise PanicleError(
                        f"{paths[one]} and {paths[other].name} show the same ground differently, "
                        "as two flights do. Keep the tiles of each orthomosaic in a folder of "
                        "their own."
                    )


def _likeness(a: DatasetReader, a_place: Window, b: DatasetReader, b_place: Window) -> float:
    """The correlation of two tiles where both have imagery; 1 if that is nowhere."""
    correlations = []
    for probe in probe_windows(a_place.intersection(b_place)):
        (a_spots, a_shown), (b_spots, b_shown) = (
            _spots(a, a_place, probe),
            _spots(b, b_place, probe),
        )
        both = a_shown & b_shown
        if both.sum() >= 32:
            correlations.append(np.corrcoef(a_spots[both], b_spots[both])[0, 1])
        if len(correlations) == PROBES:
            break
    return float(np.median(correlations)) if correlations else 1


def _spots(tile: DatasetReader, place: Window, probe: Window) -> tuple[Floats, Flags]:
    """A probe's brightness in small squares, and which of these hold imagery with some texture.

    The squares hide JPEG's noise, and a shift by part of a pixel.
    """
    window = Window(
        probe.col_off - place.col_off, probe.row_off - place.row_off, probe.width, probe.height
    )
    values = tile.read(window=window, masked=True)[:3].astype(np.float32).mean(0).filled(np.nan)
    size = max(1, probe.width // SPOT_PX), max(1, probe.height // SPOT_PX)
    spots, squares = (
        cv2.resize(x, size, interpolation=cv2.INTER_AREA) for x in (values, values**2)
    )
    textured = squares - spots**2 > (0.02 * spots) ** 2
    # The edge of a flat fill would pass for texture.
    return spots, cv2.erode(textured.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
