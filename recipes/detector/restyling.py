"""Makes a scene look like another stage, or like the work of another camera."""

from dataclasses import replace

import cv2
import numpy as np

from qgis_panicle_plugin.training.scenes import BOXED, UNBOXED, Scene

from .. import spoiling


def greened(scene: Scene, rng: np.random.Generator) -> Scene:
    """Turns ripe panicles as green as the leaves around them, as they are at heading."""
    panicles = np.isin(scene.mask, (BOXED, UNBOXED))
    image = scene.image.astype(np.float32)
    leaf, panicle = (image[where].mean(0) for where in (~panicles, panicles))
    tint = (leaf / leaf.sum() / (panicle / panicle.sum())) ** rng.uniform(0.5, 1.1)
    share = cv2.GaussianBlur(panicles.astype(np.float32), (0, 0), 2.5 / scene.gsd_mm)[..., None]
    image *= 1 + share * (tint * rng.uniform(0.75, 1) - 1).astype(np.float32)
    image *= np.array([rng.uniform(0.68, 1), 1, rng.uniform(0.9, 1.35)], np.float32)
    return replace(scene, image=image.clip(0, 255).astype(np.uint8))


def smoothed(scene: Scene, rng: np.random.Generator) -> Scene:
    """As a small sensor shows it from high up: pale, denoised, and with its edges redrawn."""
    size = scene.mask.shape[::-1]
    image = scene.image
    if scene.sharp:
        image = spoiling.enlarged(image, scene.gsd_mm, max(scene.gsd_mm, rng.uniform(2.2, 3.6)))
    fine = cv2.resize(image, None, None, scene.gsd_mm / 1.5, scene.gsd_mm / 1.5, cv2.INTER_CUBIC)
    fine = cv2.bilateralFilter(fine, 7, rng.uniform(30, 90), rng.uniform(1.2, 2.5))
    amount = rng.uniform(0.3, 1)
    fine = cv2.addWeighted(fine, 1 + amount, cv2.GaussianBlur(fine, (0, 0), 2.5), -amount, 0)
    # Colour is stored more coarsely than light, so a small panicle takes on that of the leaves.
    light, *colours = cv2.split(cv2.cvtColor(fine, cv2.COLOR_RGB2YCrCb).astype(np.float32))
    bleed_px, saturation = rng.uniform(1.5, 4), rng.uniform(0.5, 0.95)
    colours = [128 + (cv2.GaussianBlur(c, (0, 0), bleed_px) - 128) * saturation for c in colours]
    fine = cv2.cvtColor(cv2.merge([light, *colours]).round().astype(np.uint8), cv2.COLOR_YCrCb2RGB)
    return replace(scene, image=cv2.resize(fine, size, interpolation=cv2.INTER_CUBIC))
