import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgis_panicle_plugin import shipped
from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.yields import regressors
from qgis_panicle_plugin.yields.model import load_yield_model, with_product

ENDLESS = {"feature": [0], "value": [1], "left": [0], "right": [0]}
MODEL = load_yield_model(shipped.YIELD_MODEL)


@given(st.floats(15, 600), st.floats(8, 70))
def test_yield_starts_at_zero_and_never_falls_as_density_rises(grains, tgw_g):
    density = np.linspace(0, 900, 200)
    t_ha = MODEL.regression.predict(np.column_stack([density, [grains] * 200, [tgw_g] * 200]))
    assert t_ha[0] == 0
    assert (np.diff(t_ha) > 0).all()


def test_a_few_panicles_never_make_a_leap_in_yield():
    density = np.arange(120.0, 500, 10)
    t_ha = MODEL.regression.predict(np.column_stack([density, np.tile((106, 26), (38, 1))]))
    assert np.diff(t_ha).max() < 0.45


def test_the_stored_trees_predict_what_scikit_learn_does():
    rng = np.random.default_rng(0)
    known, new = rng.uniform((100, 50, 20), (500, 250, 33), (2, 80, 3))
    t_ha = known.prod(1) / 1e5 * rng.uniform(0.6, 0.9, 80)
    trees = regressors.random_forest(known, t_ha, blur=0).trees
    ours = np.mean([tree.predict(with_product(new)) for tree in trees], 0)
    assert ours == pytest.approx(
        regressors.grow_forest(known, t_ha).predict(with_product(new)), abs=1e-4
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 2}, "Update Panicle"),
        ({"interval": [1]}, "damaged"),
        (
            {"regression": {"slopes": [0] * 3, "least_product": 1, "trees": [ENDLESS]}},
            "do not join",
        ),
        ({"features": {"density": "panicles/mu"}}, "features"),
    ],
)
def test_a_bad_model_is_refused(tmp_path, changes, cause):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(shipped.YIELD_MODEL.read_text()) | changes))
    with pytest.raises(PanicleError, match=cause):
        load_yield_model(path)
