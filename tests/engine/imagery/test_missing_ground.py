"""Holes are missing ground however they are stored, and the gaps between leaves are not."""

import cv2
import numpy as np
import pytest

from qgis_panicle_plugin.errors import PanicleError

ROW, COLUMN = np.indices((640, 640))
# Squares of 8 cm, and discs of 16 cm.
SQUARES = ((ROW + 50) % 110 < 40) & ((COLUMN + 50) % 110 < 40)
DISCS = np.hypot(ROW % 213 - 106, COLUMN % 213 - 106) < 40


def filled(image, holes, colour):
    return np.where(holes[..., None], np.array(colour, image.dtype), image)


def gaps_of(canopy):
    """The darkest quarter of the canopy, as a soil mask would take it."""
    grey = cv2.GaussianBlur(canopy.mean(2), (0, 0), 1)
    return grey < np.percentile(grey, 25)


@pytest.mark.parametrize("value", [0, 255, 7])
def test_small_holes_of_nodata_are_missing(files, canopy, seen, value):
    holed = filled(canopy, SQUARES, value)
    assert np.array_equal(seen(files.raster(holed, nodata=value)).valid, ~SQUARES)
    assert np.array_equal(seen(files.raster(holed), nodata=f"-9:-1,{value}").valid, ~SQUARES)


def test_nodata_that_is_no_number_is_refused(files, canopy, seen):
    with pytest.raises(PanicleError, match="--nodata"):
        seen(files.raster(canopy), nodata="black")


@pytest.mark.parametrize("colour", [(128, 128, 128), (70, 110, 40), (255, 0, 255), (80, 70, 55)])
@pytest.mark.parametrize("holes", [SQUARES, DISCS])
def test_holes_filled_with_one_colour_are_missing(files, canopy, seen, colour, holes):
    valid = seen(files.raster(filled(canopy, holes, colour))).valid
    assert (valid == holes).mean() < 0.015


@pytest.mark.parametrize("value", [0, 255])
@pytest.mark.parametrize("profile", [{}, {"tiled": True, "compress": "jpeg", "jpeg_quality": 90}])
def test_small_black_or_white_holes_are_missing(files, canopy, seen, value, profile):
    valid = seen(files.raster(filled(canopy, SQUARES, value), **profile)).valid
    assert (valid == SQUARES).mean() < 0.015


def test_shadows_as_large_and_as_black_are_not(files, canopy, seen):
    shadows = SQUARES & (np.maximum(ROW, COLUMN) < 600)
    light = cv2.distanceTransform((~shadows).view(np.uint8), cv2.DIST_L2, 3) / 15
    assert seen(files.raster((canopy * light.clip(0, 1)[..., None]).astype(np.uint8))).valid.all()


def test_fill_in_reflectance_is_missing(files, canopy, seen):
    light = filled((canopy / np.float32(255)) ** 2.2, DISCS, 0.2)
    assert (seen(files.raster(light)).valid == DISCS).mean() < 0.01


@pytest.mark.parametrize("value", [0, 253, 255])
@pytest.mark.parametrize("photometric", ["rgb", "ycbcr"])
def test_a_slanting_border_in_a_jpeg_is_missing(files, canopy, seen, value, photometric):
    border = COLUMN > 250 + ROW * 0.3
    jpeg = {"tiled": True, "compress": "jpeg", "jpeg_quality": 75, "photometric": photometric}
    valid = seen(files.raster(filled(canopy, border, value), **jpeg)).valid
    assert (valid == border).mean() < 0.01


@pytest.mark.parametrize("declared", [{"tags": "alpha red green blue"}, {"names": "Alpha R G B"}])
def test_alpha_may_be_any_band(files, canopy, seen, declared):
    stack = np.dstack([~SQUARES * np.uint8(255), canopy])
    patch = seen(files.raster(stack, **{key: text.split() for key, text in declared.items()}))
    assert np.array_equal(patch.valid, ~SQUARES)
    assert np.array_equal(patch.image, filled(canopy, SQUARES, 0))


@pytest.mark.parametrize("working_mm", [2, 2.5])
def test_masked_gaps_between_leaves_are_part_of_the_plot(files, canopy, seen, working_mm):
    gaps, whole = gaps_of(canopy), seen(files.raster(canopy, "whole.tif"), working_mm)
    masked = seen(files.raster(canopy, "masked.tif", mask=~gaps), working_mm)
    erased = seen(files.raster(filled(canopy, gaps, 0), nodata=0), working_mm)
    assert (masked.image == whole.image).mean() > 0.995
    assert min(masked.valid.sum(), erased.valid.sum()) > 0.995 * whole.valid.sum()


@pytest.mark.parametrize("working_mm", [1, 2, 2.5])
def test_a_mask_that_erased_parts_of_the_canopy_is_refused(files, canopy, seen, working_mm):
    pinholes = (ROW % 25 < 10) & (COLUMN % 25 < 10)
    for holes, value in ((gaps_of(canopy), 255), (pinholes, 0)):
        with pytest.raises(PanicleError, match="soil mask"):
            seen(files.raster(filled(canopy, holes, value), nodata=value), working_mm)
