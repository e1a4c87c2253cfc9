"""Turns real green leaves yellow or to straw, so that colour alone does not make a panicle."""

from dataclasses import replace

import cv2
import numpy as np

from qgis_panicle_plugin.simulation.canopy import pixels_by_label
from qgis_panicle_plugin.training.scenes import BACKGROUND, Scene

# Red and blue as shares of green: yellowing, yellow, straw and bleached.
TINTS = np.array([(0.92, 0.5), (1.0, 0.4), (1.1, 0.72), (1.02, 0.88)], np.float32)
SHORTEST_MM, SLENDERNESS = 50, 4.5


def withered(scene: Scene, rng: np.random.Generator) -> Scene:
    image = scene.image.astype(np.float32)
    red, green, _ = cv2.GaussianBlur(image, (0, 0), 1.5 / scene.gsd_mm).transpose(2, 0, 1)
    apart = cv2.erode((scene.mask == BACKGROUND).astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
    leafy = apart & (red < 0.88 * green)
    lit = leafy & (green > np.percentile(green, rng.uniform(70, 88)))
    share, change = rng.uniform(0.1, 0.6), np.zeros((*green.shape, 3), np.float32)
    for pixels in pixels_by_label(cv2.connectedComponents(lit.astype(np.uint8), connectivity=4)[1]):
        length = max(cv2.minAreaRect(pixels.astype(np.int32))[1])
        # A short, thick piece of yellow leaf is no different from a panicle.
        blade = length * scene.gsd_mm > SHORTEST_MM and length**2 > SLENDERNESS * len(pixels)
        if blade and rng.random() < share:
            change[pixels[:, 1], pixels[:, 0]] = *TINTS[rng.integers(len(TINTS))], 1
    change = cv2.GaussianBlur(cv2.dilate(change, np.ones((3, 3), np.uint8)), (0, 0), 1)
    # The other leaves go part of the way, in patches.
    patches = cv2.resize(
        rng.random((7, 7), np.float32), green.shape[::-1], None, 0, 0, cv2.INTER_CUBIC
    )
    faded = cv2.GaussianBlur(
        leafy * patches.clip(0, 1) * np.float32(rng.uniform(0, 0.8)), (0, 0), 1
    )
    change += (faded * (1 - change[..., 2]))[..., None] * (*TINTS[0], 1)
    image[..., ::2] = image[..., ::2] * (1 - change[..., 2:]) + image[..., 1:2] * change[..., :2]
    return replace(scene, image=image.clip(0, 255).astype(np.uint8))
