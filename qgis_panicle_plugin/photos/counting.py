"""Counts the panicles in one photo."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from affine import Affine
from PIL import Image, ImageDraw

from ..arrays import Floats
from ..detection.boxes import centres
from ..detection.detector import Detector
from ..detection.sweep import sweep
from ..errors import PanicleError
from ..ground import mapped
from ..imagery.orthomosaic import SCALE_TOLERANCE, open_orthomosaic
from ..options import ImageryOptions
from .footprint import Footprint


@dataclass(frozen=True)
class PhotoCount:
    """Boxes are in the photo's own pixels."""

    boxes: Floats
    area_m2: float


def count_photo(path: Path, footprint: Footprint, detector: Detector) -> PhotoCount:
    card, gsd_mm = detector.card, footprint.gsd_mm
    if gsd_mm > card.coarsest_mm * SCALE_TOLERANCE:
        raise PanicleError(
            f"{gsd_mm:.1f} mm pixels; this detector needs {card.coarsest_mm:g} mm or finer"
        )
    options = ImageryOptions(gsd_mm=gsd_mm)
    with open_orthomosaic(str(path), options, card.gsd_mm, card.coarsest_mm) as mosaic:
        zoom = np.divide(mosaic.grid.pixel_mm, mosaic.pixel_mm)
        area = mapped(footprint.counted, ~Affine.scale(*zoom))
        findings = list(sweep(mosaic, detector, np.array([area]), quiet=True))
    boxes = np.concatenate([finding.boxes for finding in findings])
    imaged = shapely.intersection(np.concatenate([finding.imaged for finding in findings]), area)
    area_m2 = shapely.area(imaged).sum() * zoom.prod() * gsd_mm**2 / 1e6
    if not area_m2:
        raise PanicleError("blank")
    return PhotoCount(
        boxes[shapely.contains_xy(area, *centres(boxes).T)] * (*zoom, *zoom, 1), area_m2
    )


def annotate(path: Path, footprint: Footprint, count: PhotoCount, target: Path) -> None:
    """A copy with its boxes in pink, and the area counted in white."""
    with Image.open(path) as photo:
        copy = photo.convert("RGB")
    pen, width = ImageDraw.Draw(copy), max(1, round(2 / footprint.gsd_mm))
    for box in count.boxes[:, :4].tolist():
        pen.rectangle(box, outline="#ff2d95", width=width)
    for ring in shapely.get_rings(shapely.get_parts(footprint.counted)):
        pen.line(list(ring.coords), "white", 2 * width)
    copy.save(target, "JPEG", quality=85)
