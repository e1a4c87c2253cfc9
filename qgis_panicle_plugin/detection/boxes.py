"""Boxes as rows of (x0, y0, x1, y1, score), and the overlaps among them."""

import numpy as np
import shapely

from ..arrays import Floats, Integers
from ..cards.detector import SMALLEST_PART


def centres(boxes: Floats) -> Floats:
    return (boxes[:, :2] + boxes[:, 2:4]) / 2


def sizes(boxes: Floats) -> Floats:
    return boxes[:, 2:4] - boxes[:, :2]


def sides_cm(boxes: Floats, pixel_mm: tuple[float, float]) -> Floats:
    """Each box's width and height on the ground, rounded as the panicle layer holds them."""
    return (sizes(boxes) * pixel_mm / 10).round(1)


def decode(output: Floats, threshold: float) -> Floats:
    """The boxes that reach `threshold` in a network's (x y w h score, anchors) output."""
    rows = output[:, output[4] >= threshold].T
    return np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2, rows[:, 4:]])


def overlaps(a: Floats, b: Floats, least: float) -> tuple[Integers, Integers, Floats]:
    """The rows of `a` and `b` whose IoU is over `least`, and that IoU, without trying all pairs."""

    def cores(boxes: Floats) -> shapely.Geometry:
        # Two boxes with that IoU still touch after each side gives up this much.
        inset = sizes(boxes) * least / 2
        return shapely.linestrings(np.stack([boxes[:, :2] + inset, boxes[:, 2:4] - inset], 1))

    first = cores(a)
    i, j = shapely.STRtree(first if b is a else cores(b)).query(first)
    width, height = (
        np.minimum(a[i, axis + 2], b[j, axis + 2]) - np.maximum(a[i, axis], b[j, axis])
        for axis in (0, 1)
    )
    shared = width * height
    iou = shared / (sizes(a).prod(1)[i] + sizes(b).prod(1)[j] - shared + 1e-12)
    close = iou > least
    return i[close], j[close], iou[close]


def suppress_parts(boxes: Floats, containment: float) -> Floats:
    """Of a box and one that lies within it by over `containment`, keeps the earlier.

    A long panicle is often boxed both whole and by its tip, and those two have a low IoU.
    """
    i, j, iou = overlaps(boxes, boxes, SMALLEST_PART * containment / (1 + SMALLEST_PART))
    smaller, larger = np.sort(sizes(boxes).prod(1)[np.array([i, j])], 0)
    shared = iou * (smaller + larger) / (1 + iou)
    part = (shared > containment * smaller) & (smaller > SMALLEST_PART * larger)
    return _greedy(boxes, i[part], j[part])


def _greedy(boxes: Floats, better: Integers, worse: Integers) -> Floats:
    """Takes the pairs of duplicates among boxes that are in order, best first."""
    better, worse = better[better < worse], worse[better < worse]
    kept = np.ones(len(boxes), bool)
    while len(better):
        # A box that nothing undecided outranks is kept for good, and removes its duplicates.
        contested = np.zeros(len(boxes), bool)
        contested[worse] = True
        kept[worse[~contested[better]]] = False
        undecided = kept[better] & kept[worse]
        better, worse = better[undecided], worse[undecided]
    return boxes[kept]
