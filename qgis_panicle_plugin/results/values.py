"""The numbers of a result, one for each plot, with NaN where a number is not known.

Each attribute is a field of the output. Fields that come and go together form a part, and a
result's `made_by` field names its parts. That tells our fields from the user's in any format.
"""

import datetime
from dataclasses import MISSING, dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ..arrays import Flags, Floats, Integers
from ..layers.layer import nullable
from .status import Notes

Dates = list[datetime.date | None]


def _dates(part: str) -> Any:
    return field(default=None, metadata={"part": part, "type": pa.date32()})


def _number(part: str, decimals: int, optional: bool = True) -> Any:
    return field(
        default=None if optional else MISSING, metadata={"part": part, "decimals": decimals}
    )


@dataclass(frozen=True, kw_only=True)
class Values:
    notes: Notes

    @classmethod
    def parts(cls) -> dict[str, str]:
        """Each field's part."""
        return {each.name: each.metadata["part"] for each in fields(cls) if each.metadata}

    @classmethod
    def numeric(cls) -> dict[str, bool]:
        """The fields that hold numbers, and whether every result has them."""
        return {f.name: f.default is MISSING for f in fields(cls) if "decimals" in f.metadata}

    def rows(self, chosen: Flags | Integers) -> Self:
        """The values of some plots."""
        rows, kept = np.arange(len(self.notes))[chosen], dict[str, Any]()
        for name, values in vars(self).items():
            if values is not None:
                kept[name] = [values[r] for r in rows] if isinstance(values, list) else values[rows]
        return replace(self, **kept)

    def as_stored(self) -> Self:
        """The values with the decimals that a file keeps of them."""
        rounded = {
            each.name: values.round(each.metadata["decimals"])
            for each in fields(self)
            if "decimals" in each.metadata and (values := getattr(self, each.name)) is not None
        }
        return replace(self, **rounded)

    def columns(self) -> dict[str, pa.Array]:
        """The fields that this result has, as they are stored."""
        columns = {}
        for each in fields(self):
            values = getattr(self, each.name)
            if "decimals" in each.metadata and values is not None:
                columns[each.name] = nullable(values, each.metadata["decimals"])
            elif each.metadata and values is not None:
                columns[each.name] = pa.array(values, each.metadata["type"])
        return columns


@dataclass(frozen=True, kw_only=True)
class Counts(Values):
    panicles: Floats = _number("count", 0, optional=False)
    area_m2: Floats = _number("count", 4, optional=False)
    coverage: Floats = _number("count", 4, optional=False)
    density: Floats = _number("count", 3, optional=False)
    dens_lo: Floats | None = _number("interval", 3)
    dens_hi: Floats | None = _number("interval", 3)
    dens_raw: Floats | None = _number("check", 3)
    size_cm: Floats | None = _number("size", 2)
    detail_mm: Floats | None = _number("quality", 2)
    doubling: Floats | None = _number("quality", 2)
    density_se: Floats | None = _number("photos", 3)
    photos: Floats | None = _number("photos", 0)
    flown: Dates | None = _dates("date")

    @property
    def counted_m2(self) -> Floats:
        """The ground that each density stands for; 0 where there is none."""
        return np.where(np.isnan(self.density), 0, self.area_m2 * self.coverage)

    def withheld(self, plots: Flags) -> Self:
        """These counts, with NULL for all that was counted in some plots."""
        counted = {
            name: np.where(plots, np.nan, values)
            for name in ("panicles", "density", "dens_lo", "dens_hi", "dens_raw", "size_cm")
            if (values := getattr(self, name)) is not None
        }
        return replace(self, **counted)  # type: ignore[arg-type]


@dataclass(frozen=True, kw_only=True)
class Yields(Values):
    dens_cal: Floats | None = _number("ground", 3)
    yield_t_ha: Floats = _number("yield", 3, optional=False)
    yield_lo: Floats = _number("yield", 3, optional=False)
    yield_hi: Floats = _number("yield", 3, optional=False)
    cmp_lo: Floats | None = _number("compare", 3)
    cmp_hi: Floats | None = _number("compare", 3)
    yld_kg_ha: Floats | None = _number("kg_ha", 1)
    yld_kg_mu: Floats | None = _number("kg_mu", 1)
    yld_lb_ac: Floats | None = _number("lb_ac", 1)
    calibrated: list[str] = field(metadata={"part": "yield", "type": pa.string()})


@dataclass(frozen=True, kw_only=True)
class Headings(Values):
    """Of a season: the day of 50% heading with its 95% interval, and the days from 10% to 90%."""

    heading: Dates = _dates("heading")
    head_lo: Dates = _dates("heading")
    head_hi: Dates = _dates("heading")
    head_doy: Floats = _number("heading", 1, optional=False)
    head_days: Floats = _number("heading", 1, optional=False)
    flights: Floats = _number("heading", 0, optional=False)


@dataclass(frozen=True, kw_only=True)
class FlightFits(Values):
    """Of a plot on one `date` of a season, `until` the next.

    `fitted` is the density on its curve, and `used` is 1 if this count went into that curve.
    """

    date: Dates = _dates("flight")
    until: Dates = _dates("flight")
    fitted: Floats = _number("flight", 1, optional=False)
    used: Floats = _number("flight", 0, optional=False)


@dataclass(frozen=True, kw_only=True)
class Totals(Values):
    """Of a whole field: the 95% interval of its panicles, and its grain with a 90% interval."""

    pan_lo: Floats = _number("total", 0, optional=False)
    pan_hi: Floats = _number("total", 0, optional=False)
    tonnes: Floats = _number("total", 4, optional=False)
    tonnes_lo: Floats = _number("total", 4, optional=False)
    tonnes_hi: Floats = _number("total", 4, optional=False)


def present[SomeValues: Values](values: SomeValues | None) -> SomeValues:
    """A stage of a result that has just been through that stage."""
    if values is None:
        raise TypeError("the result has not been through this stage")
    return values


# The part of each field that Panicle writes.
PART_OF = {name: part for each in Values.__subclasses__() for name, part in each.parts().items()}
