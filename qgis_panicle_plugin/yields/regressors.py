"""The RFYOLO paper's five regressors and two baselines, each fitted to plain numbers."""

import json
from collections.abc import Callable

import numpy as np
from scipy.special import ndtri
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import HuberRegressor

from ..arrays import Floats
from .model import Regression, Tree, product_t_ha, with_product

# The rest comes from the product, which holds at new sites where a forest does not.
FOREST_SHARE = 0.85
# In standard deviations of the logarithm of density.
BLUR = 0.35

Fit = Callable[[Floats, Floats], Regression]


def grow_forest(inputs: Floats, t_ha: Floats) -> RandomForestRegressor:
    """Rising in density and in the product, so that more panicles never mean less yield."""
    rising = [1, *[0] * (inputs.shape[1] - 1), 1]
    forest = RandomForestRegressor(100, max_features=0.5, monotonic_cst=rising, random_state=0)
    return forest.fit(with_product(inputs), t_ha)


def random_forest(inputs: Floats, t_ha: Floats, blur: float = BLUR) -> Regression:
    """Each tree's splits on density are moved a little, by its own factor.

    Otherwise the trees all step at the gaps in the data, and two plots that differ by a few
    panicles can differ by a tonne.
    """
    grown = [estimator.tree_ for estimator in grow_forest(inputs, t_ha).estimators_]
    quantiles = ndtri((np.arange(len(grown)) + 0.5) / len(grown))
    factors = np.exp(quantiles * blur * np.log(inputs[inputs[:, 0] > 0, 0]).std())
    trees = []
    for tree, factor in zip(grown, factors, strict=True):
        moved = tree.threshold * np.where(np.isin(tree.feature, (0, inputs.shape[1])), factor, 1)
        leaves = tree.value[:, 0, 0].round(4)
        trees.append(_tree(tree.feature, moved, leaves, tree.children_left, tree.children_right))
    return Regression(
        [0] * inputs.shape[1],
        _least_product(inputs),
        trees=tuple(trees),
        tree_weight=FOREST_SHARE / len(trees),
        ratio=(1 - FOREST_SHARE) * product(inputs, t_ha).ratio,
    )


def xgboost(inputs: Floats, t_ha: Floats) -> Regression:
    from xgboost import XGBRegressor  # Slow to import, and on macOS it needs libomp.

    mean = float(t_ha.mean())
    booster = XGBRegressor(base_score=mean, n_jobs=1).fit(inputs, t_ha).get_booster()
    trees = []
    for tree in json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"][
        "trees"
    ]:
        values = np.array(tree["split_conditions"], np.float32)
        # XGBoost goes left below its threshold, where a `Tree` goes left at it too.
        below = np.nextafter(values, np.float32(-np.inf))
        children = np.array(tree["left_children"]), np.array(tree["right_children"])
        trees.append(_tree(np.array(tree["split_indices"]), below, values, *children))
    zeros = [0.0] * inputs.shape[1]
    return Regression(zeros, _least_product(inputs) / 2, mean, tuple(trees), tree_weight=1)


def _linear(solve: Callable[[Floats, Floats], tuple[Floats, float]]) -> Fit:
    """Solves on standard scores, less the directions in which the plots do not vary.

    In a trial of two varieties, grains and thousand-grain weight are one direction, not two.
    """

    def fit(inputs: Floats, t_ha: Floats) -> Regression:
        spread = np.where(np.ptp(inputs, axis=0) > 0, inputs.std(0), np.inf)
        scores, scale = (inputs - inputs.mean(0)) / spread, t_ha.std() or 1
        _, strengths, axes = np.linalg.svd(scores, full_matrices=False)
        axes = axes[strengths > 1e-8]
        weights, offset = np.zeros(0), 0.0
        if len(axes):
            weights, offset = solve(scores @ axes.T, (t_ha - t_ha.mean()) / scale)
        slopes = scale * (weights @ axes) / spread
        intercept = t_ha.mean() + scale * offset - slopes @ inputs.mean(0)
        return Regression(slopes.tolist(), _least_product(inputs) / 2, float(intercept))

    return fit


@_linear
def least_squares(scores: Floats, target: Floats) -> tuple[Floats, float]:
    return np.linalg.lstsq(scores, target)[0], 0


@_linear
def total_least_squares(scores: Floats, target: Floats) -> tuple[Floats, float]:
    joint = np.column_stack([scores, target])
    normal = np.linalg.eigh(joint.T @ joint)[1][:, 0]
    return -normal[:-1] / normal[-1], 0


@_linear
def huber(scores: Floats, target: Floats) -> tuple[Floats, float]:
    fitted = HuberRegressor(max_iter=1000).fit(scores, target)
    return fitted.coef_, fitted.intercept_


def mean(inputs: Floats, t_ha: Floats) -> Regression:
    return Regression([0] * inputs.shape[1], 1e-9, float(t_ha.mean()))


def product(inputs: Floats, t_ha: Floats) -> Regression:
    """Density x grains x grain weight, times the usual share of that which is harvested."""
    potential = product_t_ha(inputs)
    ratio = np.median(t_ha[potential > 0] / potential[potential > 0])
    return Regression([0] * inputs.shape[1], 1e-9, ratio=float(ratio))


FITS: dict[str, Fit] = {
    "random_forest": random_forest,
    "huber": huber,
    "least_squares": least_squares,
    "total_least_squares": total_least_squares,
    "xgboost": xgboost,
    "mean": mean,
    "product": product,
}


def _least_product(inputs: Floats) -> float:
    potential = product_t_ha(inputs)
    return float(potential[potential > 0].min())


def _tree(feature: Floats, threshold: Floats, value: Floats, left: Floats, right: Floats) -> Tree:
    leaf = left < 0
    values = np.where(leaf, value, threshold).tolist()
    return Tree(np.where(leaf, -1, feature).tolist(), values, left.tolist(), right.tolist())
