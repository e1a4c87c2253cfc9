"""Settles whether names that differ only in case or spacing are one name or several."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

import pandas as pd

from ..errors import PanicleError
from ..plots.names import name_key
from ..progress import log
from .layout import groups


def settled(plots: pd.DataFrame) -> pd.DataFrame:
    """The plots of one flight, with each name in one spelling.

    NIL-dep1 and NIL-DEP1 are two varieties if they share a block. They are one if they never do,
    and have no more plots between them than the other varieties have each.
    """
    plots = plots.copy()
    for name, within in ("site", []), ("rep", ["site"]), ("block", ["site", "rep"]):
        treatments = groups(plots, [*within, "variety", "nitrogen"])
        for spellings in _alike(plots[name], _place_key):
            if not _meet(plots[name], spellings, treatments):
                _merge(plots, name, spellings)

    block = "rep" if plots["rep"].nunique() > 1 else "block"
    is_blocked = plots[block].nunique() > 1
    for factor, other in ("variety", "nitrogen"), ("nitrogen", "variety"):
        counts = plots.loc[plots[factor] != "", factor].value_counts()
        doubtful = list(_alike(plots[factor]))
        usual = counts.drop([name for each in doubtful for name in each]).median()
        places = groups(plots, ["site", block, other])
        for spellings in doubtful:
            if is_blocked and _meet(plots[factor], spellings, places):
                continue
            if counts[spellings].sum() <= usual:
                _merge(plots, factor, spellings)
            elif is_blocked or not counts[spellings].min() >= usual > 1:
                raise PanicleError(
                    f"The names {' and '.join(map(repr, spellings))} differ only in case or "
                    f"spacing, and the design does not show whether they are one {factor}. If they "
                    "are, spell them alike. If not, add something to one of the names."
                )
    return plots


def _place_key(name: str) -> str:
    """Replicates 4, 04 and 4.0 are one, where lines with those names need not be."""
    return re.sub(r"(?<![\d.])0+(?=\d)|(?<=\d)[.,]0+$", "", name_key(name))


def _alike(names: "pd.Series[str]", key: Callable[[str], str] = name_key) -> Iterator[list[str]]:
    """Each set of spellings that may be one name, the commonest first."""
    spellings = defaultdict(list)
    for name in names.value_counts().index:
        spellings[key(name)].append(name)
    return (each for each in spellings.values() if len(each) > 1)


def _meet(names: "pd.Series[str]", spellings: list[str], places: "pd.Series[int]") -> bool:
    """Whether every two of the spellings stand together in some place."""
    own = names.isin(spellings)
    present = pd.crosstab(names[own], places[own]).to_numpy()
    return bool((present @ present.T).all())


def _merge(plots: pd.DataFrame, column: str, spellings: list[str]) -> None:
    log.info("Taking %s for one %s.", " and ".join(map(repr, spellings)), column)
    plots.loc[plots[column].isin(spellings), column] = spellings[0]
