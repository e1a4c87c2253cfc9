"""Judges a camera's tilt from its picture, for photos that record no angles.

Seen from straight above, leaves are as large on one side of the picture as on the other. In an
oblique photo they shrink towards the far side. We measure the contrast of each part of the picture
at several sizes of detail, and fit how that spectrum slides from side to side.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Flags, Floats, Image

# Tilt of 12° adds a tenth to a wide lens's area. A level photo can seem tilted by several degrees,
# so the stricter limit is kept for the way that gimbals and hands do tilt: towards the top edge.
MOST_FORWARD, MOST_ANY_WAY = 8, 12
# A tilt must pass its limit by this many standard errors. They are too small, since neighbouring
# cells show the same plants.
STANDARD_ERRORS = 4
# Level photos seem tilted by `SCATTER` from chance, and all alike by up to `SHARED` from the light.
# So the median of a camera's photos shows a slighter tilt than one photo does.
SCATTER, SHARED, MOST_MEDIAN = 4, 4, 7
# Finer pictures are reduced to pixels of this size, at which a leaf is several pixels wide.
PIXEL_MM = 1.6
# Each band of detail lies between two of these blurs.
BLURS_PX = 0.7 * np.sqrt(2) ** np.arange(9)
CELLS_ALONG, LEAST_CELLS = 12, 30
# Tilt shrinks a flat canopy twice as fast along the view as across it. This is the mean of the two.
SHRINKING = 1.5
# No band's contrast is trusted to under this share, however even the canopy is.
LEAST_SCATTER = 0.003
REMEDY = "if the camera did look straight down, give --without-angles straight-down"


class Tilt(NamedTuple):
    """Degrees from nadir: in all, the part that is towards the top, and the standard error."""

    whole: float
    forward: float
    error: float

    @property
    def oblique(self) -> bool:
        excess = max(self.forward - MOST_FORWARD, self.whole - MOST_ANY_WAY)
        return excess > STANDARD_ERRORS * self.error


def doubts(tilts: Sequence[Tilt | None]) -> list[str | None]:
    """For each photo of one camera, why it cannot be taken to look straight down, or else None."""
    # As a set, since renamed copies of a photo are no further evidence.
    forward = {tilt.forward for tilt in tilts if tilt} or {0}
    chance = SHARED + 2.5 * SCATTER / math.sqrt(len(forward))
    all_tilted = len(forward) > 1 and median_low(forward) > max(MOST_MEDIAN, chance)

    def doubt(tilt: Tilt | None) -> str | None:
        if tilt is None:
            return f"no angles, and too little canopy to judge them by: {REMEDY}"
        # Among steep overviews, a photo may still be plainly level.
        if all_tilted and tilt.forward > SCATTER / 2:
            return f"oblique, to judge by the leaves in all this camera's photos: {REMEDY}"
        return f"oblique, to judge by its leaves: {REMEDY}" if tilt.oblique else None

    return list(map(doubt, tilts))


def apparent_tilt(photo: Image, focal_px: float, pixel_mm: float) -> Tilt | None:
    """The tilt that the canopy's texture shows. None if too little of the picture has texture."""
    zoom = min(1, pixel_mm / PIXEL_MM)
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    spectra, shown = _spectra(grey)
    if shown.sum() < LEAST_CELLS:
        return None
    middles = (np.argwhere(shown) + 0.5) / shown.shape - 0.5
    rays = middles * photo.shape[:2] / focal_px
    # A lens softens its corners, and sees plants there from the side: the last term takes that up.
    terms = np.column_stack([rays, np.ones(len(rays)), (rays**2).sum(1)])
    sizes, solver = _leaf_sizes(spectra[shown], terms), np.linalg.pinv(terms)
    down, across, *_ = fitted = solver @ sizes
    error = np.std(sizes - terms @ fitted) * np.linalg.norm(solver[:2], axis=1).max()
    growths = math.hypot(down, across), down, error
    return Tilt(*(math.degrees(math.atan(growth / SHRINKING)) for growth in growths))


def _spectra(grey: Image) -> tuple[Floats, Flags]:
    """The log of each cell's contrast, as (row, column, band), and the cells that show canopy."""
    cells = np.ceil(np.divide(grey.shape[::-1], max(grey.shape)) * CELLS_ALONG).astype(int).tolist()

    def by_cell(values: Floats) -> Floats:
        return cv2.resize(values, cells, interpolation=cv2.INTER_AREA)

    # Blank parts have no texture, and their edges would pass for some.
    blank = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((15, 15), np.uint8)) <= 3
    near_blank = cv2.dilate(blank.view(np.uint8), np.ones((51, 51), np.uint8))
    textured = 1 - near_blank.astype(np.float32)
    # The logarithm gives leaves in the shade the same contrast as those in the sun.
    light = np.log(grey.astype(np.float32) + 20)
    blurred = (cv2.GaussianBlur(light, (0, 0), blur_px) for blur_px in BLURS_PX)
    contrast = np.dstack([by_cell(np.abs(a - b) * textured) for a, b in pairwise(blurred)])
    share = by_cell(textured)
    return np.log(contrast / share.clip(1e-6)[..., None] + 1e-9), share > 1 / 3


def _leaf_sizes(spectra: Floats, terms: Floats) -> Floats:
    """The log of the size of each cell's detail, but for a constant.

    Larger leaves slide the spectrum towards the coarse bands. Light and the kind of plant change it
    too, so this is the least-squares slide with each pattern of change weighted by how rare it is.
    """
    per_slide = -np.gradient(spectra.mean(0), np.log(BLURS_PX[1:]), edge_order=2)
    left_over = spectra - terms @ np.linalg.lstsq(terms, spectra)[0]
    # Adding 1 throughout makes a change of contrast in all bands alike count for nothing.
    scatter = np.cov(left_over.T) + 1 + LEAST_SCATTER**2 * np.eye(len(per_slide))
    weights = np.linalg.solve(scatter, per_slide)
    return spectra @ weights / (per_slide @ weights)
