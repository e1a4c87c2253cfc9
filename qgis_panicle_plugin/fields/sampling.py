"""Samples a field's cells at a cost that does not grow with their area.

Random points are thrown into each cell. The share that lands on imagery is the cell's coverage, and
the tiles under some of those are searched. A tile is drawn in proportion to the imaged ground that
it has in the cell, so the plain mean of their densities is unbiased (Hansen and Hurwitz's method).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy
import shapely
from affine import Affine

from ..arrays import Flags, Floats, Integers
from ..counting.cover import Cover
from ..counting.random_points import points_in
from ..counting.sampling import Draw, Sample, SampleEstimate
from ..ground import mapped
from ..imagery.tiles import Tile
from ..options.field import SEARCHED_M2, FieldOptions
from ..plots.outlines import Plots
from ..results.record import PixelGrid

LEAST_DRAWS = 2
# A point costs a small read. Each cell gets at least its share of these, within those limits.
POINTS, POINTS_A_CELL = 4000, (4, 32)
# A cell's few draws say little of their own scatter, so that of all cells counts as this many more.
BORROWED_DRAWS = 2
# Says which of some points, in working pixels, lie on imagery.
OnImagery = Callable[[Floats], Flags]


@dataclass(frozen=True)
class Errors:
    """The sampling variance of each cell's density and coverage, and the first one's freedom."""

    density: Floats
    freedom: Floats
    coverage: Floats

    @classmethod
    def none(cls, cells: int) -> Self:
        """The errors of a full count."""
        return cls(np.zeros(cells), np.full(cells, np.inf), np.zeros(cells))

    def only(self, kept: Flags) -> Self:
        return type(self)(self.density[kept], self.freedom[kept], self.coverage[kept])


class FieldSample(Sample):
    """A sample that a survey searches and a tally counts, as they do that of a trial's plots."""

    def __init__(
        self,
        cells: Plots,
        grid: PixelGrid,
        tile_px: int,
        draws: list[Draw],
        coverage: Floats,
        points: Integers,
    ) -> None:
        super().__init__(cells, grid, tile_px, dict(enumerate(draws)))
        self._coverage, self._points = coverage, points
        self._estimates: list[SampleEstimate] = []
        self.errors = Errors.none(len(draws))

    @classmethod
    def throw(
        cls,
        cells: Plots,
        grid: PixelGrid,
        tile_px: int,
        options: FieldOptions,
        on_imagery: OnImagery,
    ) -> Self | None:
        """Draws tiles whose cores are `tile_px` wide. None if the field is counted in full."""
        to_map = Affine(*grid.transform)
        shapes = mapped(cells.shapes, ~to_map)
        tiles = shapely.area(shapes) / tile_px**2
        wanted = _wanted_draws(tiles, cells.ground.areas_m2(cells.shapes).sum(), options.sample)
        if wanted is None:
            return None
        least_points = np.clip(POINTS // len(shapes), *POINTS_A_CELL)
        points = np.maximum(least_points, _shared_out(wanted, tiles))
        rng = np.random.default_rng(options.seed)
        thrown = [points_in(*each, rng) for each in zip(shapes, points, strict=True)]
        hits = np.split(on_imagery(np.vstack(thrown)), np.cumsum(points)[:-1])
        coverage = np.array([each.mean() for each in hits])
        numbers = _shared_out(wanted, tiles * coverage)
        draws = [
            _draw(shape, xy[hit][:number], tile_px, to_map)
            for shape, xy, hit, number in zip(shapes, thrown, hits, numbers, strict=True)
        ]
        return cls(cells, grid, tile_px, draws, coverage, points)

    def estimate(self, plot: int, cover: Cover) -> SampleEstimate:
        if not self._estimates:
            self._estimate_all(cover)
        return self._estimates[plot]

    def _estimate_all(self, cover: Cover) -> None:
        """Estimates every cell at once, since each borrows from the scatter within the others."""
        found = [self._densities(cell, cover) for cell in self._draws]
        number = np.array(list(map(len, found)))
        mean = np.array([each.mean() if len(each) else 0 for each in found])
        squares = np.array([((each - m) ** 2).sum() for each, m in zip(found, mean, strict=True)])
        own_freedom = (number - 1).clip(0)
        pooled = squares.sum() / max(1, own_freedom.sum())
        freedom = own_freedom + BORROWED_DRAWS
        variance = (squares + BORROWED_DRAWS * pooled) / freedom / number.clip(1)
        half = scipy.special.stdtrit(freedom, 0.975) * np.sqrt(variance)
        coverage = np.where(number > 0, self._coverage, 0)
        # Densities so far are per unit of the map's area.
        per_m2 = shapely.area(self._plots.shapes) / self._plots.ground.areas_m2(self._plots.shapes)
        coverage_variance = coverage * (1 - coverage) / (self._points - 1)
        self.errors = Errors(variance * per_m2**2, freedom, coverage_variance)
        for cell, draw in self._draws.items():
            imaged = draw.whole_area * coverage[cell]
            margin = half[cell] / mean[cell] if mean[cell] else 0
            share = shapely.union_all(draw.parts).area / draw.whole_area
            self._estimates.append(SampleEstimate(imaged * mean[cell], imaged, margin, share))

    def _densities(self, cell: int, cover: Cover) -> Floats:
        """The density in each tile that was drawn in a cell, over its imaged part of that cell."""
        draw = self._draws[cell]
        imaged = cover.imaged(draw.parts)
        counts = np.array([self._found[cell, *tile] for tile in draw.tiles])
        return counts[imaged > 0] / imaged[imaged > 0]


def _wanted_draws(tiles: Floats, area_m2: float, share: float | None) -> float | None:
    """How many tiles to draw, given the cells' areas in tiles. None if that would save nothing."""
    if share is None:
        wanted = tiles.sum() * SEARCHED_M2 / area_m2
    else:
        # A tile may be drawn twice, so it takes more draws than this share of the tiles.
        wanted = -math.log1p(-share) * tiles.sum() if share < 1 else math.inf
    return wanted if max(wanted, LEAST_DRAWS * len(tiles)) < tiles.sum() else None


def _shared_out(draws: float, areas: Floats) -> Integers:
    return np.round(draws * areas / (areas.sum() or 1)).astype(int).clip(LEAST_DRAWS)


def _draw(shape: shapely.Geometry, points: Floats, tile_px: int, to_map: Affine) -> Draw:
    """The tiles under some points of a cell, which is given in working pixels."""
    column, row = (points // tile_px).astype(int).T
    cores = shapely.box(*np.array([column, row, column + 1, row + 1]) * tile_px)
    parts = mapped(shapely.intersection(cores, shape), to_map)
    tiles = list(map(Tile, row.tolist(), column.tolist()))
    return Draw(tiles, np.ones(len(tiles)), parts, shape.area * abs(to_map.determinant))
