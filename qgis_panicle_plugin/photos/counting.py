"""Counts the panicles in one photo."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import shapely

from ..arrays import Floats, Image
from ..counting.tally import LEAST_GAINED, MOST_GAINED
from ..detection.detector import Detector
from ..detection.sweep import contents_of
from ..errors import PanicleError
from ..ground import Shapes
from ..imagery.array_raster import ArrayRaster
from ..imagery.drawing import PINK, draw_boxes
from ..imagery.orthomosaic import SCALE_TOLERANCE, open_orthomosaic
from ..imagery.quality import Fault
from ..options.imagery import ImageryOptions
from .apparent_tilt import Tilt, apparent_tilt
from .footprint import Footprint

WHITE = (255, 255, 255)


@dataclass(frozen=True)
class PhotoCount:
    """Boxes are in the pixels of the level view. With a `fault`, their number is not sure.

    `gained` is the share that the panicles cut by the photo's edge add to it, if that matters.
    """

    boxes: Floats
    area_m2: float
    gained: float
    detail_mm: float
    fault: Fault | None


def require_fine_pixels(footprint: Footprint, coarsest_mm: float, canopy_m: float) -> None:
    """Refuses a photo that is too coarse, and names the height that would work."""
    if footprint.gsd_mm <= coarsest_mm * SCALE_TOLERANCE:
        return
    share = coarsest_mm / footprint.gsd_mm
    if footprint.distance_m is None:
        remedy = f"take it from at most {math.floor(100 * share)}% of that distance to the canopy"
    else:
        remedy = f"fly at {math.floor(10 * (canopy_m + footprint.distance_m * share)) / 10:g} m"
        remedy += " or lower"
    raise PanicleError(
        f"{footprint.gsd_mm:.1f} mm pixels, and this detector needs {coarsest_mm:g} mm or finer: "
        f"{remedy}"
    )


def tilt_of(path: Path, footprint: Footprint) -> Tilt | None:
    return apparent_tilt(_read(path, footprint), footprint.view.focal_px, footprint.view_mm)


def count_photo(path: Path, footprint: Footprint, detector: Detector) -> PhotoCount:
    """Counts in the photo's footprint. The message of a refusal is why the photo is left out."""
    card = detector.card
    raster = str(path) if footprint.view.is_photo else ArrayRaster(level_picture(path, footprint))
    options = ImageryOptions(gsd_mm=footprint.view_mm)
    with open_orthomosaic(raster, options, card.gsd_mm, math.inf) as mosaic:
        boxes, imaged, quality = contents_of(mosaic, detector, footprint.counted)
        working_px = max(mosaic.grid.zoom)
    pixels = float(shapely.area(shapely.intersection(imaged, footprint.counted)).sum())
    if not pixels:
        raise PanicleError("blank")
    strip_px = card.edge_strip_mm / footprint.view_mm if len(boxes) else 0
    gained = float(strip_px * _edge_px(imaged, footprint.counted, working_px) / pixels)
    if gained > MOST_GAINED:
        raise PanicleError("too little canopy: its edges cut too many panicles")
    [fault] = quality.faults(card.coarsest_detail_mm or math.inf)
    area_m2 = pixels * footprint.view_mm**2 / 1e6
    detail_mm = float(quality.detail_mm[0])
    return PhotoCount(boxes, area_m2, gained * (gained >= LEAST_GAINED), detail_mm, fault)


def _edge_px(imaged: Shapes, counted: shapely.Geometry, working_px: float) -> float:
    """The length of the imagery's edge in or along the counted area, without its pixels' steps."""
    edge = shapely.union_all(imaged).simplify(working_px).boundary
    return float(edge.intersection(counted.buffer(2 * working_px)).length)


def annotated(path: Path, footprint: Footprint, count: PhotoCount) -> Image:
    """The level view with its boxes in pink, and the area counted in white."""
    image, thickness_px = level_picture(path, footprint), max(1, round(2 / footprint.view_mm))
    draw_boxes(image, count.boxes, PINK, thickness_px)
    rings = shapely.get_rings(shapely.get_parts(footprint.counted))
    outlines = [shapely.get_coordinates(ring).round().astype(np.int32) for ring in rings]
    cv2.polylines(image, outlines, True, WHITE, 2 * thickness_px)
    return image


def level_picture(path: Path, footprint: Footprint) -> Image:
    """Reads a photo, and takes out its distortion and tilt. What it does not show is black."""
    view = footprint.view
    photo = _read(path, footprint)
    if view.is_photo:
        return photo
    # OpenCV counts from the middle of the first pixel, and we count from its corner.
    to_middle = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]])
    x, y = view.nadir_px
    level_matrix = np.array([[view.focal_px, 0, x], [0, view.focal_px, y], [0, 0, 1]])
    maps = cv2.initUndistortRectifyMap(
        to_middle @ view.lens.matrix,
        view.lens.coefficients,
        view.pose.levelling,
        to_middle @ level_matrix,
        view.size_px,
        cv2.CV_16SC2,
    )
    return cv2.remap(photo, *maps, cv2.INTER_CUBIC)


def _read(path: Path, footprint: Footprint) -> Image:
    """The whole photo, read as any raster is, so that a damaged one is refused."""
    width, height = footprint.view.lens.size_px
    options = ImageryOptions(gsd_mm=footprint.view_mm)
    with open_orthomosaic(str(path), options, None, math.inf) as mosaic:
        squares = mosaic.read(0, range(0, width, height), height)
    return np.ascontiguousarray(np.hstack([square.image for square in squares])[:, :width])
