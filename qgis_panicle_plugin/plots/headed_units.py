"""Refuses a field whose heading names another unit than the one that it would be read in."""

import re

from ..errors import PanicleError
from ..layers.layer import key
from ..options.quantities import KG_PER_PLOT

_KG = "(kgs?|公斤|千克)(per)?"
# Patterns for a heading without its punctuation. The first that fits gives the unit, or None for
# one that Panicle does not take.
_HARVEST_UNITS = {
    f"{_KG}(ha|hm2|公顷)": "kg_ha",
    f"{_KG}(mu|亩|667m2)": "kg_mu",
    f"{_KG}(plot|小区|$)": KG_PER_PLOT,
    r"lbs?(per)?(a$|ac)": "lb_ac",
    r"(t|mg|tons?|tonnes?|吨)(per)?(ha|hectare|hm2|公顷)1?($|at|\d)": "t_ha",
    rf"{_KG}(rai|ac|m2)|(q|dt|quintals?)(per)?ha|g(per)?m2|bu(per)?ac|斤": None,
}
_NOT_PER_M2 = r"ft2|sq(uare)?f(ee|oo)?t|per(hill|plant|plot|mu|ha)|[每/]?[穴丛]|亩"


def require_harvest_unit(heading: str, unit: str) -> None:
    # Grams are told by the brackets, since any word may end in g.
    in_grams = re.search(r"(?i)[(\[_ ]g(rams?)?([ /_]*(per)?[ _]*plot)?[)\]]?$", heading)
    named = [each for pattern, each in _HARVEST_UNITS.items() if re.search(pattern, key(heading))]
    # A quintal a hectare is abbreviated dt/ha, which also ends in t/ha.
    if in_grams or named == [None] or re.search(r"(?i)\bdt ?/ ?ha", heading):
        raise PanicleError(
            f"{heading} names a unit that Panicle does not take. Give t/ha, kg/ha, kg/mu, lb/ac or "
            "kg per plot, and head the field so."
        )
    # Our own heading is the one that is looked for by default, whatever the unit.
    if named and named[0] != unit and heading != "yield_t_ha":
        raise PanicleError(
            f"{heading} names another unit than --harvest-unit {unit}. Give --harvest-unit "
            f"{named[0]}, or else rename the field."
        )


def require_per_m2(heading: str) -> None:
    if re.search(_NOT_PER_M2, key(heading.replace("/", "per"))):
        raise PanicleError(f"{heading} is not per m², by its name. Give panicles per m².")
