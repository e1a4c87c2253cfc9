import numpy as np
import pytest
import shapely

from qgis_panicle_plugin.teaching.patches import Patch
from qgis_panicle_plugin.teaching.places import Use
from qgis_panicle_plugin.teaching.scoring import Answer, fit_rescoring, matching_threshold


def answer(side_px, sureness, rng):
    """400 boxes of about this side, of which the teacher has the 200 that score best."""
    corners = np.indices((20, 20)).reshape(2, -1).T * 100.0
    scores = np.sort(1 / (1 + np.exp(-rng.normal(sureness, 0.6, 400))))[::-1]
    boxes = np.column_stack([corners, corners + side_px * rng.uniform(0.9, 1.1, (400, 2)), scores])
    whole = 0, 0, 2000, 2000
    return Answer(Patch(Use.SETTING, None, whole, shapely.box(*whole), 25, boxes[:200, :4]), boxes)


def test_rescoring_lets_one_threshold_serve_long_and_compact_panicles():
    rng = np.random.default_rng(0)
    fitted, held = ([answer(*kind, rng) for kind in [(16, 0.3), (40, -0.5)] * 6] for _ in range(2))

    def counts(fitted, held):
        found = [len(each.counted(matching_threshold(fitted))) for each in held]
        return np.reshape(found, (-1, 2)).mean(0)

    assert counts(fitted, held)[1] < 120
    rescoring = fit_rescoring(fitted)
    both = ([each.rescored(rescoring) for each in part] for part in (fitted, held))
    assert counts(*both) == pytest.approx([200, 200], rel=0.05)
