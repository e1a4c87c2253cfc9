"""Scores a detector on the public rice sets, through the product's own pipeline."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import shapely

from ..arrays import Floats, Image
from ..detection.boxes import overlaps
from ..detection.detector import Detector
from ..detection.sweep import boxes_in
from ..evaluation.metrics import match
from ..imagery.orthomosaic import open_orthomosaic
from ..options import ImageryOptions
from . import public_rice
from .model_labels import View, boxes_of, read_views

# The share of a box that must be panicle pixels for it to be on a panicle.
ON_MASK = 0.15
MATCH_IOU = 0.5


@dataclass(frozen=True)
class Agreement:
    labelled: int
    found: int
    matched: int

    @property
    def f1(self) -> float:
        return 2 * self.matched / (self.labelled + self.found)

    @property
    def count_error(self) -> float:
        return self.found / self.labelled - 1


def detect_file(detector: Detector, path: Path, gsd_mm: float) -> Floats:
    """Boxes in the picture's own pixels."""
    options = ImageryOptions(gsd_mm=gsd_mm)
    with open_orthomosaic(str(path), options, detector.card.gsd_mm, np.inf) as mosaic:
        return boxes_in(mosaic, detector, shapely.box(0, 0, *mosaic.grid.zoom * mosaic.grid.size))[
            0
        ]


def detect_image(detector: Detector, image: Image, gsd_mm: float) -> Floats:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "picture.bmp"
        cv2.imencode(".bmp", image[..., ::-1])[1].tofile(path)
        return detect_file(detector, path, gsd_mm)


def detect_views(detector: Detector, data: Path, views: Sequence[View]) -> dict[str, Floats]:
    """The boxes in each file that has a view."""
    return {
        file: detect_file(detector, data / file, public_rice.stored_gsd_mm(file))
        for file in {view.file for view in views}
    }


def agreement(views: Sequence[View], found: dict[str, Floats], iou: float) -> Agreement:
    """Matches boxes to labels, best first. A box counts if 40% of it is in the view."""
    labelled = boxed = matched = 0
    for view in views:
        labels, boxes = boxes_of(np.array(view.diagonals)), found[view.file]
        cut = boxes[:, :4].clip(view.view[:2] * 2, view.view[2:] * 2)
        shares = shapely.area(shapely.box(*cut.T)) / shapely.area(shapely.box(*boxes[:, :4].T))
        cut = cut[shares >= 0.4]
        right = int((match(*overlaps(cut, labels, iou), len(cut)) >= 0).sum())
        labelled, boxed, matched = labelled + len(labels), boxed + len(cut), matched + right
    return Agreement(labelled, boxed, matched)


def by_set(views: Sequence[View]) -> dict[str, list[View]]:
    sets = sorted({view.file.split("/")[0] for view in views})
    return {name: [view for view in views if view.file.startswith(name)] for name in sets}


def held_out_scores(detector: Detector, data: Path) -> dict[str, float]:
    """The card's scores, on the test folders."""
    views, photos = read_views("test"), public_rice.masked_photos(data, "test")
    found = detect_views(detector, data, views)
    boxes = [found[f"rice-masks/test/{photo.name}.jpg"] for photo in photos]
    on_mask, covered = against_masks([photo.mask for photo in photos], boxes)
    agreed = agreement(views, found, MATCH_IOU)
    scores = {
        "boxes_on_mask": on_mask,
        "mask_in_boxes": covered,
        "f1": agreed.f1,
        "count_error": agreed.count_error,
    }
    return {name: round(value, 3) for name, value in scores.items()}


def against_masks(masks: Sequence[Image], found: Sequence[Floats]) -> tuple[float, float]:
    """The share of boxes that are on panicles, and the share of panicle pixels in a box."""
    on_mask, covered, total = [], 0, 0
    for mask, boxes in zip(masks, found, strict=True):
        panicles, boxed = mask == 255, np.zeros(mask.shape, bool)
        for x0, y0, x1, y1 in boxes[:, :4].round().astype(int).clip(0):
            on_mask.append(panicles[y0:y1, x0:x1].mean() >= ON_MASK)
            boxed[y0:y1, x0:x1] = True
        covered, total = covered + (panicles & boxed).sum(), total + panicles.sum()
    return float(np.mean(on_mask)), float(covered / total)
