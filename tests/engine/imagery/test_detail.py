"""Simulated rice, sound and spoilt, measures as the pixel size that it really has."""

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from qgis_panicle_plugin.imagery.detail import measure_cells
from qgis_panicle_plugin.imagery.quality import BLURRED, DOUBLED, quality_of
from recipes import spoiling

LIMIT_MM = 7


def judged(image, valid=None, gsd_mm=2):
    valid = np.ones(image.shape[:2], bool) if valid is None else valid
    cells = measure_cells(image * valid[..., None], valid, np.full(2, gsd_mm), 32)
    return quality_of(cells, shapely.box(0, 0, *valid.shape))


@pytest.mark.parametrize("method", [cv2.INTER_NEAREST_EXACT, cv2.INTER_LINEAR, cv2.INTER_CUBIC])
def test_enlarged_pixels_measure_near_their_true_size(canopy, method):
    sound = judged(canopy)
    assert (sound.detail_mm[0] < 4, sound.faults(LIMIT_MM)) == (True, [None])
    for true_mm in (10, 16):
        quality = judged(spoiling.enlarged(canopy, 2, true_mm, method))
        assert quality.detail_mm[0] == pytest.approx(true_mm, rel=0.3)
        assert quality.faults(LIMIT_MM) == [BLURRED]


@pytest.mark.parametrize("spoil", [spoiling.blurred, spoiling.smeared])
def test_more_blur_measures_coarser_even_under_noise(canopy, spoil):
    noise = np.random.default_rng(0).normal(0, 2, canopy.shape)
    sizes_mm = (2, 3, 5) if spoil is spoiling.blurred else (6, 12, 24)
    noisy = ((spoil(canopy, 2, mm) + noise).clip(0, 255).astype(np.uint8) for mm in sizes_mm)
    slight, some, much = (judged(image).detail_mm[0] for image in noisy)
    assert slight < some < much
    assert slight < LIMIT_MM < much


@pytest.mark.parametrize("shift_mm", [16, 30, 60, 90, 144, 300])
def test_a_doubled_picture_is_told_from_a_blurred_one(canopy, shift_mm):
    assert judged(spoiling.doubled(canopy, 2, shift_mm)).faults(LIMIT_MM) == [DOUBLED]


def test_one_doubled_quarter_is_enough(canopy):
    image = canopy.copy()
    image[:320, :320] = spoiling.doubled(canopy, 2, 60)[:320, :320]
    assert judged(image).faults(LIMIT_MM) == [DOUBLED]


def test_far_doubling_is_found_in_one_corner_of_a_large_tile(canopy):
    image = np.vstack([canopy, np.rot90(canopy)])
    image = np.hstack([image, image[::-1]])[:960, :960].copy()
    image[:400, :400] = spoiling.doubled(canopy, 2, 200)[:400, :400]
    cells = measure_cells(image, np.ones(image.shape[:2], bool), np.full(2, 2), 32)
    corner, rest = shapely.box(32, 32, 320, 320), shapely.box(32, 500, 480, 900)
    assert quality_of(cells, corner).faults(LIMIT_MM) == [DOUBLED]
    assert quality_of(cells, rest).faults(LIMIT_MM) == [None]


@pytest.mark.parametrize(
    "change",
    [
        lambda image: spoiling.as_jpeg(image, 50),
        lambda image: image // 5,
        lambda image: spoiling.enlarged(image, 2, 4, cv2.INTER_NEAREST_EXACT),
        lambda image: np.where(np.arange(640)[:, None] % 320 < 130, image, np.uint8(90)),
    ],
    ids=["JPEG", "dark", "4 mm pixels", "open water"],
)
def test_harmless_changes_are_no_fault(canopy, change):
    assert judged(change(canopy)).faults(LIMIT_MM) == [None]


def test_straight_lines_do_not_pass_for_blocks(canopy):
    """Such as the bars of a quadrat, or an irrigation pipe and its shadow."""
    barred = canopy // 4
    for left in (100, 170, 300, 390, 550):
        barred[:, left : left + 11] = 255
    assert judged(barred).detail_mm[0] < LIMIT_MM


def test_the_edge_of_the_imagery_does_not_pass_for_detail(canopy):
    stripes = np.indices((640, 640)).sum(0) % 200 < 150
    assert judged(spoiling.blurred(canopy, 2, 6), stripes).faults(LIMIT_MM) == [BLURRED]


@given(st.integers(96, 300), st.floats(0.2, 12), st.integers(0, 9))
def test_cells_lie_in_the_core_without_overlapping(side, gsd_mm, seed):
    image = np.random.default_rng(seed).integers(1, 256, (side, side, 3), np.uint8)
    cells = measure_cells(image, np.ones((side, side), bool), np.full(2, gsd_mm), 32)
    squares = shapely.box(*cells[:, :4].T)
    assert np.isfinite(cells).all()
    assert shapely.covers(shapely.box(32, 32, side - 32, side - 32).buffer(1e-6), squares).all()
    assert shapely.union_all(squares).area == pytest.approx(shapely.area(squares).sum())
