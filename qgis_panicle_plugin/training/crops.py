"""Cuts augmented training crops from scenes, often as mosaics of unlike scenes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import cv2
import numpy as np

from ..arrays import Flags, Floats, Image
from .camera import photograph
from .scenes import BACKGROUND, BOXED, IN_BOX, UNBOXED, UNKNOWN, Scene

# A panicle with less than this share inside a crop is neither a target nor background.
KEPT_SHARE = 0.4
LONGEST_PANICLE_PX = 400
# The share of scenes that get a black frame, where edges are taught, and of a crop's side that it
# takes at most.
FRAMED_SHARE, WIDEST_FRAME = 0.5, 1 / 16


@dataclass(frozen=True)
class Source:
    """Scenes of one kind, and how often they are drawn, and the least and most they are enlarged.

    Plants differ in size, and a canopy is nearer the camera than the ground that sets the scale.
    `open_panicles` differ from leaves by their grain alone. Shrunk and then coarsened as well, they
    would teach that any tangle of thin leaves is a panicle. `coarsening` is how many times
    larger than the working pixels those of a crop may be made.

    A panicle that an edge cuts shows on both sides of it, so edges raise a count. `teaches_edges`
    often puts black around the scene, and takes less than half of a panicle for none.
    """

    scenes: Sequence[Scene]
    weight: float
    zoom: tuple[float, float] = (0.72, 1.65)
    open_panicles: bool = False
    coarsening: float = 2
    teaches_edges: bool = False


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
    # A large crop would hang over the edges of most scenes.
    split_share = np.interp(side_px, (384, 512), (0.3, 0.7))
    columns, rows = (
        (0, int(rng.uniform(0.25, 0.75) * side_px), side_px) if split else (0, side_px)
        for split in rng.random(2) < split_share
    )
    image = np.zeros((side_px, side_px, 3), np.uint8)
    mask = np.full((side_px, side_px), BACKGROUND, np.uint8)
    boxes = []
    for (top, bottom), (left, right) in product(pairwise(rows), pairwise(columns)):
        source = sources[rng.choice(len(sources), p=weights / weights.sum())]
        if source.teaches_edges and rng.random() < FRAMED_SHARE:
            inwards = rng.integers(int(WIDEST_FRAME * side_px), size=4) * (1, -1, 1, -1)
            top, bottom, left, right = (inwards + (top, bottom, left, right)).tolist()
        part = _photographed(source, (right - left, bottom - top), gsd_mm, rng)
        image[top:bottom, left:right], mask[top:bottom, left:right] = part.image, part.mask
        boxes.append(part.boxes + (left, top, left, top))
    return Crop(image, mask, np.concatenate(boxes))


def _photographed(
    source: Source, size: tuple[int, int], gsd_mm: float, rng: np.random.Generator
) -> Crop:
    """A part of one of the source's scenes, as some camera would show it."""
    scene = source.scenes[int(rng.integers(len(source.scenes)))]
    enlarged = np.exp(rng.uniform(*np.log(source.zoom)))
    zoom = scene.gsd_mm / gsd_mm * enlarged
    part = _cut(scene, size, zoom, source.teaches_edges, rng)
    detail_mm = gsd_mm * zoom * (1 if scene.sharp else 2)
    coarsest_mm = gsd_mm * source.coarsening * (min(1, enlarged) if source.open_panicles else 1)
    taken = photograph(part.image, gsd_mm, (detail_mm, coarsest_mm), rng)
    return replace(part, image=taken * _imaged(part.image)[..., None])


def _cut(
    scene: Scene, size: tuple[int, int], zoom: float, strict: bool, rng: np.random.Generator
) -> Crop:
    matrix = _placement(scene, size, zoom, rng)
    # Finer imagery is sampled at twice the size and averaged, as the product averages it.
    over = math.ceil(0.8 / zoom)
    fine = cv2.warpAffine(
        scene.image, _pixel_matrix(over * matrix), (over * size[0], over * size[1])
    )
    image = cv2.resize(fine, size, interpolation=cv2.INTER_AREA)
    mask = cv2.warpAffine(scene.mask, _pixel_matrix(matrix), size, flags=cv2.INTER_NEAREST)
    # A large photo has thousands of panicles, and few of them are near the crop.
    first = scene.panicles[:, 0] @ matrix[:, :2].T + matrix[:, 2]
    near = (np.abs(first - np.divide(size, 2)) < np.divide(size, 2) + LONGEST_PANICLE_PX).all(1)
    points = scene.panicles[near] @ matrix[:, :2].T + matrix[:, 2]
    x, y = xy = np.ascontiguousarray(points.transpose(2, 0, 1))
    inside = (x >= 0) & (y >= 0) & (x < size[0]) & (y < size[1])
    low, high = xy.min(2), xy.max(2)
    if not scene.upright:
        low = np.where(inside, xy, np.inf).min(2) - 0.7
        high = np.where(inside, xy, -np.inf).max(2) + 0.7
    boxes = np.vstack([low, high]).T.clip(0, np.tile(size, 2))
    share = inside.mean(1)
    if strict:
        return Crop(image, mask, boxes[share > 0.5])
    for x0, y0, x1, y1 in boxes[(share > 0) & (share < KEPT_SHARE)].round().astype(int):
        stub = mask[y0:y1, x0:x1]
        stub[stub == BOXED] = UNBOXED
        stub[stub == IN_BOX] = UNKNOWN
    return Crop(image, mask, boxes[share >= KEPT_SHARE])


def _imaged(image: Image) -> Flags:
    """Where there is no imagery, the product shows pure black, whatever the camera was like."""
    black = np.all(image == 0, 2).astype(np.uint8)
    return cv2.morphologyEx(black, cv2.MORPH_OPEN, np.ones((9, 9), np.uint8)) == 0


def _placement(
    scene: Scene, size: tuple[int, int], zoom: float, rng: np.random.Generator
) -> Floats:
    """A random turn, flip and position, from scene to crop coordinates."""
    extent = np.array(scene.mask.shape[::-1])
    quarter_turn, any_turn = rng.integers(4) * np.pi / 2, rng.uniform(0, 2 * np.pi)
    for angle in (quarter_turn,) if scene.upright else (any_turn, quarter_turn):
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
