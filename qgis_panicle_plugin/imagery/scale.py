"""The ground size of a raster's pixels, and the working grid that they are resampled to."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from affine import Affine

from ..arrays import Floats
from ..ground import Ground

CELL_PX = 64


def pixel_size_mm(
    ground: Ground, transform: Affine, width: int, height: int
) -> tuple[float, float]:
    """The length of one step along a row, and down a column, at the raster's centre."""
    centre = np.array([transform @ (width / 2, height / 2)])
    steps = ground.jacobians(centre)[0] @ np.array(transform).reshape(3, 3)[:2, :2]
    across, down = np.linalg.norm(steps, axis=0) * 1000
    return float(across), float(down)


@dataclass(frozen=True)
class WorkingGrid:
    """Pixels of about the detector's size, from the raster's corner.

    `CELL_PX` working pixels span a whole number of source pixels, `cell`, so that any window of
    whole cells resamples to the same values as the whole raster would.
    """

    cell: tuple[int, int]
    pixel_mm: tuple[float, float]
    size: tuple[float, float]
    transform: Affine

    @classmethod
    def over(
        cls, source_mm: tuple[float, float], size: tuple[int, int], transform: Affine, gsd_mm: float
    ) -> Self:
        across, down = (max(1, round(CELL_PX * gsd_mm / mm)) for mm in source_mm)
        x, y = across / CELL_PX, down / CELL_PX
        return cls(
            (across, down),
            (source_mm[0] * x, source_mm[1] * y),
            (size[0] / x, size[1] / y),
            transform @ Affine.scale(x, y),
        )

    @property
    def zoom(self) -> Floats:
        """The source pixels across and down one working pixel."""
        return np.divide(self.cell, CELL_PX)

    def to_map(self, xy: Floats) -> Floats:
        return np.column_stack(self.transform @ tuple(xy.T))

    @property
    def size_px(self) -> tuple[int, int]:
        return math.ceil(self.size[0]), math.ceil(self.size[1])
