"""Labels real pictures by rule, before there is a detector: a lone blob is one panicle."""

from dataclasses import replace

import cv2
import numpy as np

from qgis_panicle_plugin.arrays import Flags, Image
from qgis_panicle_plugin.simulation.canopy import pixels_by_label
from qgis_panicle_plugin.training.scenes import BOXED, UNBOXED, UNKNOWN, Scene, sample_points

from .public_rice import MASKS_GSD_MM, SEASON_GSD_MM, Photo, SeasonCrop


def label_photo(photo: Photo, rng: np.random.Generator) -> Scene:
    panicles = photo.mask == 255
    # Bridges the leaves that cross a panicle, and the gaps between its branches.
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 13))
    joined = cv2.dilate(panicles.astype(np.uint8), disc)
    return _lone_blobs(photo.image, panicles, joined, MASKS_GSD_MM, (900, 7000), (300, 110), rng)


def label_by_colour(crop: SeasonCrop, rng: np.random.Generator) -> Scene | None:
    """Ripening panicles are yellow among green leaves; None once the leaves turn too."""
    image = crop.image
    red, green, blue = cv2.GaussianBlur(image, (0, 0), 1).astype(np.float32).transpose(2, 0, 1)
    lit = green > 0.45 * np.percentile(green, 97)
    yellow = lit & (red > 0.95 * green) & (blue < 0.8 * green)
    if not 0.04 < yellow.mean() < 0.2 or (lit & (red < 0.8 * green)).sum() < yellow.sum() * 0.7:
        return None
    blobs = cv2.morphologyEx(yellow.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    scene = _lone_blobs(image, blobs > 0, blobs, SEASON_GSD_MM, (220, 2200), (170, 36), rng)
    scene.mask[(scene.mask == 0) & (red > 0.85 * green) & (green > 50)] = UNKNOWN
    return replace(scene, sharp=False)


def _lone_blobs(
    image: Image,
    panicles: Flags,
    joined: Image,
    gsd_mm: float,
    area_mm2: tuple[float, float],
    longest_and_widest_mm: tuple[float, float],
    rng: np.random.Generator,
) -> Scene:
    mask = np.where(panicles, UNBOXED, 0).astype(np.uint8)
    lone = []
    for pixels in pixels_by_label(cv2.connectedComponents(joined)[1] * panicles):
        sides = np.sort(cv2.minAreaRect(pixels.astype(np.int32))[1])[::-1] * gsd_mm
        area = len(pixels) * gsd_mm**2
        if area_mm2[0] < area < area_mm2[1] and (sides < longest_and_widest_mm).all():
            lone.append(pixels)
            mask[pixels[:, 1], pixels[:, 0]] = BOXED
    return Scene(image, mask, sample_points(lone, rng), gsd_mm)
