"""Counts a stratified random share of each plot, and gives its density with a 95% interval."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy
import shapely
from affine import Affine

from ..arrays import Flags, Floats, Integers
from ..ground import Shapes, mapped
from ..imagery.tiles import Tile, Tiling
from ..options.counting import SamplingOptions
from ..plots.outlines import Plots
from ..results.record import PixelGrid
from .cover import Cover

CELL_MM = 640
LEAST_STRATA = 4
# A plot of no more cells than this is counted in full: a sample would save little.
FEWEST_CELLS = 16


def sample_tiling(tiling: Tiling, pixel_mm: float) -> Tiling:
    """The tiles whose cores are a sample's cells: the detector's own, unless those are larger."""
    core_px = max(2, round(CELL_MM / pixel_mm / 128)) * 128
    smaller = Tiling(core_px + 2 * tiling.halo_px, tiling.halo_px)
    return smaller if smaller.tile_px % 32 == 0 and core_px < tiling.core_px / 2 else tiling


@dataclass(frozen=True)
class Draw:
    """One plot's drawn cells, in pairs from one stratum.

    Each has the number of cells that it stands for, and its `part` of the plot on the map.
    """

    tiles: list[Tile]
    weights: Floats
    parts: Shapes
    whole_area: float


class SampleEstimate(NamedTuple):
    """Of one plot: `imaged` is an area on the map, and the others but `panicles` are shares."""

    panicles: float
    imaged: float
    margin: float
    share: float


class Sample:
    """The cells drawn in each of the larger plots, and the panicles found in them."""

    def __init__(self, plots: Plots, grid: PixelGrid, cell_px: int, draws: dict[int, Draw]) -> None:
        self._plots, self._draws, self.cell_px = plots, draws, cell_px
        self._to_pixels = ~Affine(*grid.transform)
        self.sampled = np.isin(np.arange(len(plots.shapes)), list(draws))
        self.tiles = sorted({tile for draw in draws.values() for tile in draw.tiles})
        self._found: Counter[tuple[int, ...]] = Counter()

    @classmethod
    def draw(
        cls, plots: Plots, grid: PixelGrid, cell_px: int, options: SamplingOptions
    ) -> Self | None:
        """The same plots and options always give the same cells. None if no plot is sampled."""
        if options.sample == 1:
            return None
        to_map = Affine(*grid.transform)
        shapes = shapely.intersection(mapped(plots.shapes, ~to_map), shapely.box(0, 0, *grid.size))
        drawn = (_draw(shape, to_map, cell_px, options) for shape in shapes)
        draws = {row: draw for row, draw in enumerate(drawn) if draw}
        return cls(plots, grid, cell_px, draws) if draws else None

    def searched_parts(self, shapes: Shapes) -> Shapes:
        """The drawn cells of the sampled plots, and all of the others."""
        return np.concatenate([shapes[~self.sampled], *(d.parts for d in self._draws.values())])

    def stands_for(self, xy: Floats) -> Flags:
        """Whether each point is the sample's to find, since no plot counted in full holds it."""
        point, plot = self._plots.locate(xy)
        return ~np.isin(np.arange(len(xy)), point[~self.sampled[plot]])

    def add(self, plot: Integers, xy: Floats) -> None:
        """Takes each panicle's plot, and its place on the map."""
        column, row = np.floor_divide(self._to_pixels @ tuple(xy.T), self.cell_px).astype(int)
        self._found.update(zip(plot.tolist(), row.tolist(), column.tolist(), strict=True))

    def estimate(self, plot: int, cover: Cover) -> SampleEstimate | None:
        """By the combined ratio estimator, with a degree of freedom from each stratum.

        None if the cells were not searched, as when the sample was drawn in other plots.
        """
        draw = self._draws[plot]
        areas, seen = shapely.area(draw.parts), cover.imaged(draw.parts)
        if cover.asked(draw.parts).sum() < 0.999 * areas.sum():
            return None
        count = np.array([self._found[plot, *tile] for tile in draw.tiles])
        total, ground = draw.weights @ count, draw.weights @ seen
        share = areas.sum() / draw.whole_area
        if not ground:
            return SampleEstimate(0, 0, 0, share)
        imaged = draw.whole_area * ground / (draw.weights @ areas)
        residuals, weights = (count - seen * total / ground).reshape(-1, 2), draw.weights[::2]
        variance = (weights * (weights - 1) * np.diff(residuals)[:, 0] ** 2).sum()
        margin = scipy.special.stdtrit(len(weights), 0.975) * math.sqrt(variance) / max(total, 1)
        return SampleEstimate(imaged * total / ground, imaged, margin, share)


def _draw(
    shape: shapely.Geometry, to_map: Affine, cell_px: int, options: SamplingOptions
) -> Draw | None:
    """Draws two cells from each stratum of a plot, given in pixels. None to count it in full."""
    if not shape.area:
        return None
    left, top, right, bottom = (int(edge // cell_px) for edge in shape.bounds)
    row, column = np.mgrid[top : bottom + 1, left : right + 1].reshape(2, -1)
    if len(row) <= FEWEST_CELLS:
        return None
    cells = shapely.box(*np.array([column, row, column + 1, row + 1]) * cell_px)
    parts = shapely.intersection(cells, shape)
    # Less than a pixel is rounding.
    touched = shapely.area(parts) > 1
    strata = max(LEAST_STRATA, round(options.sample * touched.sum() / 2))
    if touched.sum() <= max(FEWEST_CELLS, 2 * strata):
        return None
    # Snaking along bands as high as a stratum is wide keeps each stratum compact.
    band = (row - top) // max(1, round(math.sqrt(len(cells) / strata)))
    order = np.lexsort((row, np.where(band % 2, -column, column), band))
    groups = np.array_split(order[touched[order]], strata)
    # Seeded by the plot's place, so that the other plots make no difference to it.
    rng = np.random.default_rng([options.seed, top, left])
    chosen = np.concatenate([rng.choice(group, 2, replace=False) for group in groups])
    weights = np.repeat([len(group) / 2 for group in groups], 2)
    tiles = list(map(Tile, row[chosen].tolist(), column[chosen].tolist()))
    return Draw(tiles, weights, mapped(parts[chosen], to_map), shape.area * abs(to_map.determinant))
