"""The marks are made up: 48 patches of 2 m², on which the two detectors differ only by chance."""

from dataclasses import replace

import numpy as np
import pytest

from qgis_panicle_plugin.results.teaching_record import Outcome
from qgis_panicle_plugin.teaching.exam import Marks, examine
from qgis_panicle_plugin.teaching.places import Use

PATCHES = 48
EVERY_FOURTH = np.arange(PATCHES) % 4 == 0


def marks_of(density, factor=1, size_m=0.04, larger=1, seed=0):
    """The student counts `factor` times as many, and its boxes are `larger` times as wide."""
    rng = np.random.default_rng(seed)
    teacher = rng.poisson(2 * np.broadcast_to(density, PATCHES))
    student = (teacher * factor + rng.normal(0, 0.7 * np.sqrt(teacher))).round().clip(0)
    counts = np.column_stack([teacher, student]).astype(int)
    summed = np.column_stack([teacher * size_m, student * size_m * larger])
    return Marks(
        [Use.CHECKING] * PATCHES,
        np.full(PATCHES, 2.0),
        rng.uniform(60, 140, (PATCHES, 3)),
        counts,
        summed,
    )


def test_chance_alone_seldom_fails_a_student():
    density = np.linspace(0, 400, PATCHES)
    outcomes = [examine(marks_of(density, seed=seed))[0] for seed in range(100)]
    assert outcomes.count(Outcome.AGREED) >= 95


@pytest.mark.parametrize(
    ("factor", "outcome"),
    [(0.96, Outcome.DIFFERED), (1.02, Outcome.AGREED), (1.04, Outcome.DIFFERED)],
)
def test_the_totals_may_differ_by_3_percent(factor, outcome):
    verdict, exam = examine(marks_of(300, factor))
    assert verdict is outcome
    assert exam.difference == pytest.approx(factor - 1, abs=0.01)


@pytest.mark.parametrize(
    ("kind", "marks"),
    [
        (
            "by density",
            marks_of(np.where(EVERY_FOURTH, 80, 300), np.where(EVERY_FOURTH, 0.88, 1), 0.06),
        ),
        ("not headed", marks_of(np.where(EVERY_FOURTH, 3, 300), np.where(EVERY_FOURTH, 4, 1))),
        (
            "by panicle size",
            marks_of(300, np.where(EVERY_FOURTH, 0.91, 1.03), np.where(EVERY_FOURTH, 0.08, 0.04)),
        ),
        ("one patch", marks_of(300, np.where(np.arange(PATCHES) == 7, 0.65, 1))),
    ],
)
def test_a_total_that_agrees_does_not_hide_a_kind_that_does_not(kind, marks):
    outcome, exam = examine(marks)
    assert outcome is Outcome.BIASED
    assert kind in exam.bias


def test_a_bias_on_shaded_plots_is_found():
    marks = marks_of(300, np.where(EVERY_FOURTH, 0.91, 1.03))
    shaded = replace(marks, colour=marks.colour * np.where(EVERY_FOURTH, 0.3, 1)[:, None])
    assert "lowest quarter of the ground by brightness" in examine(shaded)[1].bias


def test_sizes_must_be_closest_where_they_decide_whether_a_plot_has_headed():
    assert examine(marks_of(300, larger=1.07))[0] is Outcome.AGREED
    assert "size differed by +12%" in examine(marks_of(300, larger=1.12))[1].bias
    assert "is heading" in examine(marks_of(100, size_m=0.03, larger=1.07))[1].bias


def test_patches_that_were_learnt_cannot_mend_a_total_but_can_fail_a_student():
    uses = [Use.LEARNING if learnt else Use.CHECKING for learnt in EVERY_FOURTH]
    offset = marks_of(300, np.where(EVERY_FOURTH, 1.12, 0.96))
    assert examine(replace(offset, uses=uses))[0] is Outcome.DIFFERED
    unlearnt = marks_of(300, np.where(np.arange(PATCHES) == 0, 0.65, 1))
    assert examine(replace(unlearnt, uses=uses))[0] is Outcome.BIASED
