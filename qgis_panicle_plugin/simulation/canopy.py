"""Paints simulated plants as a camera above them would see them."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from ..arrays import Floats, Image, Integers
from .look import Look
from .plants import Plants, grow

GSD_MM = 2.0
SHADES = 4
STRAW = np.array([195, 170, 100])
# A panicle that shows less than about a dozen grains is hidden, and not part of the truth.
VISIBLE_MM2 = 160
_SUBPIXEL_BITS = 3


@dataclass(frozen=True)
class Canopy:
    """A picture at `GSD_MM`, its panicle pixels, and the (x, y) pixels of each visible panicle."""

    image: Image
    mask: Image
    panicles: list[Integers]


def draw_canopy(
    look: Look,
    side_px: int,
    rng: np.random.Generator,
    margin_m: float = 0.15,
    background: Image | None = None,
) -> Canopy:
    """A square of crop; a negative margin leaves bare ground around it.

    A `background` takes the place of the ground, so that few leaves can dress a real photo.
    """
    plants = grow(look, side_px * GSD_MM / 1000, margin_m, rng)
    # Painted at 1 mm, so that grains are averaged into pixels as a camera would do it.
    parts, colours, heights = _paint(plants, look, round(side_px * GSD_MM), rng)
    size = (side_px, side_px)
    crop = cv2.resize(colours.take(parts, 0), size, interpolation=cv2.INTER_AREA)
    cover = cv2.resize((parts > 0).astype(np.float32), size, interpolation=cv2.INTER_AREA)
    parts = cv2.resize(parts, size, interpolation=cv2.INTER_NEAREST_EXACT).astype(np.int32)
    height = heights[parts]
    # Each part reads the noise at its own offset, so that blades brighten and dim along them.
    offset = rng.integers(side_px, size=(2, len(colours)))[:, parts]
    rows, columns = (np.indices(size) + offset) % side_px
    ripple = _noise(side_px, 14, rng)[rows, columns, None]
    first_grain = len(colours) - SHADES * len(plants.grains)
    is_grain = (parts >= first_grain)[..., None]
    crop = crop * (1 + ripple * np.where(is_grain, 0.07, 0.14))
    sheen = (ripple - 0.7).clip(0, 1) * look.gloss * ~is_grain * (height[..., None] > 0.55)
    crop += sheen * (cover[..., None] * 235 - crop)
    crop *= _light(height, look, rng)[..., None]
    if background is None:
        texture = 1 + 0.18 * _noise(side_px, 40, rng) + 0.1 * _noise(side_px, 3, rng)
        shelter = 1 - 0.7 * cv2.GaussianBlur(cover, (0, 0), 14)
        background = (texture * shelter)[..., None] * look.ground
    image = (crop + background * (1 - cover[..., None])).clip(0, 255).astype(np.uint8)
    mask = is_grain[..., 0].astype(np.uint8)
    panicles = pixels_by_label((parts - first_grain) // SHADES + 1)
    return Canopy(image, mask, [p for p in panicles if len(p) * GSD_MM**2 >= VISIBLE_MM2])


def _paint(
    plants: Plants, look: Look, side_mm: int, rng: np.random.Generator
) -> tuple[Integers, Image, Floats]:
    """The number of the topmost part in each pixel, and each part's colour and height."""
    stems, leaves, panicles = len(plants.stems), len(plants.leaves), len(plants.grains)
    scale = 1000 * 2**_SUBPIXEL_BITS
    midribs = plants.leaves[..., :2]
    tangent = np.gradient(midribs, axis=1)
    normal = tangent[..., ::-1] * (1, -1) / (np.linalg.norm(tangent, axis=2, keepdims=True) + 1e-9)
    taper = np.array([0.45, 0.75, 0.92, 1, 0.97, 0.85, 0.66, 0.38, 0.02])[:, None]
    edge = normal * taper * look.leaf_width_m / 2 * rng.uniform(0.35, 1.15, (leaves, 1, 1))
    halves = np.stack([np.hstack([midribs, (midribs + s * edge)[:, ::-1]]) for s in (1, -1)], 1)
    blades = (halves * scale).astype(np.int32)
    stem_lines = (plants.stems[..., :2] * scale).astype(np.int32)
    grain_lines = (plants.grains[..., :2] * scale).astype(np.int32)
    levels = [
        plants.stems[:, 1, 2] * 0.62,
        plants.leaves[:, 4:, 2].mean(1),
        plants.grains[..., 2].mean((1, 2)) + 0.02,
    ]
    parts = np.zeros((side_mm, side_mm), np.int32)
    grain_px = int(rng.choice([2, 3], p=[0.35, 0.65]))
    for item in np.argsort(np.concatenate(levels)).tolist():
        if item < stems:
            cv2.polylines(parts, [stem_lines[item]], False, 1 + item, 3, shift=_SUBPIXEL_BITS)
        elif (leaf := item - stems) < leaves:
            for half in (0, 1):
                part = 1 + stems + 2 * leaf + half
                cv2.fillPoly(parts, [blades[leaf, half]], part, shift=_SUBPIXEL_BITS)
        else:
            panicle = leaf - leaves
            for shade in range(SHADES):
                part = 1 + stems + 2 * leaves + SHADES * panicle + shade
                lines = grain_lines[panicle, shade::SHADES]
                cv2.polylines(parts, lines, False, part, grain_px, shift=_SUBPIXEL_BITS)
    heights = np.concatenate([[0], levels[0], levels[1].repeat(2), levels[2].repeat(SHADES)])
    return parts, _colours(look, levels[1], stems, panicles, rng), heights.astype(np.float32)


