"""Makes scenes of real pictures whose panicles have boxes, by sharing pixels among the boxes."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from qgis_panicle_plugin.arrays import Flags, Floats, Image
from qgis_panicle_plugin.simulation.canopy import pixels_by_label
from qgis_panicle_plugin.training.scenes import BOXED, UNBOXED, UNKNOWN, Scene, sample_points

from . import public_rice
from .model_labels import View, boxes_of

PANICLE_RADIUS_MM = 7
CONTEXT_MM = 60


def boxed_scene(
    image: Image, panicles: Flags, diagonals: Floats, gsd_mm: float, rng: np.random.Generator
) -> Scene:
    """A panicle pixel in several boxes goes to the one whose diagonal is nearest."""
    owner = np.zeros(panicles.shape, np.int32)
    nearest = np.full(panicles.shape, np.inf, np.float32)
    boxes = boxes_of(diagonals).round().astype(int).clip(0)
    for number, (diagonal, (x0, y0, x1, y1)) in enumerate(zip(diagonals, boxes, strict=True), 1):
        window = np.s_[y0:y1, x0:x1]
        y, x = np.indices(owner[window].shape) + np.array([y0, x0])[:, None, None] + 0.5
        dx, dy = diagonal[2:] - diagonal[:2]
        # In shares of the box's length, so that a small box does not lose out to a large one.
        distance = np.abs((x - diagonal[0]) * dy - (y - diagonal[1]) * dx) / (dx**2 + dy**2) ** 0.75
        closer = panicles[window] & (distance < nearest[window])
        owner[window][closer], nearest[window][closer] = number, distance[closer]
    mask = np.select([owner > 0, panicles], [BOXED, UNBOXED], 0).astype(np.uint8)
    return Scene(image, mask, sample_points(pixels_by_label(owner), rng), gsd_mm)


def view_scene(data: Path, view: View, rng: np.random.Generator) -> Scene:
    """A model-labelled view, with a little of the picture around it."""
    path = data / view.file
    has_mask = view.file.startswith("rice-masks")
    if has_mask:
        photo = public_rice.read_photo(path)
        image, gsd_mm, zoom = photo.image, public_rice.MASKS_GSD_MM, 1
    else:
        image, gsd_mm, zoom = public_rice.read_crop(path).image, public_rice.SEASON_GSD_MM, 2
    diagonals, bounds = np.array(view.diagonals) * zoom, np.array(view.view) * zoom
    boxes = boxes_of(diagonals)
    # A panicle that the view cuts has only part of its box.
    whole = ((boxes[:, :2] > bounds[:2] + 1) & (boxes[:, 2:] < bounds[2:] - 1)).all(1)
    panicles = photo.mask == 255 if has_mask else _strokes(image.shape[:2], diagonals, gsd_mm)
    scene = boxed_scene(image, panicles, diagonals[whole], gsd_mm, rng)
    if not has_mask:
        outside = np.ones(panicles.shape, bool)
        outside[bounds[1] : bounds[3], bounds[0] : bounds[2]] = False
        scene.mask[outside] = UNKNOWN
    x0, y0, x1, y1 = (bounds + np.array([-1, -1, 1, 1]) * round(CONTEXT_MM / gsd_mm)).clip(0)
    window = np.s_[y0:y1, x0:x1]
    points = scene.panicles - (x0, y0)
    return replace(
        scene, image=image[window], mask=scene.mask[window], panicles=points, sharp=has_mask
    )


def _strokes(shape: tuple[int, ...], diagonals: Floats, gsd_mm: float) -> Flags:
    """Stands in for a mask: a compact panicle is a thick stroke along its diagonal."""
    canvas = np.zeros(shape, np.uint8)
    for start, end in diagonals.reshape(-1, 2, 2):
        radius = min(PANICLE_RADIUS_MM / gsd_mm, np.abs(end - start).min() / 2)
        inset = np.sign(end - start) * radius
        ends = ((np.array([start + inset, end - inset]) - 0.5) * 8).astype(np.int32)
        cv2.polylines(canvas, [ends], False, 1, max(1, round(2 * radius - 0.5)), shift=3)
    return canvas > 0
