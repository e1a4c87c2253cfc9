"""Reads hand counts and harvests as people record them, and gives them per m² and in t/ha."""

import numpy as np

from ..arrays import Floats
from ..errors import PanicleError
from ..ground import Ground
from ..layers.layer import Layer
from ..options.quantities import KG_PER_PLOT, MOISTURE_PCT, PLAUSIBLE, UNITS
from ..options.yields import GroundOptions, HarvestOptions
from ..plots.headed_units import require_harvest_unit
from ..plots.outlines import Plots
from ..plots.quantities import read_quantity
from ..progress import log
from .heading import LEAST_HEADED_PER_M2

COUNT_UNIT_ADVICE = (
    "If it was counted in a frame, give the frame's area with --frame-m2; if it is panicles per "
    "hill, give --hill-spacing-cm"
)
# One plot may pass this, but a trial whose hand counts mostly do is in some other unit.
MOST_USUAL_PER_M2 = 1000
T_HA_PER_KG_M2 = 10


def hand_counts(
    layer: Layer, column: str, options: GroundOptions, outline_m2: Floats | float = 1
) -> Floats:
    """Gives panicles per m², or NaN where none were counted.

    A count is of `outline_m2`, unless the options give a frame or a spacing.
    """
    counted_m2 = options.counted_m2 or outline_m2
    per_m2 = _per_area(layer, column, counted_m2, PLAUSIBLE["density"][1], COUNT_UNIT_ADVICE)
    require_no_placeholders(per_m2, column)
    counted = per_m2[~np.isnan(per_m2)]
    if counted.size and not LEAST_HEADED_PER_M2 <= np.median(counted) <= MOST_USUAL_PER_M2:
        raise PanicleError(
            f"{column} comes to about {np.median(counted):.0f} panicles per m², which is no crop "
            f"of rice. {COUNT_UNIT_ADVICE}."
        )
    return per_m2


def harvests(plots: Layer, column: str, options: HarvestOptions) -> Floats:
    """Gives t/ha at the standard moisture, or NaN where a plot was not weighed."""
    require_harvest_unit(column, options.harvest_unit)
    if options.harvest_unit == KG_PER_PLOT:
        most_kg_m2 = PLAUSIBLE["yield_t_ha"][1] / T_HA_PER_KG_M2
        advice = "It must be in kg, and --harvest-m2 the area that was cut"
        kg_m2 = _per_area(plots, column, _harvested_m2(plots, options), most_kg_m2, advice)
        t_ha = kg_m2 * T_HA_PER_KG_M2
    else:
        t_ha = read_quantity(plots, column, "yield_t_ha", UNITS[options.harvest_unit].per_t_ha)
    return t_ha * (100 - _moisture_pct(plots, t_ha > 0, options)) / (100 - MOISTURE_PCT)


def require_no_placeholders(measured: Floats, field: str) -> None:
    """Refuses 0, which shapefiles and spreadsheets often hold for a plot that was not measured."""
    if (zeros := np.flatnonzero(measured == 0)).size:
        raise PanicleError(
            f"{field} is 0 in {len(zeros)} plots, first in record {zeros[0] + 1}, which could mean "
            "no crop or not measured. Leave those empty."
        )


def outline_areas_m2(layer: Layer) -> Floats | None:
    """The true area of each polygon; None for a table, or for a layer without a CRS."""
    ground = Ground.of(layer.crs)
    if layer.shapes is None or ground is None:
        return None
    return ground.areas_m2(Plots.of(layer, ground).shapes)


def _per_area(
    layer: Layer, column: str, area_m2: Floats | float, most_per_m2: float, advice: str
) -> Floats:
    values = layer.numbers(column, most_per_m2 * np.max(area_m2))
    impossible = (values < 0) | (values > most_per_m2 * area_m2)
    if (rows := np.flatnonzero(impossible)).size:
        advice = "Leave unknown values empty" if values[rows[0]] < 0 else advice
        area = np.broadcast_to(area_m2, values.shape)[rows[0]]
        raise layer.bad_cell(rows[0], column, f"which {area:.4g} m² of rice cannot have. {advice}")
    return values / np.where(np.greater(area_m2, 0), area_m2, np.nan)


def _harvested_m2(plots: Layer, options: HarvestOptions) -> Floats | float:
    if options.harvest_m2:
        return options.harvest_m2
    areas_m2 = outline_areas_m2(plots)
    if areas_m2 is None:
        raise PanicleError(
            f"{plots.name} has no outlines of known size, so kg per plot cannot be turned into "
            "t/ha. Give the area that was cut with --harvest-m2."
        )
    log.info("Each harvest is of its plot's whole outline, about %.4g m².", np.median(areas_m2))
    return areas_m2


def _moisture_pct(plots: Layer, weighed: Floats, options: HarvestOptions) -> Floats | float:
    """Each harvest's moisture: its own, or else the one for all, or else the standard."""
    if options.moisture_field is None:
        return MOISTURE_PCT if options.moisture_pct is None else options.moisture_pct
    column = str(plots.column(options.moisture_field))
    percent, (driest, wettest) = plots.numbers(column, 100), PLAUSIBLE["moisture_pct"]
    if (rows := np.flatnonzero(weighed & ((percent < driest) | (percent > wettest)))).size:
        problem = f"outside {driest} to {wettest}. Give moisture in percent, such as 21.5"
        raise plots.bad_cell(rows[0], column, problem)
    if options.moisture_pct is not None:
        return np.where(np.isnan(percent), options.moisture_pct, percent)
    if (rows := np.flatnonzero(weighed & np.isnan(percent))).size:
        problem = "though the plot was weighed. Fill it in, or give --moisture-pct for such plots"
        raise plots.bad_cell(rows[0], column, problem)
    return percent
