"""Training scenes whose panicles are simulated, over simulated or real leaves."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..arrays import Image
from ..simulation.canopy import GSD_MM, Canopy, draw_canopy, draw_ground
from ..simulation.look import Look
from .scenes import BOXED, UNBOXED, Scene, sample_points

SIDE_PX = 448


def simulated_canopy(rng: np.random.Generator) -> Scene:
    at_plot_edge = rng.random() < 0.06
    margin_m = -0.2 if at_plot_edge else 0.15
    return _scene(draw_canopy(Look.random(rng), SIDE_PX, rng, margin_m), rng)


def simulated_leaves(rng: np.random.Generator) -> Scene:
    return _scene(draw_canopy(replace(Look.random(rng), headed=0), SIDE_PX, rng), rng)


def dressed_canopy(leaves: Sequence[Image], rng: np.random.Generator) -> Scene:
    """Drawn panicles on real leaves: without them, empty crops teach the camera, not the plant."""
    real = leaves[int(rng.integers(len(leaves)))]
    lit = real[real[..., 1] > np.percentile(real[..., 1], 80)]
    look = Look.random(rng)
    look = replace(
        look,
        leaves_per_tiller=rng.uniform(0.2, 1),
        leaf=tuple(lit.mean(0)),
        tillers_m2=look.tillers_m2 * 0.45,
    )
    scene = _scene(draw_canopy(look, len(real), rng, background=real), rng)
    coarse = cv2.resize(scene.image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    image = cv2.resize(coarse, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    return replace(scene, image=image, sharp=False)


def empty_scene(image: Image, gsd_mm: float, sharp: bool) -> Scene:
    no_panicles = sample_points([], np.random.default_rng(0))
    return Scene(image, np.zeros(image.shape[:2], np.uint8), no_panicles, gsd_mm, sharp)


def bare_ground(rng: np.random.Generator) -> Scene:
    image = draw_ground(SIDE_PX, rng)
    if rng.random() < 0.2:
        image[: rng.integers(SIDE_PX)] = rng.choice([0, 255])
    return empty_scene(image, GSD_MM, sharp=True)


def _scene(canopy: Canopy, rng: np.random.Generator) -> Scene:
    mask = canopy.mask * np.uint8(UNBOXED)
    for pixels in canopy.panicles:
        mask[pixels[:, 1], pixels[:, 0]] = BOXED
    return Scene(canopy.image, mask, sample_points(canopy.panicles, rng), GSD_MM)
