"""The densities that yields are predicted from, or that a model learns from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Flags, Floats
from ..errors import PanicleError
from ..layers.layer import key
from ..options.yields import DensityOptions
from ..plots.quantities import read_quantity
from ..progress import log
from ..results.result import Result


@dataclass(frozen=True)
class Densities:
    """Panicles per m², between `low` and `high` where they are uncertain.

    They are `ours` if Panicle counted them. `columns` says where they are and who counted.
    """

    per_m2: Floats
    low: Floats
    high: Floats
    size_cm: Floats
    ours: bool
    columns: DensityOptions

    @property
    def by_camera(self) -> bool:
        return self.columns.counted_by == "camera"

    def without(self, plots: Flags) -> Self:
        return replace(self, per_m2=np.where(plots, np.nan, self.per_m2))


def is_usual_field(options: DensityOptions) -> bool:
    return key(options.density_field or "density") == "density"


def densities_of(result: Result, options: DensityOptions, to_calibrate: bool = False) -> Densities:
    """Gives Panicle's own counts, unless the options name another field or there are none.

    Densities that ground counts are `to_calibrate` are a camera's, unless the options say not.
    """
    plots, counts = result.plots, result.counts
    if not plots.table.num_rows:
        raise PanicleError(f"{plots.name} has no rows. Give a layer or table of plots.")
    usual = is_usual_field(options)
    unknown = np.full(plots.table.num_rows, np.nan)
    if counts and usual:
        # So that a yield is the same to its last digit when the result is read back.
        counts = counts.as_stored()
        per_m2, low, high, size_cm = counts.density, counts.dens_lo, counts.dens_hi, counts.size_cm
    else:
        per_m2 = read_quantity(plots, plots.column(options.density_field or "density"), "density")
        # An interval is of the field `density`, and of no other.
        ends = (plots.column(None, end) if usual else None for end in ("dens_lo", "dens_hi"))
        (low, high), size_cm = (read_quantity(plots, end, "density") for end in ends), None
    low, high = (per_m2 if e is None else np.where(np.isnan(e), per_m2, e) for e in (low, high))
    counted_by = options.counted_by
    if counted_by == "auto":
        counted_by = "camera" if to_calibrate or (usual and result.by_camera) else "ground"
    if counted_by == "camera" and (size_cm is None or np.isnan(size_cm).all()):
        log.warning("Without panicle sizes, plots that are still heading cannot be told.")
    size_cm = unknown if size_cm is None else size_cm
    columns = replace(options, counted_by=counted_by)
    return Densities(per_m2, low, high, size_cm, bool(counts and usual), columns)
