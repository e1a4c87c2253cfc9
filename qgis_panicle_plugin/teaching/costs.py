"""What a job would cost with --quick or a sample, as a share of what it costs without.

The costs are fixed, and not timed in the run, so that a busy machine cannot change which detector
counts. They are seconds on two cores with bfloat16, and only their ratios matter.
"""

import math
from dataclasses import dataclass

import shapely

from ..cards.detector import DetectorCard
from ..counting.sampling import Sample, sample_tiling
from ..imagery.orthomosaic import Orthomosaic
from ..options.counting import SamplingOptions
from ..plots.outlines import Plots
from ..results.record import PixelGrid
from .places import tiles_wanted

# For a million pixels of tiles, reading and judging included.
PRETRAINED_S, SMALL_S = 0.3, 0.17
# Loading torch, training and examining.
TEACHING_S = 95


@dataclass(frozen=True)
class Workload:
    """The search of `plots`, or else of the whole raster, by the detector of this `card`."""

    mosaic: Orthomosaic
    card: DetectorCard
    plots: Plots | None
    sample: Sample | None

    def quick_share(self, student: DetectorCard) -> float:
        """Over 1 where teaching would cost more than it saves."""
        labelling_mpx = tiles_wanted(self.mosaic, self.card.tiling) * self.card.tile_px**2 / 1e6
        teaching_s = TEACHING_S + labelling_mpx * _rate_s(self.card)
        quick_s = teaching_s + self._seconds(student, self.sample)
        return quick_s / self._seconds(self.card, self.sample)

    def sampled_share(self, options: SamplingOptions) -> float:
        if self.plots is None:
            return 1
        grid = self.mosaic.grid
        cell_px = sample_tiling(self.card.tiling, max(grid.pixel_mm)).core_px
        sample = Sample.draw(self.plots, PixelGrid(grid.transform[:6], grid.size), cell_px, options)
        return self._seconds(self.card, sample) / self._seconds(self.card, self.sample)

    def _seconds(self, card: DetectorCard, sample: Sample | None) -> float:
        """The time that a detector takes on the tiles of its own size that this search needs."""
        grid = self.mosaic.grid
        zoom = self.card.gsd_mm / card.gsd_mm if self.card.gsd_mm and card.gsd_mm else 1
        areas, pixels = None, 0.0
        if self.plots:
            shapes = self.plots.shapes[~sample.sampled] if sample else self.plots.shapes
            areas = shapely.transform(self.mosaic.to_pixels(shapes), lambda xy: xy * zoom)
        if sample:
            pixels = len(sample.tiles) * (sample.cell_px * zoom + 2 * card.halo_px) ** 2
        width, height = (math.ceil(side * zoom) for side in grid.size)
        pixels += len(card.tiling.cover((width, height), areas)) * card.tile_px**2
        return max(1, pixels) / 1e6 * _rate_s(card)


def _rate_s(card: DetectorCard) -> float:
    return PRETRAINED_S if card.pretrained else SMALL_S
