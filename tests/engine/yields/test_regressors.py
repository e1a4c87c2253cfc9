import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LinearRegression
from xgboost import XGBRegressor

from qgis_panicle_plugin.yields import regressors

rng = np.random.default_rng(0)
KNOWN, NEW = rng.uniform((200, 90, 22), (400, 160, 30), (2, 60, 3))
T_HA = KNOWN.prod(1) / 1e5 * rng.uniform(0.7, 0.9, 60)


def test_least_squares_is_scikit_learns():
    expected = LinearRegression().fit(KNOWN, T_HA).predict(NEW)
    assert regressors.least_squares(KNOWN, T_HA).predict(NEW) == pytest.approx(expected)


def test_xgboosts_trees_are_stored_exactly_even_at_their_thresholds():
    both = np.vstack([KNOWN, NEW])
    expected = XGBRegressor(base_score=T_HA.mean()).fit(KNOWN, T_HA).predict(both)
    assert regressors.xgboost(KNOWN, T_HA).predict(both) == pytest.approx(expected, abs=1e-4)


def test_total_least_squares_minimises_perpendicular_distances():
    x, y = (KNOWN - KNOWN.mean(0)) / KNOWN.std(0), (T_HA - T_HA.mean()) / T_HA.std()
    best = minimize(lambda w: ((x @ w - y) ** 2).sum() / (1 + w @ w), np.ones(3)).x
    slopes = regressors.total_least_squares(KNOWN, T_HA).slopes
    assert slopes == pytest.approx(best * T_HA.std() / KNOWN.std(0), rel=1e-3)


def test_huber_shrugs_off_a_mistyped_yield():
    mistyped = np.where(np.arange(60) == 0, 24, T_HA)
    huber, plain = (
        np.abs(fit(KNOWN, mistyped).predict(NEW) - fit(KNOWN, T_HA).predict(NEW)).mean()
        for fit in (regressors.huber, regressors.least_squares)
    )
    assert huber < plain / 4
