"""Sums up the detail measured in small cells, and says whether plots or photos can be counted."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Floats, Integers
from ..ground import Shapes

# Sound pictures measure about 0.14, from chance alone.
MOST_DOUBLING = 0.25
# A plot with less than this share of one cell's evidence is not judged.
LEAST_WEIGHT = 0.01
BATCH = 20_000
# A cell is a row of (x0, y0, x1, y1, detail in mm, doubling, weight), in working pixels.
NO_CELLS = np.empty((0, 7), np.float32)


@dataclass(frozen=True)
class Fault:
    cause: str


BLURRED, DOUBLED = Fault("too little detail"), Fault("doubled image")


class Quality:
    """The imagery of several areas, taken in any number of pieces."""

    def __init__(self, areas: int) -> None:
        self._sums = np.zeros((areas, 3))

    def add(self, area: Integers, cells: Floats, inside: Floats) -> None:
        """Each cell has the share `inside` of itself in that `area`."""
        detail_mm, doubling, weight = cells[:, 4:].astype(float).T
        # Cubed, so that a cell which is mostly next door has little say.
        weight = weight * inside**3
        terms = np.column_stack([detail_mm**3, doubling**3, np.ones(len(cells))])
        np.add.at(self._sums, area, terms * weight[:, None])

    @property
    def detail_mm(self) -> Floats:
        """The cubic mean: a badly blurred quarter of a plot costs as much as a little all over."""
        return np.cbrt(self._mean(0))

    @property
    def doubling(self) -> Floats:
        """The cubic mean too: one doubled quarter is enough to spoil a count."""
        return np.cbrt(self._mean(1))

    def faults(self, coarsest_detail_mm: float) -> list[Fault | None]:
        """Each area's fault, if any. Blur echoes a little and doubling blurs, so the worse wins."""
        blur, echo = (self.detail_mm / coarsest_detail_mm) ** 2, self.doubling / MOST_DOUBLING
        return [
            (BLURRED if blurred > doubled else DOUBLED) if max(blurred, doubled) > 1 else None
            for blurred, doubled in zip(blur, echo, strict=True)
        ]

    def _mean(self, term: int) -> Floats:
        weight = self._sums[:, 2]
        return self._sums[:, term] / np.where(weight >= LEAST_WEIGHT, weight, np.nan)


def quality_in(cells: Floats, areas: Shapes) -> Quality:
    """The imagery of each area, which is in the cells' own coordinates."""
    quality, index = Quality(len(areas)), shapely.STRtree(areas)
    for batch in np.split(cells, range(BATCH, len(cells), BATCH)):
        squares = shapely.box(*batch[:, :4].astype(float).T)
        cell, area = index.query(squares, "intersects")
        shared = shapely.area(shapely.intersection(squares[cell], areas[area]))
        # An area that is smaller than a cell is judged by the cells that it lies in.
        whole = np.minimum(shapely.area(squares[cell]), shapely.area(areas[area]))
        quality.add(area, batch[cell], shared / np.where(whole > 0, whole, np.inf))
    return quality


def quality_of(cells: Floats, area: shapely.Geometry) -> Quality:
    return quality_in(cells, np.array([area]))
