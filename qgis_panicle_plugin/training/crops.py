"""Cuts augmented training crops from scenes, often as mosaics of unlike scenes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from ..arrays import Floats, Image
from .camera import photograph
from .scenes import BOXED, UNBOXED, UNKNOWN, Scene

# A panicle with less than this share inside a crop is neither a target nor background.
KEPT_SHARE = 0.4


@dataclass(frozen=True)
class Source:
    """Scenes of one kind, and how often they are drawn."""

    scenes: Sequence[Scene]
    weight: float


@dataclass(frozen=True)
class Crop:
    """Boxes are (x0, y0, x1, y1); `mask` takes a scene's values."""

    image: Image
    mask: Image
    boxes: Floats


def draw_crop(
    sources: Sequence[Source], side_px: int, gsd_mm: float, rng: np.random.Generator
) -> Crop:
    """One crop. Mosaics teach that what grows next door says nothing about a plot."""
    weights = np.array([source.weight for source in sources])
    columns, rows = (
        (0, int(rng.uniform(0.25, 0.75) * side_px), side_px) if split else (0, side_px)
        for split in rng.random(2) < 0.3
    )
    image = np.empty((side_px, side_px, 3), np.uint8)
    mask = np.empty((side_px, side_px), np.uint8)
    boxes = []
    for top, bottom in pairwise(rows):
        for left, right in pairwise(columns):
            scenes = sources[rng.choice(len(sources), p=weights / weights.sum())].scenes
            scene = scenes[int(rng.integers(len(scenes)))]
            part = _cut(scene, (right - left, bottom - top), gsd_mm, rng)
            image[top:bottom, left:right] = part.image
            mask[top:bottom, left:right] = part.mask
            boxes.append(part.boxes + (left, top, left, top))
    return Crop(image, mask, np.concatenate(boxes))


def _cut(scene: Scene, size: tuple[int, int], gsd_mm: float, rng: np.random.Generator) -> Crop:
    # Plants differ in size, and a canopy is nearer the camera than the ground that sets the scale.
    zoom = scene.gsd_mm / gsd_mm * np.exp(rng.uniform(-0.28, 0.4))
    matrix = _placement(scene, size, zoom, rng)
    # Sampled at twice the size and averaged, as the product averages finer imagery.
    doubled = _pixel_matrix(2 * matrix)
    fine = cv2.warpAffine(scene.image, doubled, (2 * size[0], 2 * size[1]))
    image = cv2.resize(fine, size, interpolation=cv2.INTER_AREA)
    mask = cv2.warpAffine(scene.mask, _pixel_matrix(matrix), size, flags=cv2.INTER_NEAREST)
    points = scene.panicles @ matrix[:, :2].T + matrix[:, 2]
    inside = ((points >= 0) & (points < size)).all(2, keepdims=True)
    low = np.where(inside, points, np.inf).min(1) - 0.7
    high = np.where(inside, points, -np.inf).max(1) + 0.7
    boxes = np.hstack([low, high]).clip(0, size * 2)
    share = inside.mean((1, 2))
    for x0, y0, x1, y1 in boxes[(share > 0) & (share < KEPT_SHARE)].round().astype(int):
        stub = mask[y0:y1, x0:x1]
        stub[stub == BOXED] = UNBOXED
    if rng.random() < 0.08 and not (mask == UNKNOWN).any():
        image = spotlight(image, (mask == BOXED) | (mask == UNBOXED))
    image = photograph(image, scene.sharp, rng)
    return Crop(image, mask, boxes[share >= KEPT_SHARE])


def spotlight(image: Image, panicles: Image) -> Image:
    """Dims all but the panicles. A detector that has seen this can split a mask into boxes."""
    light = 0.35 + 0.65 * cv2.GaussianBlur(panicles.astype(np.float32), (0, 0), 0.7)
    return (image * light[..., None]).astype(np.uint8)


def _placement(
    scene: Scene, size: tuple[int, int], zoom: float, rng: np.random.Generator
) -> Floats:
    """A random turn, flip and position, from scene to crop coordinates."""
    extent = np.array(scene.mask.shape[::-1])
    for angle in (rng.uniform(0, 2 * np.pi), rng.integers(4) * np.pi / 2):
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = turn * zoom * (rng.choice([-1, 1]), np.exp(rng.normal(0, 0.06)))
        room = extent - np.abs(np.linalg.inv(linear)) @ size
        if (room > 0).all():
            break
    # Now and then a crop hangs over the edge, as tiles do at the edge of a mosaic.
    wander = room + (0.5 * extent.min() if rng.random() < 0.04 else 0)
    centre = extent / 2 + rng.uniform(-0.5, 0.5, 2) * wander
    return np.column_stack([linear, np.array(size) / 2 - linear @ centre])


def _pixel_matrix(matrix: Floats) -> Floats:
    """OpenCV puts whole coordinates at pixel centres; boxes put them at corners."""
    return np.column_stack([matrix[:, :2], matrix[:, 2] + matrix[:, :2].sum(1) / 2 - 0.5])
