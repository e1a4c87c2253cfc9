"""Makes a scene look like another stage, or like the work of another camera."""

from dataclasses import replace

import cv2
import numpy as np

from qgis_panicle_plugin.arrays import Floats, Image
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


def thicket(layers: list[Image], rng: np.random.Generator) -> Image:
    """Pictures of leaves, shrunk and laid over each other, as a dense canopy is from high up."""
    side, method = 280, rng.choice([cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_LANCZOS4])

    def shrunk(image: Image) -> Floats:
        zoom = rng.uniform(100, 260) / len(image)
        # Some exports drop pixels, which breaks thin leaves into beads.
        twice = cv2.resize(image, None, None, 2 * zoom, 2 * zoom, cv2.INTER_AREA)
        turn = cv2.getRotationMatrix2D((side, side), rng.uniform(0, 360), 1)
        tiled = cv2.warpAffine(twice, turn, (2 * side, 2 * side), borderMode=cv2.BORDER_REFLECT)
        return np.float32(cv2.resize(tiled, (side, side), interpolation=method)) / (
            image.mean() + 1
        )

    stack = np.array(list(map(shrunk, layers)))
    top = np.take_along_axis(stack, stack[..., 1:2].argmax(0)[None], 0)[0]
    green = top[..., 1:2] + 1e-3
    dark, bright = np.percentile(green, (rng.uniform(0, 25), 99.5))
    light = ((green - dark) / (bright - dark)).clip(0, 1.1) ** rng.uniform(0.55, 1)
    image = (top / green * light * rng.uniform(170, 230)).clip(1, 255).astype(np.uint8)
    return cv2.resize(image, None, None, 2, 2, cv2.INTER_CUBIC)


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
