"""A picture with whatever is known of its panicles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Image, Integers

# The values of a scene's mask.
BACKGROUND, BOXED, UNBOXED, UNKNOWN = range(4)
POINTS = 48


@dataclass(frozen=True)
class Scene:
    """`panicles` is (panicle, point, x y): unlike a box, points stay tight when turned or cut.

    `mask` tells background from the pixels of those panicles, from panicle pixels that are in
    no box, and from pixels that could be either.
    """

    image: Image
    mask: Image
    panicles: Floats
    gsd_mm: float
    sharp: bool = True  # False for a coarse picture that was enlarged


def sample_points(panicles: Sequence[Integers], rng: np.random.Generator) -> Floats:
    """`POINTS` pixel centres from each panicle's pixels, among them its outermost."""
    directions = np.array([[1, 0, 1, 1], [0, 1, 1, -1]])
    samples = np.empty((len(panicles), POINTS, 2), np.float32)
    for sample, pixels in zip(samples, panicles, strict=True):
        reach = pixels @ directions
        chosen = [reach.argmin(0), reach.argmax(0), rng.integers(len(pixels), size=POINTS - 8)]
        sample[:] = pixels[np.concatenate(chosen)] + 0.5
    return samples
