"""Quadrats: small polygons whose panicles were counted both by hand and by the camera."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from pyproj import CRS

from ..arrays import Floats, Integers
from ..counting.cover import Cover
from ..counting.stored_points import StoredPoints
from ..counting.tally import Tally
from ..errors import PanicleError
from ..ground import Ground
from ..layers.layer import Layer
from ..layers.reading import read_layer
from ..options.yields import QUADRAT_FIELDS, GroundOptions
from ..plots.outlines import Plots
from ..progress import log
from ..results.panicles import Panicles
from ..results.record import SearchedGround
from .calibration import require_enough
from .measurements import hand_counts

# The camera's count stands for a quadrat if it looked at this much of it.
LEAST_SEARCHED = 0.9


@dataclass(frozen=True)
class Measured:
    """Measurements on the ground: the row of each one's plot, and both figures for that ground."""

    rows: Integers
    camera: Floats
    hand: Floats


@dataclass(frozen=True)
class Quadrats:
    """A layer of quadrats, with the hand's counts in `column`."""

    layer: Layer
    column: str
    options: GroundOptions

    @classmethod
    def read(cls, options: GroundOptions, encoding: str | None) -> Self:
        layer = read_layer(str(options.quadrats), "quadrats", encoding)
        if layer.shapes is None or (shapely.get_dimensions(layer.shapes) < 2).all():
            raise PanicleError(
                f"{layer.name} has no polygons. Draw each quadrat's outline, or put its count in "
                "a field of the plots and name that with --ground-field."
            )
        column = layer.column(options.quadrat_field, *QUADRAT_FIELDS)
        if column is None:
            raise PanicleError(
                f"{layer.name} has no field named {' or '.join(QUADRAT_FIELDS)}. Name the field "
                "of hand counts with --quadrat-field."
            )
        return cls(layer, column, options)

    def count_stored(self, panicles: Panicles, plots: Layer) -> Measured:
        """Counts the panicles of an earlier search in the quadrats."""
        searched = panicles.record and panicles.record.ground
        if not searched:
            raise PanicleError(
                f"{panicles.layer.name} has lost the record of the ground that was searched, "
                "which quadrats need. Use the GeoPackage that Panicle wrote."
            )
        ground = Ground(CRS(searched.crs) if searched.crs else None, searched.unit_m)
        if ground.crs is None and ground.unit_m is None:
            ground = Ground(panicles.layer.crs)
        counter = QuadratCounter(self, Plots.of(plots, ground))
        StoredPoints(panicles, counter.tally)
        return counter.measured(searched)


class QuadratCounter:
    """Places quadrats in their plots at once. Its `tally` then takes the panicles."""

    def __init__(self, quadrats: Quadrats, plots: Plots) -> None:
        self._name, outlines = quadrats.layer.name, Plots.of(quadrats.layer, plots.ground)
        self._areas_m2 = plots.ground.areas_m2(outlines.shapes)
        self._hand = hand_counts(quadrats.layer, quadrats.column, quadrats.options, self._areas_m2)
        counted = ~np.isnan(self._hand) & ~shapely.is_empty(outlines.shapes)
        centres = shapely.get_coordinates(shapely.centroid(outlines.shapes[counted]))
        self._rows = np.full(len(counted), -1)
        self._rows[counted] = plots.first_holding(centres)
        if astray := (counted & (self._rows < 0)).sum():
            log.warning("%d quadrats of %s lie in no plot, and are left out.", astray, self._name)
        require_enough(int((self._rows >= 0).sum()), f"quadrats of {self._name}")
        self.tally = Tally(outlines)

    def measured(self, searched: SearchedGround) -> Measured:
        """Both densities of each quadrat in which the camera looked."""
        counts, in_a_plot = self.tally.counts(Cover(searched)), self._rows >= 0
        seen = in_a_plot & (counts.coverage >= LEAST_SEARCHED)
        if unseen := (in_a_plot & ~seen).sum():
            log.warning(
                "%d quadrats of %s reach beyond the ground that was searched, and are left out.",
                unseen,
                self._name,
            )
        return Measured(self._rows[seen], counts.density[seen], self._hand[seen])
