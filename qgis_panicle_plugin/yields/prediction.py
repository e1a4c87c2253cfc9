"""Gives each plot a yield, an interval, and the reasons for any doubt."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from .. import shipped
from ..arrays import Floats
from ..layers.layer import Layer
from ..layers.results import nullable
from ..options import UNITS, YieldOptions
from ..progress import log
from .model import FEATURES, load_yield_model
from .traits import find_traits

OUT_OF_RANGE = "outside the yield model's range"


def is_yield_note(note: str) -> bool:
    return note.startswith("no yield") or note.endswith(OUT_OF_RANGE)


@dataclass(frozen=True)
class Yields:
    columns: dict[str, pa.Array]
    notes: list[list[str]]


class YieldPredictor:
    """Checks the model and the traits at once, so that a mistake shows before a long detection."""

    def __init__(self, plots: Layer, options: YieldOptions) -> None:
        self._unit = UNITS[options.unit]
        self._model = load_yield_model(Path(options.yield_model or shipped.YIELD_MODEL))
        self._traits = find_traits(plots, options)
        log.info("Yield model: %s", self._model.name)

    def predict(self, density: Floats, earlier_notes: list[list[str]]) -> Yields:
        model, traits = self._model, self._traits
        components = np.column_stack([density, traits.grains, traits.tgw_g])
        t_ha = model.predict(components)
        low, high = np.array([model.ranges[name] for name in FEATURES]).T
        outside = ((components < low) | (components > high)) & ~np.isnan(t_ha)[:, None]
        notes = []
        for row, earlier in enumerate(earlier_notes):
            unknown = ["no yield: no density"] if np.isnan(density[row]) and not earlier else []
            names = " and ".join(n for n, far in zip(FEATURES, outside[row], strict=True) if far)
            doubt = [f"{names} {OUT_OF_RANGE}"] if names else []
            notes.append([*earlier, *unknown, *traits.notes[row], *doubt])
        columns = {
            "yield_t_ha": nullable(t_ha, 3),
            "yield_lo": nullable(t_ha * model.interval[0], 3),
            "yield_hi": nullable(t_ha * model.interval[1], 3),
        }
        columns.setdefault(self._unit.field, nullable(t_ha * self._unit.per_t_ha, 1))
        return Yields(columns, notes)
