"""Finds a copy of a picture that is shifted too far for one cell's window to hold both."""

import math
from functools import cache
from itertools import pairwise, product

import cv2
import numpy as np

from ..arrays import Flags, Floats, Integers

SHIFTS_MM = (80, 350)
# A shift is sought in each block of at most this side, since it varies across a mosaic.
BLOCK_PX = 352


def far_echo(grey: Floats, shown: Flags, pixel_mm: float) -> Floats:
    """For each pixel, how well it matches those at the likeliest shift, before and behind it.

    Over a window, that averages about 0.5 for an equal blend of two copies, and 0 for none.
    """
    inland = cv2.erode(shown.astype(np.uint8), np.ones((11, 11), np.uint8))
    fine = (grey - cv2.GaussianBlur(grey, (0, 0), 2)) * inland
    # Evened out, so that neither a bright patch nor one long edge decides.
    fine /= np.sqrt(wide_blur(fine**2) + 1)
    reach = int(SHIFTS_MM[1] / pixel_mm) + 1
    padded, echoes = np.pad(fine, reach), np.zeros_like(fine)

    def either_side(block: tuple[slice, ...], step: Integers) -> Floats:
        before, behind = (padded[y:, x:][block] for y, x in (reach - step, reach + step))
        return (before + behind) / 2

    for block in product(*map(_spans, fine.shape)):
        if fine[block].any():
            shift = _likeliest_shift(fine[block], pixel_mm)
            # A straight edge matches itself at any shift along it, and a copy at just one.
            nearer = (shift * 0.85).round().astype(int)
            echoes[block] = fine[block] * (either_side(block, shift) - either_side(block, nearer))
    return echoes


def wide_blur(values: Floats) -> Floats:
    """Nearly a Gaussian blur of 6 pixels, in a third of its time."""
    for side in (11, 13, 13):
        values = cv2.blur(values, (side, side))
    return values


def _spans(length: int) -> list[slice]:
    ends = np.linspace(0, length, math.ceil(length / BLOCK_PX) + 1).astype(int)
    return [slice(*pair) for pair in pairwise(ends)]


def _likeliest_shift(fine: Floats, pixel_mm: float) -> Integers:
    """The (down, across) in pixels at which the picture best matches itself."""
    side = cv2.getOptimalDFTSize(BLOCK_PX + int(SHIFTS_MM[1] / pixel_mm))
    waves = cv2.dft(np.pad(fine, [(0, side - length) for length in fine.shape]))
    matches = cv2.idft(cv2.mulSpectrums(waves, waves, 0, conjB=True), flags=cv2.DFT_REAL_OUTPUT)
    shifts, places = _shifts(side, pixel_mm)
    return shifts[matches.ravel()[places].argmax()]


@cache
def _shifts(side: int, pixel_mm: float) -> tuple[Integers, Integers]:
    """One of each two opposite shifts within `SHIFTS_MM`, and its place in a flat correlation."""
    down, across = np.mgrid[: side // 2, -side // 2 : side // 2].reshape(2, -1)
    apart_mm = np.hypot(down, across) * pixel_mm
    within = (apart_mm >= SHIFTS_MM[0]) & (apart_mm <= SHIFTS_MM[1])
    return np.column_stack([down, across])[within], (down * side + across % side)[within]
