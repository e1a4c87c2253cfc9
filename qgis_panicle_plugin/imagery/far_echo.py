"""Finds a copy of a picture that is shifted too far for one cell's window to hold both."""

import cv2
import numpy as np

from ..arrays import Flags, Floats

SHIFTS_MM = (80, 350)
# Larger pictures are searched at their middle, so that a tile costs the same at any pixel size.
LONGEST_PX = 384


def far_echo(grey: Floats, shown: Flags, pixel_mm: float) -> Floats:
    """For each pixel, how well it matches those at the likeliest shift, before and behind it.

    Over a window, that averages about 0.5 for an equal blend of two copies, and 0 for none.
    """
    inland = cv2.erode(shown.astype(np.uint8), np.ones((11, 11), np.uint8))
    fine = (grey - cv2.GaussianBlur(grey, (0, 0), 2)) * inland
    # Evened out, so that neither a bright patch nor one long edge decides.
    fine /= np.sqrt(cv2.GaussianBlur(fine**2, (0, 0), 6) + 1)
    shift = _likeliest_shift(fine, pixel_mm)

    def match(step: Floats) -> Floats:
        moves = (np.array([[1, 0, x], [0, 1, y]], float) for x, y in (step, -step))
        return fine * sum(cv2.warpAffine(fine, move, fine.shape[::-1]) for move in moves) / 2

    # A straight edge matches itself at any shift along it, and a copy at just one.
    return match(shift) - match((shift * 0.85).round())


def _likeliest_shift(fine: Floats, pixel_mm: float) -> Floats:
    """The (x, y) in pixels at which the picture best matches itself."""
    top, left = (max(0, side - LONGEST_PX) // 2 for side in fine.shape)
    side = cv2.getOptimalDFTSize(LONGEST_PX + int(SHIFTS_MM[1] / pixel_mm))
    waves = np.fft.rfft2(fine[top : top + LONGEST_PX, left : left + LONGEST_PX], (side, side))
    matches = np.fft.irfft2(waves * waves.conj(), (side, side))
    steps = np.fft.fftfreq(side) * side
    apart_mm = np.hypot(steps, steps[:, None]) * pixel_mm
    matches[(apart_mm < SHIFTS_MM[0]) | (apart_mm > SHIFTS_MM[1])] = -np.inf
    row, column = np.unravel_index(matches.argmax(), matches.shape)
    return np.array([steps[column], steps[row]]).round()
