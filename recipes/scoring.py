"""Scores a detector on the public rice sets, through the product's own pipeline."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from qgis_panicle_plugin.arrays import Floats, Image
from qgis_panicle_plugin.detection.boxes import centres, overlaps
from qgis_panicle_plugin.detection.detector import Detector
from qgis_panicle_plugin.detection.sweep import Contents, contents_of
from qgis_panicle_plugin.evaluation.metrics import Agreement, match
from qgis_panicle_plugin.imagery.array_raster import ArrayRaster, Raster
from qgis_panicle_plugin.imagery.orthomosaic import open_orthomosaic
from qgis_panicle_plugin.options.imagery import ImageryOptions

from . import public_rice
from .model_labels import View, boxes_of, read_views
from .sites import SitePicture, site_pictures

# The share of a box that must be panicle pixels for it to be on a panicle.
ON_MASK = 0.15
MATCH_IOU = 0.5
# The panicles at the second site are long.
PAIRED_WITHIN_MM = {"drpd": 35, "india": 60}


def search_raster(
    detector: Detector, raster: Raster, gsd_mm: float, area: shapely.Geometry | None = None
) -> Contents:
    """What an area of a picture holds, or else all of it, in the picture's own pixels."""
    options = ImageryOptions(gsd_mm=gsd_mm)
    with open_orthomosaic(raster, options, detector.card.gsd_mm, np.inf) as mosaic:
        whole = shapely.box(0, 0, *mosaic.grid.zoom * mosaic.grid.size)
        return contents_of(mosaic, detector, area or whole)


def search_file(
    detector: Detector, path: Path | str, gsd_mm: float, area: shapely.Geometry | None = None
) -> Contents:
    return search_raster(detector, str(path), gsd_mm, area)


def search_image(
    detector: Detector, image: Image, gsd_mm: float, area: shapely.Geometry | None = None
) -> Contents:
    return search_raster(detector, ArrayRaster(image), gsd_mm, area)


def detect_file(detector: Detector, path: Path, gsd_mm: float) -> Floats:
    return search_file(_boxes_only(detector), path, gsd_mm).boxes


def detect_image(detector: Detector, image: Image, gsd_mm: float) -> Floats:
    return search_image(_boxes_only(detector), image, gsd_mm).boxes


def _boxes_only(detector: Detector) -> Detector:
    """The same detector, but one that spends no time on judging the imagery."""
    return replace(detector, card=replace(detector.card, coarsest_detail_mm=None))


def detect_views(detector: Detector, data: Path, views: Sequence[View]) -> dict[str, Floats]:
    """The boxes in each file that has a view."""
    return {
        file: detect_file(detector, data / file, public_rice.stored_gsd_mm(file))
        for file in {view.file for view in views}
    }


def boxes_in(view: View, boxes: Floats) -> Floats:
    """The boxes that lie at least 40% in the view, cut off at its edges."""
    left, top, right, bottom = view.view
    cut = boxes.copy()
    cut[:, :4] = boxes[:, :4].clip((left, top, left, top), (right, bottom, right, bottom))
    inside, whole = (shapely.area(shapely.box(*each[:, :4].T)) for each in (cut, boxes))
    return cut[inside / whole >= 0.4]


def agreement(views: Sequence[View], found: dict[str, Floats], iou: float) -> Agreement:
    """Matches the boxes in each view to its labels, best first."""
    labelled = boxed = matched = 0
    for view in views:
        labels, cut = boxes_of(np.array(view.diagonals)), boxes_in(view, found[view.file])[:, :4]
        right = int((match(*overlaps(cut, labels, iou), len(cut)) >= 0).sum())
        labelled, boxed, matched = labelled + len(labels), boxed + len(cut), matched + right
    return Agreement(labelled, boxed, matched)


def detect_sites(detector: Detector, pictures: Sequence[SitePicture]) -> list[Floats]:
    with ThreadPoolExecutor(detector.runner.workers) as pool:
        return list(pool.map(lambda p: detect_image(detector, p.shown()[0], p.gsd_mm), pictures))


def every_way(pictures: Sequence[SitePicture]) -> list[SitePicture]:
    return [view for picture in pictures for view in picture.every_way()]


def at_points(detector: Detector, pictures: Sequence[SitePicture]) -> Agreement:
    """How well the detector's boxes agree with people's points."""
    return paired_centres(pictures, detect_sites(detector, pictures))


def paired_centres(pictures: Sequence[SitePicture], found: Sequence[Floats]) -> Agreement:
    """Pairs the centres of boxes with points, one to one, in as many pairs as can be made."""
    matched = 0
    for picture, boxes in zip(pictures, found, strict=True):
        apart_mm = cdist(centres(boxes), picture.shown()[1]) * picture.gsd_mm
        near = apart_mm <= PAIRED_WITHIN_MM[picture.site]
        matched += int(near[linear_sum_assignment(near, maximize=True)].sum())
    return Agreement(sum(len(each.points) for each in pictures), sum(map(len, found)), matched)


def by_set(views: Sequence[View]) -> dict[str, list[View]]:
    sets = sorted({view.file.split("/")[0] for view in views})
    return {name: [view for view in views if view.file.startswith(name)] for name in sets}


def unseen_sites(data: Path) -> dict[str, list[SitePicture]]:
    """The pictures with people's points, and those with no panicles, by site."""
    pictures = [p for p in site_pictures(data, "unseen") if len(p.points) or p.panicles == "no"]
    return {each.site: [p for p in pictures if p.site == each.site] for each in pictures}


def per_m2(detector: Detector, pictures: Sequence[SitePicture]) -> float:
    area_m2 = sum(public_rice.read_image(p.path)[..., 0].size * p.gsd_mm**2 / 1e6 for p in pictures)
    return sum(map(len, detect_sites(detector, pictures))) / area_m2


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
