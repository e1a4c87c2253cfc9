"""Finds the fields of a user's plots that describe the trial, and reads them into a plain frame."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import shapely

from ..arrays import Flags, Floats
from ..errors import PanicleError
from ..layers.layer import Layer, key
from ..options import trials as usual
from ..options.trials import ReportOptions
from ..plots.field_book import AXIS_OF_HEADING, NAME_HEADINGS
from ..plots.names import match_names, name_key, plot_names
from ..progress import log
from .parts import natural_order

# A unit as it may end a heading, once punctuation is gone, and how to write it.
RATE_UNITS = {
    "kgn?(per)?(ha1?|hm2)": "kg N/ha",
    "(kgn?|公斤)(per)?(mu|亩|667m2)": "kg N/mu",
    "lbs?n?(per)?(a|ac|acre)": "lb N/ac",
    "gn?(per)?m2": "g N/m²",
    "": "",
}
_MARKS_OF_A_CHECK = {"true", "yes", "y", "x", "c", "ck", "check", "control", "是", "对照"}


@dataclass(frozen=True)
class Fields:
    """`names` has the field for each of a trial's labels that the plots have.

    `main_factor` is the factor that the user put on main plots. `rate_unit` is that of the nitrogen
    field: empty if its name gives none, and None if it is a field of something else.
    """

    names: dict[str, str]
    main_factor: str | None
    rate_unit: str | None

    @classmethod
    def of(cls, layer: Layer, options: ReportOptions) -> Self:
        """Refuses an option that names a field, or a check, that the plots lack."""
        found: dict[str, str | None] = {
            "variety": layer.column(options.variety_field, *usual.VARIETY_FIELDS),
            "nitrogen": layer.column(options.nitrogen_field) or _nitrogen_field(layer),
        }
        main_factor = _factor_named(options.main_plot, found)
        chosen = {
            "site": (options.site_field, usual.SITE_FIELDS),
            "year": (None, usual.YEAR_FIELDS),
            "season": (None, usual.SEASON_FIELDS),
            "rep": (options.rep_field, usual.REP_FIELDS),
            "block": (options.block_field, usual.BLOCK_FIELDS),
            "main_plot": (None if main_factor else options.main_plot, usual.MAIN_PLOT_FIELDS),
            "check": (None, usual.CHECK_FIELDS),
        }
        # A field has one meaning, and the user's word for it comes first.
        found |= {role: layer.column(field) for role, (field, _) in chosen.items()}
        for role, (_, names) in chosen.items():
            free = (f for f in _present(layer, names) if f not in found.values())
            if role in ("site", "year", "season"):
                free = (f for f in free if _groups_plots(layer, f))
            found[role] = found[role] or next(free, None)
        fields = {role: field for role, field in found.items() if field}
        if not fields.keys() & {"rep", "block"} and (unnamed := _replicate_field(layer, fields)):
            log.info("%s holds each treatment once, and is taken for the replicate.", unnamed)
            fields["rep"] = unnamed
        _named_checks(layer, fields.get("variety"), options.checks)
        return cls(fields, main_factor, _rate_unit(fields.get("nitrogen", "")))


def read_plots(
    layer: Layer, fields: Fields, options: ReportOptions, plot_field: str | None
) -> pd.DataFrame:
    """A row for each plot, with the columns that `analysis` and `parts` take, and its name."""
    rows = layer.table.num_rows
    roles = "variety", "nitrogen", "site", "year", "season", "rep", "block", "main_plot", "check"
    plots = pd.DataFrame(
        {r: layer.labels(fields.names[r]) if r in fields.names else [""] * rows for r in roles},
        dtype=str,
    )
    for role in fields.names.keys() - {"check"}:
        _require_filled_down(layer, fields.names[role])
    plots["location"] = plots["site"]
    for time in ("year", "season"):
        plots["site"] = (plots["site"] + " " + plots.pop(time)).str.strip()

    # Levels such as N0 and N1 are names; only numbers are rates that a curve can pass through.
    plots["rate"] = np.nan
    if (nitrogen := fields.names.get("nitrogen")) and layer.is_numeric(nitrogen):
        plots["rate"] = layer.numbers(nitrogen)
        plots["nitrogen"] = ["" if np.isnan(rate) else f"{rate:g}" for rate in plots["rate"]]

    named = _named_checks(layer, fields.names.get("variety"), options.checks)
    plots["check"] = plots["variety"].isin(named) if named else _marked(plots["check"])

    places = [_positions(layer.labels(field)) for field in _place_fields(layer)]
    plots["row"], plots["column"] = places or (np.nan, np.nan)

    label = layer.column(plot_field, *NAME_HEADINGS)
    plots["label"] = layer.labels(label) if label else ""
    plots["plot"] = plots["label"] if label else list(map(str, plot_names(layer, None).to_pylist()))
    plots["outline"] = ""
    if layer.shapes is not None:
        drawn = shapely.area(layer.shapes) > 0
        plots.loc[drawn, "outline"] = shapely.to_wkb(layer.shapes[drawn], hex=True)
    return plots


def flight_fields(layer: Layer, chosen: str | None) -> list[str]:
    """The fields that may tell flights apart, the likeliest first."""
    field = layer.column(chosen)
    return [field] if field else _present(layer, usual.FLIGHT_FIELDS)


def _require_filled_down(layer: Layer, field: str) -> None:
    """Refuses a table in which each name heads an equal group of rows that leave it out."""
    labels = layer.labels(field)
    names = list(filter(None, labels))
    if layer.shapes is not None or not 1 < len(set(names)) == len(names) <= len(labels) / 2:
        return
    if labels[:: len(labels) // len(names)] == names:
        raise PanicleError(
            f"{layer.name} gives {field} only in the first row of each group. Fill it in for every "
            "plot."
        )


def _present(layer: Layer, names: Sequence[str]) -> list[str]:
    return list(filter(None, (layer.column(None, name) for name in names)))


def _place_fields(layer: Layer) -> list[str]:
    """The two fields that place plots, such as row and range, or none."""
    by_axis = {AXIS_OF_HEADING.get(key(name)): name for name in reversed(layer.table.column_names)}
    fields = [by_axis[a] for a in ("row", "column", "range", "pass", "bed") if a in by_axis]
    return fields[:2] if len(fields) > 1 else []


def _groups_plots(layer: Layer, field: str) -> bool:
    """Whether a field has several plots to a value, unlike a `location` such as R2C5."""
    return 1 < len(set(layer.labels(field))) <= layer.table.num_rows / 2


def _replicate_field(layer: Layer, fields: dict[str, str]) -> str | None:
    """A field under any other name whose groups each hold nearly every treatment, once."""
    roles = [role for role in ("variety", "nitrogen", "site", "year", "season") if role in fields]
    treatments = list(zip(*(layer.labels(fields[role]) for role in roles), strict=True))
    taken = {*fields.values(), *_place_fields(layer), *_present(layer, usual.FLIGHT_FIELDS)}
    rows, kinds = len(treatments), len(set(treatments))
    for field in layer.table.column_names if 1 < kinds < rows else ():
        labels = layer.labels(field)
        is_complete = rows >= 0.8 * kinds * len(set(labels))
        if (
            field not in taken
            and is_complete
            and len(set(zip(labels, treatments, strict=True))) == rows
        ):
            return field
    return None


def _nitrogen_field(layer: Layer) -> str | None:
    """The first field whose name says nitrogen. A bare `n` comes last, since it may be a count."""
    fields = [name for name in layer.table.column_names if _rate_unit(name) is not None]
    return min(fields, key=lambda name: key(name) == "n", default=None)


def _rate_unit(field: str) -> str | None:
    """The unit in a heading such as "N rate (kg/ha)", or None if it is not a nitrogen field."""
    stems = "|".join(map(key, usual.NITROGEN_FIELDS))
    matches = (u for end, u in RATE_UNITS.items() if re.fullmatch(f"({stems}){end}", key(field)))
    return next(matches, None)


def _factor_named(word: str | None, fields: dict[str, str | None]) -> str | None:
    """The factor that a word names, by our name for it or by its field's."""
    named = (f for f, field in fields.items() if word and key(word) in (f, key(field or f)))
    return next(named, None)


def _named_checks(layer: Layer, variety_field: str | None, checks: str | None) -> list[str]:
    wanted = [name.strip() for name in (checks or "").split(",") if name.strip()]
    known = set(layer.labels(variety_field)) if variety_field and wanted else set()
    matches = match_names(wanted, known)
    if missing := [name for name in wanted if name not in matches]:
        raise PanicleError(
            f"--checks names {missing[0]!r}, which is not a variety in {layer.name}. Give names "
            "as they are written there, between commas."
        )
    return list(matches.values())


def _marked(marks: "pd.Series[str]") -> Flags:
    """The plots marked as checks, by a word or a number above zero. Most plots cannot be."""
    marked = marks.map(name_key).isin(_MARKS_OF_A_CHECK) | (pd.to_numeric(marks, "coerce") > 0)
    return marked.to_numpy() & (marked.mean() < 0.9)


def _positions(labels: list[str]) -> Floats:
    """Rows or columns in their order from 1, whether they are written 2, R2 or B."""
    # Z comes before AA.
    order = sorted(set(labels) - {""}, key=lambda t: (t.isalpha() * len(t), natural_order(t)))
    position = {label: number for number, label in enumerate(order, 1)}
    return np.array([position.get(label, np.nan) for label in labels], float)
