"""Pastes real panicles among the leaves of other sites, so that no camera means "none"."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from qgis_panicle_plugin.arrays import Flags, Floats, Image
from qgis_panicle_plugin.simulation.canopy import GSD_MM, draw_canopy, pixels_by_label
from qgis_panicle_plugin.simulation.look import Look
from qgis_panicle_plugin.training.scenes import BOXED, UNBOXED, Scene, sample_points

from ..public_rice import read_image
from .strokes import Tracing

CUT_OUT_MM = 0.7
SIDE_MM = 800
# A panicle that shows less than this is too slight to count, but is not background either.
VISIBLE_MM2 = 90


def cut_outs(data: Path, tracings: Sequence[Tracing]) -> list[Floats]:
    """The whole panicles, lying along the rows, as RGB times alpha and alpha, at `CUT_OUT_MM`."""
    pictures = []
    for tracing in tracings:
        image = read_image(data / tracing.file).astype(np.float32)
        for stroke in (each for each in tracing.strokes if each.kind == "whole"):
            inside = stroke.pixels(image.shape)
            # The stroke's rim has dark gaps between grains, through which the new leaves may show.
            lit = image[..., 0] / np.median(image[inside, 0])
            core = replace(stroke, width=stroke.width / 2).pixels(image.shape)
            alpha = cv2.GaussianBlur(np.float32(core | inside & (lit > 0.62)), (0, 0), 1.5)
            first, last = np.array(stroke.line)[[0, -1]]
            zoom, (dx, dy) = tracing.gsd_mm / CUT_OUT_MM, last - first
            size = np.array([np.hypot(dx, dy) + stroke.width, 3 * stroke.width]) * zoom
            middle = (first + last) / 2
            matrix = cv2.getRotationMatrix2D(middle.tolist(), np.degrees(np.arctan2(dy, dx)), zoom)
            matrix[:, 2] += size / 2 - middle
            rgba = cv2.GaussianBlur(np.dstack([image * alpha[..., None], alpha]), (0, 0), 0.6)
            pictures.append(cv2.warpAffine(rgba, matrix, size.astype(int).tolist()))
    return pictures


def pasted_canopy(pieces: Sequence[Floats], leaves: Scene, rng: np.random.Generator) -> Scene:
    """The panicles take one new shape, size, lean and colour, to stand for another variety."""
    leaves = _part_of(leaves, rng)
    image, gsd_mm = leaves.image.astype(np.float32), leaves.gsd_mm
    foliage, upper_leaves = _foliage(image, gsd_mm, rng)
    colour = _panicle_colour(image, foliage, rng)
    length, width = np.exp(rng.uniform(np.log(0.45), np.log(1.6))), rng.uniform(0.55, 1.25)
    lean, scatter = rng.uniform(0, 360), rng.choice([15, 40, 360])
    hidden_share = rng.uniform(0.1, 0.7)
    per_m2 = min(450, rng.uniform(40, 260) / length)
    rows, columns = np.nonzero(foliage)
    owner = np.zeros(foliage.shape, np.int32)
    for number, spot in enumerate(
        rng.choice(len(rows), 1 + int(per_m2 * len(rows) * gsd_mm**2 / 1e6)), 1
    ):
        stretch = np.array([length * rng.uniform(0.6, 1.25), width * rng.uniform(0.8, 1.2)])
        piece = _posed(
            pieces[rng.integers(len(pieces))],
            stretch * CUT_OUT_MM / gsd_mm,
            lean + rng.normal(0, scatter) + 180 * rng.integers(2),
            0.45 if leaves.sharp else 1.0,
            rng,
        )
        top, left = rows[spot] - len(piece) // 2, columns[spot] - len(piece) // 2
        window = np.s_[max(0, top) : top + len(piece), max(0, left) : left + len(piece)]
        height, breadth = owner[window].shape
        tint = colour * rng.uniform(0.7, 1.1) * piece[..., 3].sum() / piece[..., :3].sum((0, 1))
        piece = piece[max(0, -top) :, max(0, -left) :][:height, :breadth]
        if rng.random() < hidden_share:
            piece = piece * (1 - upper_leaves[window])[..., None]
        alpha = piece[..., 3]
        shadow = 1 - 0.4 * cv2.GaussianBlur(alpha, (0, 0), 4 / gsd_mm)
        image[window] = image[window] * (shadow * (1 - alpha))[..., None] + piece[..., :3] * tint
        owner[window][alpha > 0.4] = number
    photo: Image = image.clip(0, 255).astype(np.uint8)
    return _labelled(replace(leaves, image=photo), owner > 0, pixels_by_label(owner), rng)


def dressed_canopy(leaves: Scene, rng: np.random.Generator) -> Scene:
    """Simulated plants over real ones. They supply the open, sparse panicles that cut-outs lack."""
    leaves = _part_of(leaves, rng)
    # The simulation draws at its own scale, so a finer picture stands for larger plants.
    real = leaves.image[: min(leaves.mask.shape), : min(leaves.mask.shape)]
    side = round(len(real) * max(leaves.gsd_mm, 1.3) / GSD_MM)
    real = cv2.resize(real, (side, side), interpolation=cv2.INTER_AREA)
    foliage, _ = _foliage(real.astype(np.float32), GSD_MM, rng)
    look = Look.random(rng)
    look = replace(
        look,
        headed=1,
        leaves_per_tiller=rng.uniform(0.3, 2),
        leaf=tuple(np.percentile(real[foliage], 75, axis=0)),
        panicle=tuple(_panicle_colour(real, foliage, rng)),
        tillers_m2=look.tillers_m2 * rng.uniform(0.25, 0.6),
    )
    canopy = draw_canopy(look, side, rng, background=real)
    scene = replace(leaves, image=canopy.image, gsd_mm=GSD_MM, sharp=True)
    return _labelled(scene, canopy.mask > 0, canopy.panicles, rng)


def _labelled(
    scene: Scene, cover: Flags, panicles: list[Floats], rng: np.random.Generator
) -> Scene:
    visible = [pixels for pixels in panicles if len(pixels) * scene.gsd_mm**2 >= VISIBLE_MM2]
    mask = cover * np.uint8(UNBOXED)
    for pixels in visible:
        mask[pixels[:, 1], pixels[:, 0]] = BOXED
    return replace(scene, mask=mask, panicles=sample_points(visible, rng))


def _part_of(scene: Scene, rng: np.random.Generator) -> Scene:
    side = round(SIDE_MM / scene.gsd_mm)
    top, left = rng.integers(np.subtract(scene.mask.shape, side).clip(0) + 1)
    window = np.s_[top : top + side, left : left + side]
    return replace(scene, image=scene.image[window], mask=scene.mask[window])


def _foliage(image: Floats, gsd_mm: float, rng: np.random.Generator) -> tuple[Flags, Floats]:
    """Where rice grows, and how far each pixel is of a leaf that is high enough to be well lit."""
    red, green, blue = image.transpose(2, 0, 1)
    leafy = (green > red) & (green > 1.1 * blue)
    density = cv2.GaussianBlur(np.float32(leafy) * green, (0, 0), 15 / gsd_mm)
    smooth = cv2.GaussianBlur(green, (0, 0), 1.2 / gsd_mm)
    upper = leafy & (smooth > np.percentile(smooth, rng.uniform(60, 82)))
    foliage = density >= 0.5 * np.percentile(density, 95)
    return foliage, cv2.GaussianBlur(np.float32(upper), (0, 0), 0.6)


def _panicle_colour(image: Floats, foliage: Flags, rng: np.random.Generator) -> Floats:
    """From nearly that of the lit leaves to fully ripe, in the picture's own light."""
    leaf = np.percentile(image[foliage], 96, axis=0)
    ripe = np.array(Look.random(rng).panicle)
    ripe *= leaf[1] / 190
    return (leaf + (ripe - leaf) * rng.uniform(0.35, 1)) * rng.uniform(0.95, 1.35)


def _posed(
    piece: Floats, zoom: Floats, degrees: float, blur_px: float, rng: np.random.Generator
) -> Floats:
    """Stretched, bent and turned, in the middle of a square."""
    size = np.maximum(3, piece.shape[1::-1] * zoom).round().astype(int)
    piece = cv2.resize(piece, size.tolist(), interpolation=cv2.INTER_AREA)
    side = int(np.hypot(*size)) + 4
    y, x = np.indices((side, side), np.float32) - side / 2
    cos, sin = np.float32([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    along, across = x * cos + y * sin, y * cos - x * sin
    across += np.float32(rng.normal(0, 0.35) / size[0]) * along**2
    posed = cv2.remap(piece, along + int(size[0]) / 2, across + int(size[1]) / 2, cv2.INTER_LINEAR)
    return cv2.GaussianBlur(posed, (0, 0), blur_px)
