import numpy as np
import pytest

from qgis_panicle_plugin.photos.apparent_tilt import Tilt, apparent_tilt, doubts
from qgis_panicle_plugin.simulation.tilting import tilted_view

FOCAL_PX, PIXEL_MM = 444, 2


def doubt_of(picture):
    return doubts([apparent_tilt(picture, FOCAL_PX, PIXEL_MM)])[0]


@pytest.fixture
def view(canopy):
    return lambda tilt: tilted_view(canopy, tilt, (640, 480), FOCAL_PX, 1)


@pytest.mark.parametrize("tilt", [0, 15, 30])
def test_the_tilt_shows_in_the_texture(view, tilt):
    assert apparent_tilt(view(tilt), FOCAL_PX, PIXEL_MM).forward == pytest.approx(tilt, abs=5)


@pytest.mark.parametrize("turns", range(4))
def test_a_steep_tilt_is_refused_whichever_way_the_photo_lies(view, turns):
    assert "oblique" in doubt_of(np.rot90(view(30), turns).copy())


def test_shade_and_a_blank_part_are_not_tilt(view):
    shaded = (view(0) * np.linspace(0.4, 1, 480)[:, None, None]).astype(np.uint8)
    shaded[:120, :200] = 0
    assert not apparent_tilt(shaded, FOCAL_PX, PIXEL_MM).oblique


def test_a_picture_that_is_mostly_sky_is_refused(view):
    picture = view(0)
    picture[:400] = 170, 200, 240
    assert "too little canopy" in doubt_of(picture)


@pytest.mark.parametrize(
    ("forward", "left_out"),
    [
        ([11, 9, 3, 12, 10, 11], 6),
        ([11, -1, -4, 4, 2, 5], 0),
        ([11] * 6, 0),
        ([0, 1, 40, 41, 42], 3),
    ],
    ids=["all a little tilted", "level", "copies of one photo", "mostly steep overviews"],
)
def test_a_cameras_photos_are_judged_together(forward, left_out):
    assert sum(map(bool, doubts([Tilt(abs(each), each, 1) for each in forward]))) == left_out
