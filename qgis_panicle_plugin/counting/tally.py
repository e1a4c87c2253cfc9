"""Adds up each plot's panicles, and gives its density over the ground that was searched."""

from dataclasses import replace

import numpy as np
import shapely

from ..arrays import Floats, Integers
from ..layers.layer import Layer
from ..plots.outlines import Plots
from ..results.panicles import sizes_cm
from ..results.status import CountStatus, Note
from ..results.values import Counts
from .cover import Cover
from .sampling import Sample

# A sliver smaller than this holds a few dozen panicles, too few to stand for a plot.
LEAST_IMAGED_M2 = 0.1
# The shares of a plot that count as all of it, and as none of it.
WHOLE, NONE = 0.99, 5e-5
# Density is over the strip whose panicles each edge of the imagery adds, too. Its width differs by
# up to half between pictures, so a density that gains a fifth from it could be a tenth off. The
# ragged edges of holes are less sure still.
MOST_GAINED, MOST_GAINED_WITH_HOLES = 0.2, 0.1
# An edge as near as this to a plot, as in a mosaic clipped to its plots, adds to the plot's count.
EDGE_REACH_M = 0.015
# A smaller share is left in: decoding a JPEG differently can change a count by as much.
LEAST_GAINED = 0.02


class Sizes:
    """The mean size of each plot's panicles: the side of a square as large as the box."""

    def __init__(self, plots: int) -> None:
        self._sums, self._counts = np.zeros((2, plots))

    def add(self, plot: Integers, sides_cm: Floats) -> None:
        """Takes each panicle's plot, and its width and height, which may be NaN."""
        size_cm = np.sqrt(np.abs(sides_cm.prod(1)))
        known = np.isfinite(size_cm)
        np.add.at(self._sums, plot[known], size_cm[known])
        np.add.at(self._counts, plot[known], 1)

    @property
    def mean_cm(self) -> Floats:
        return self._sums / np.where(self._counts > 0, self._counts, np.nan)


class Tally:
    """Takes panicles in any number of batches."""

    def __init__(self, plots: Plots, sample: Sample | None = None) -> None:
        self.plots, self._sample, self._sizes = plots, sample, Sizes(len(plots.shapes))
        self.panicles = np.zeros(len(plots.shapes))

    def add(self, points: Layer) -> None:
        """Counts points that are in the plots' coordinates."""
        xy, row = shapely.get_coordinates(points.shapes, return_index=True)
        finite = np.isfinite(xy).all(1)
        xy, row = xy[finite], row[finite]
        point, plot = self.plots.locate(xy)
        np.add.at(self.panicles, plot, 1)
        self._sizes.add(plot, sizes_cm(points)[row[point]])
        if self._sample:
            self._sample.add(plot, xy[point])

    def counts(self, cover: Cover) -> Counts:
        """The counts over the ground that was imaged and searched."""
        counts = self._estimated(cover)
        gained = self._gained_from_edges(counts, cover)
        too_much = gained > np.where(counts.coverage < WHOLE, MOST_GAINED_WITH_HOLES, MOST_GAINED)
        for row in np.flatnonzero(too_much):
            counts.notes[row] = [Note(CountStatus.TOO_MANY_HOLES)]
        gained[gained < LEAST_GAINED] = 0
        densities = {
            name: values / (1 + gained)
            for name in ("density", "dens_lo", "dens_hi")
            if (values := getattr(counts, name)) is not None
        }
        return replace(counts, **densities).withheld(too_much)

    def _gained_from_edges(self, counts: Counts, cover: Cover) -> Floats:
        """The share by which the panicles that the imagery's edges cut raise each plot's count."""
        gained, rows = np.zeros(len(counts.notes)), np.flatnonzero(counts.panicles > 0)
        shapes = self.plots.shapes[rows]
        metres = np.sqrt(counts.area_m2[rows] / shapely.area(shapes))
        added = (
            cover.edge_lengths(shapes, EDGE_REACH_M / metres) * cover.edge_strip_mm / 1000 / metres
        )
        cut = added > 0
        gained[rows[cut]] = added[cut] / cover.imaged(shapes[cut])
        return gained

    def _estimated(self, cover: Cover) -> Counts:
        """The counts of whole plots, and the estimates of sampled ones."""
        shapes, sample = self.plots.shapes, self._sample
        panicles, imaged, asked = self.panicles.copy(), cover.imaged(shapes), cover.asked(shapes)
        if sample is None:
            return self._counts(panicles, imaged, asked)
        margin, notes = np.zeros(len(shapes)), {}
        for row in np.flatnonzero(sample.sampled).tolist():
            asked[row] = shapes[row].area
            if estimate := sample.estimate(row, cover):
                panicles[row], imaged[row], margin[row], share = estimate
                notes[row] = Note(CountStatus.SAMPLED, f"{share:.0%}")
            else:
                imaged[row], notes[row] = 0, Note(CountStatus.NOT_THE_SAMPLED_PLOT)
        counts = self._counts(panicles, imaged, asked)
        for row, note in notes.items():
            earlier = counts.notes[row] if note.status is CountStatus.SAMPLED else []
            counts.notes[row] = [*earlier, note]
        low, high = counts.density * (1 - margin).clip(0), counts.density * (1 + margin)
        return replace(counts, dens_lo=low, dens_hi=high)

    def counts_without_imagery(self, hull: shapely.Geometry) -> Counts:
        """The counts of points of unknown origin: an empty plot is a true zero only amid them."""
        shapes = self.plots.shapes
        area_m2 = self.plots.ground.areas_m2(shapes)
        amid = (self.panicles > 0) | shapely.intersects(shapes, hull)
        panicles = np.where(amid, self.panicles, np.nan)
        statuses = (CountStatus.IMAGERY_UNKNOWN if a else CountStatus.NO_POINTS_NEAR for a in amid)
        return Counts(
            panicles=panicles,
            area_m2=area_m2,
            coverage=np.full(len(shapes), np.nan),
            density=panicles / area_m2,
            size_cm=self._sizes.mean_cm,
            notes=[[Note(status)] for status in statuses],
        )

    def _counts(self, panicles: Floats, imaged: Floats, asked: Floats) -> Counts:
        """Takes each plot's areas of imagery and of search, in the units of the map."""
        planar = shapely.area(self.plots.shapes)
        coverage = np.minimum(1, imaged / np.where(planar > 0, planar, np.nan))
        area_m2 = self.plots.ground.areas_m2(self.plots.shapes)
        counted = coverage * area_m2 >= np.minimum(LEAST_IMAGED_M2, area_m2 / 2)
        unasked = asked < WHOLE * planar
        rules = {
            CountStatus.NO_AREA: planar == 0,
            CountStatus.NOT_SEARCHED: ~counted & unasked,
            CountStatus.NO_IMAGERY: coverage < NONE,
            CountStatus.TOO_LITTLE_IMAGERY: ~counted,
            CountStatus.PARTLY_SEARCHED: unasked,
            CountStatus.PARTLY_IMAGED: coverage < WHOLE,
        }
        first_rule = np.select(list(rules.values()), range(len(rules)), len(rules))
        notes = [*([Note(status)] for status in rules), []]
        counts = Counts(
            panicles=panicles,
            area_m2=area_m2,
            coverage=coverage,
            density=panicles / np.where(counted, coverage * area_m2, np.nan),
            size_cm=self._sizes.mean_cm,
            notes=[list(notes[rule]) for rule in first_rule],
        )
        return counts.withheld(~counted)
