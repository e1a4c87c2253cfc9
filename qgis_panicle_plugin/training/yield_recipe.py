"""Rebuilds the shipped yield model: python -m qgis_panicle_plugin.training.yield_recipe CSV OUT"""

import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.model_selection import LeaveOneGroupOut, ShuffleSplit
from sklearn.tree import DecisionTreeRegressor

from ..arrays import Floats
from ..layers.reading import read_table
from ..yields.model import FEATURES, FORMAT_VERSION, Tree, YieldModel, product_t_ha, with_product

FOREST_SHARE = 0.8
TRAINING_DATA = (
    "Means from doi:10.13930/j.cnki.cjea.170334, doi:10.13930/j.cnki.cjea.160836 and ChinaXiv "
    "201711.01727 (CC BY 4.0 by the mirror's word; model-transcribed)",
    "Variety approvals of China's Ministry of Agriculture (no licence stated; model-transcribed)",
    "A tillage and priming trial by D. Dhakal and M. Chaudhary (no licence stated)",
    "Trials by J. Rodriguez-Espinoza et al., CIAT (MIT, and no licence stated)",
)


def fit_forest(components: Floats, t_ha: Floats) -> RandomForestRegressor:
    """Rising in density and in the product, so that more panicles never mean less yield."""
    forest = RandomForestRegressor(100, max_features=2, monotonic_cst=[1, 0, 0, 1], random_state=0)
    return forest.fit(with_product(components), t_ha)


def fit(components: Floats, t_ha: Floats) -> YieldModel:
    """A model that has no scores or interval yet."""
    product = product_t_ha(components)
    limits = zip(components.min(0).tolist(), components.max(0).tolist(), strict=True)
    return YieldModel(
        format_version=FORMAT_VERSION,
        name="Panicle rice yield forest",
        features=FEATURES,
        ranges=dict(zip(FEATURES, limits, strict=True)),
        training_data=TRAINING_DATA,
        scores={},
        ratio=float(np.median(t_ha / product)),
        forest_share=FOREST_SHARE,
        least_product=float(product.min()),
        interval=(1, 1),
        trees=[_plain(tree) for tree in fit_forest(components, t_ha).estimators_],
    )


def _plain(estimator: DecisionTreeRegressor) -> Tree:
    tree = estimator.tree_
    leaf = tree.children_left < 0
    return Tree(
        np.where(leaf, -1, tree.feature).tolist(),
        np.where(leaf, tree.value[:, 0, 0].round(4), tree.threshold).tolist(),
        tree.children_left.tolist(),
        tree.children_right.tolist(),
    )


def _at_new_sites(components: Floats, t_ha: Floats, sites: Floats) -> Floats:
    predicted = np.empty_like(t_ha)
    for known, new in LeaveOneGroupOut().split(components, groups=sites):
        predicted[new] = fit(components[known], t_ha[known]).predict(components[new])
    return predicted


def _interval(components: Floats, t_ha: Floats, sites: Floats) -> tuple[float, float]:
    """From the errors at sites that the forest had not seen."""
    low, high = np.quantile(t_ha / _at_new_sites(components, t_ha, sites), (0.04, 0.96))
    return round(float(low), 3), round(float(high), 3)


def build(components: Floats, t_ha: Floats, sites: Floats) -> YieldModel:
    splits = ShuffleSplit(10, test_size=0.4, random_state=0).split(components)
    r2 = [r2_score(t_ha[b], fit(components[a], t_ha[a]).predict(components[b])) for a, b in splits]
    predicted = _at_new_sites(components, t_ha, sites)
    covered = np.empty(len(t_ha), bool)
    for known, new in LeaveOneGroupOut().split(components, groups=sites):
        low, high = _interval(components[known], t_ha[known], sites[known])
        covered[new] = (low * predicted[new] <= t_ha[new]) & (t_ha[new] <= high * predicted[new])
    scores = {
        "rows": len(t_ha),
        "sites": len(set(sites)),
        "r2_random_6_4": np.mean(r2),
        "rmse_t_ha_new_site": root_mean_squared_error(t_ha, predicted),
        "interval_coverage_new_site": covered.mean(),
    }
    return replace(
        fit(components, t_ha),
        scores={name: round(float(value), 3) for name, value in scores.items()},
        interval=_interval(components, t_ha, sites),
    )


def main(source: str, target: str) -> None:
    table = read_table(source, "density")
    components = np.column_stack([table.numbers(name, name) for name in FEATURES])
    complete = ~np.isnan(components).any(1)
    t_ha, sites = np.array(table.texts("yield_t_ha"), float), np.array(table.texts("site"))
    model = build(components[complete], t_ha[complete], sites[complete])
    Path(target).write_bytes(msgspec.json.encode(model) + b"\n")
    print(model.scores, model.interval)


if __name__ == "__main__":
    main(*sys.argv[1:])
