"""The names of plots and of their treatments, which are the user's own."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

import pyarrow as pa

from ..layers.layer import Layer
from ..options.counting import PLOT_FIELDS
from ..progress import log


def plot_names(layer: Layer, chosen: str | None) -> pa.Array:
    """The chosen field, a usual one that tells all plots apart, or else the row numbers."""
    table = layer.table
    for usual in (*PLOT_FIELDS, "id", "name", "fid"):
        column = layer.column(chosen, usual)
        if column and (chosen or len(table[column].unique().drop_null()) == table.num_rows):
            log.info("Plots are named by the field %s.", column)
            return table[column].combine_chunks()
    log.info("Plots are named by their row numbers.")
    return pa.array(range(1, table.num_rows + 1))


def spaceless(name: str) -> str:
    """A name without the spaces and hyphens that people put between its words, or leave out.

    Signs and marks stay: -N is not N, and line 1-23 is not line 12-3.
    """
    text = re.sub(
        "[\N{HYPHEN}-\N{EM DASH}\N{MINUS SIGN}]", "-", unicodedata.normalize("NFKC", name).strip()
    )
    text = re.sub(r"(?<=\d)[\s_-]+(?=\d)", "\0", text)
    # A hyphen beside a space is a sign, as in "IR64 -N".
    text = re.sub(r"(?<=\w)[_-](?=\w)", "", text)
    return "".join(text.split()).replace("\0", "-")


def name_key(name: str) -> str:
    """What the spellings of one name have in common. Two different names may have it too."""
    return spaceless(name).casefold()


def match_names(names: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """The known name that each of `names` stands for, where that is beyond doubt.

    Lianyu-124 finds LIANYU124. But where NIL-dep1 and NIL-DEP1 are both in use, case is what
    tells them apart, so neither stands for the other.
    """
    wanted = set(names) - {""}
    in_use: dict[str, set[str]] = defaultdict(set)
    listed: dict[str, list[str]] = defaultdict(list)
    for name in wanted:
        in_use[name_key(name)].add(spaceless(name))
    for name in known:
        listed[name_key(name)].append(name)
    matches = {}
    for name in wanted:
        alike = listed[name_key(name)]
        same_case = [each for each in alike if spaceless(each) == spaceless(name)]
        any_case = alike if len(in_use[name_key(name)]) == 1 else []
        fitting = [name] if name in alike else same_case or any_case
        if len(fitting) == 1:
            matches[name] = fitting[0]
    return matches
