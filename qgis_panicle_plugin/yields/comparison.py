"""Scores every regressor on plots that it has not seen."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GroupKFold, GroupShuffleSplit

from ..arrays import Floats, Integers
from ..progress import track
from .regressors import Fit

FOLDS, REPEATS = 5, 5
SPLIT, CROSS_VALIDATION, ALL = "6:4 split", "cross-validation", "all"


@dataclass(frozen=True)
class Score:
    """Errors are in t/ha. In cross-validation, each is the mean over the repeats."""

    model: str
    method: str
    nitrogen: str
    plots: int
    r2: float | None
    rmse: float
    mae: float
    mse: float
    rss: float


@dataclass(frozen=True)
class HeldOut:
    """Predictions as (repeat, plot), NaN for a plot that was trained on."""

    model: str
    method: str
    t_ha: Floats


def hold_out(
    fits: Mapping[str, Fit], inputs: Floats, t_ha: Floats, groups: Integers
) -> list[HeldOut]:
    """The plots of one group are never on both sides of a split."""
    count = len(set(groups))
    rounds = {
        SPLIT: [
            list(GroupShuffleSplit(1, test_size=0.4, random_state=0).split(t_ha, groups=groups))
        ],
        CROSS_VALIDATION: [
            list(
                GroupKFold(min(FOLDS, count), shuffle=True, random_state=seed).split(
                    t_ha, groups=groups
                )
            )
            # With a fold for each group, a repeat would be the same folds again.
            for seed in range(REPEATS if count > FOLDS else 1)
        ],
    }
    results = []
    for name, fit in track(fits.items(), len(fits), "Comparing", "model"):
        for method, repeats in rounds.items():
            predicted = np.full((len(repeats), len(t_ha)), np.nan)
            for row, folds in zip(predicted, repeats, strict=True):
                for known, new in folds:
                    row[new] = fit(inputs[known], t_ha[known]).predict(inputs[new])
            results.append(HeldOut(name, method, predicted))
    return results


def scores(result: HeldOut, t_ha: Floats, nitrogen: Floats) -> Iterator[Score]:
    """For all plots, then for each nitrogen level."""
    tested = ~np.isnan(result.t_ha[0])
    levels = [(level, nitrogen == level) for level in dict.fromkeys(nitrogen.tolist()) if level]
    for level, among in [(ALL, tested), *levels]:
        actual = t_ha[tested & among]
        if len(actual):
            errors = result.t_ha[:, tested & among] - actual
            mse = float((errors**2).mean())
            r2 = float(1 - mse / actual.var()) if np.ptp(actual) else None
            sizes = mse**0.5, float(np.abs(errors).mean()), mse, mse * len(actual)
            yield Score(result.model, result.method, level, len(actual), r2, *sizes)
