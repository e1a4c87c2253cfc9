"""Reads what was measured on plots, and refuses values that rice cannot have."""

import numpy as np

from ..arrays import Floats
from ..layers.layer import Layer
from ..options.quantities import PLAUSIBLE, UNITS
from .headed_units import require_per_m2


def read_quantity(plots: Layer, column: str | None, quantity: str, per: float = 1) -> Floats:
    """A field as that quantity, with NaN where it is missing.

    The field holds `per` of its own unit for each of the quantity's.
    """
    if column and quantity == "density":
        require_per_m2(column)
    low, high = np.multiply(PLAUSIBLE[quantity], per)
    values = plots.numbers(column, high)
    if column and (rows := np.flatnonzero((values < low) | (values > high))).size:
        cause = _likely_cause(quantity, values[rows[0]])
        problem = f"outside the {low:g} to {high:g} that rice can have. {cause}"
        raise plots.bad_cell(rows[0], column, problem)
    return values / per


def _likely_cause(quantity: str, value: float) -> str:
    if value <= 0:
        return "Leave unknown values empty"
    if quantity == "yield_t_ha":
        unit = "kg_mu" if value < 1500 else "kg_ha"
        return f"If it is in {UNITS[unit].label}, add --harvest-unit {unit}"
    causes = {
        "density": "It must be per m², not per plot, mu or hectare",
        "tgw_g": "It must be the weight of 1,000 grains, in grams",
        "grains": "It must be the number on one panicle",
    }
    return causes.get(quantity, "Check its unit")