def _colours(
    look: Look, leaf_heights: Floats, stems: int, panicles: int, rng: np.random.Generator
) -> Image:
    def varied(colour: Floats, count: int, brightness: float, hue: float) -> Floats:
        return colour * rng.lognormal(0, brightness, (count, 1)) * rng.normal(1, hue, (count, 3))

    green, leaves = np.array(look.leaf), len(leaf_heights)
    dried = rng.random(leaves) < look.straw_share + 0.15 * (leaf_heights < 0.4)
    dryness = (dried * rng.uniform(0.4, 1, leaves))[:, None]
    blades = varied(green + dryness * (STRAW - green), leaves, 0.17 + 0.15 * look.sun, 0.05)
    fold = rng.normal(1, 0.04 + 0.16 * look.sun, (leaves, 2, 1))
    unripe = rng.random((panicles, 1)) ** 3 * 0.4
    grains = varied(look.panicle + unripe * (green - look.panicle), panicles, 0.08, 0.025)
    shades = 1 + np.linspace(-1, 0.5, SHADES)[:, None] * rng.uniform(0.1, 0.42)
    table = [
        np.zeros((1, 3)),
        varied((2 * green + STRAW) / 3, stems, 0.2, 0.05),
        (blades[:, None] * fold).reshape(-1, 3),
        (grains[:, None] * shades).reshape(-1, 3),
    ]
    return np.concatenate(table).clip(0, 255).astype(np.uint8)


def _light(height: Floats, look: Look, rng: np.random.Generator) -> Floats:
    """Dimmer with depth, beside taller parts, and in the shadows that they cast."""
    light = np.exp(-(((0.76 - height).clip(0) / look.shade_m) ** 1.4))
    light *= 1 - 1.2 * (cv2.GaussianBlur(height, (0, 0), 2.5) - height).clip(0, 0.3)
    sunward = rng.normal(0, 0.6, 2) * 1000 / GSD_MM
    shadow = np.zeros(height.shape, bool)
    for rise in (0.04, 0.09, 0.16):
        shadow |= np.roll(height, (sunward * rise).astype(int), (0, 1)) > height + rise
    soft = cv2.GaussianBlur(shadow.astype(np.float32), (0, 0), 0.8)
    return light * (1 + 0.25 * look.sun) * (1 - look.sun * soft)


def _noise(side_px: int, grain_px: int, rng: np.random.Generator) -> Floats:
    coarse = rng.standard_normal((side_px // grain_px + 2,) * 2, np.float32)
    return cv2.resize(coarse, (side_px, side_px), interpolation=cv2.INTER_CUBIC)


def pixels_by_label(labels: Integers) -> list[Integers]:
    """The (x, y) pixels of each label above zero that occurs."""
    regions = ndimage.value_indices(labels.clip(0), ignore_value=0)
    return [np.column_stack([columns, rows]) for rows, columns in regions.values()]


def draw_ground(side_px: int, rng: np.random.Generator) -> Image:
    """Anything but rice: soil, water or paving, strewn with stones, litter or broad weeds."""
    base = rng.uniform(20, 230) * rng.normal(1, 0.06, 3) * (1.05, 1, rng.uniform(0.6, 1.1))
    grain = sum(_noise(side_px, size, rng) * rng.uniform(0, 0.12) for size in (1, 3, 9, 40))
    image = ((1 + np.asarray(grain)[..., None]) * base).clip(0, 255).astype(np.uint8)
    for _ in range(rng.integers(4)):
        colour = (base * rng.uniform(0.4, 1.7), STRAW, np.array([90, 150, 60]))[rng.integers(3)]
        radius, slenderness = rng.uniform(1, 14), rng.choice([1.3, 2.5, 15])
        for _ in range(int(rng.uniform(0, 0.3) ** 2 * side_px**2 / radius**1.5)):
            length = radius * rng.uniform(1, 3)
            outline = (
                rng.uniform(0, side_px, 2).tolist(),
                (length, length / slenderness),
                rng.uniform(0, 180),
            )
            cv2.ellipse(image, outline, (colour * rng.uniform(0.5, 1.3)).tolist(), -1, cv2.LINE_AA)
    return image
