from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa
import pytest
import shapely

from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.layers.layer import Layer
from qgis_panicle_plugin.photos.album import Album
from qgis_panicle_plugin.photos.assignment import Assignment, assign_to_plots
from qgis_panicle_plugin.photos.footprint import WGS84
from qgis_panicle_plugin.photos.tags import read_tags
from qgis_panicle_plugin.plots.outlines import Plots

NADIR = {"GimbalPitchDegree": -90, "GimbalYawDegree": 0}
METRE = 1 / 110_852  # in degrees of latitude


def album(*names, tags=None):
    return Album(Path("flight"), {PurePosixPath(name): tags for name in names})


def strips(*edges_m):
    """Plots one north of the other, with edges in metres from the camera."""
    latitudes = 30 + METRE * np.array(edges_m)
    boxes = shapely.box(113.999, latitudes[:-1], 114.001, latitudes[1:])
    table = pa.table({"plot": range(1, len(boxes) + 1)})
    return table["plot"].combine_chunks(), Plots.of(Layer("plots", table, boxes, WGS84.crs), WGS84)


@pytest.mark.parametrize(
    ("file", "plot"),
    [
        ("Plot 007/DCIM/DJI_0001.JPG", "7"),
        ("Plot 7/101/DJI_0001.JPG", "7"),
        ("7/1.jpg", "7"),
        ("7/plot101.jpg", "101"),
        ("PLOT_101 (2).jpg", "101"),
        ("day 2/101_b.jpg", "101"),
        ("1-23.jpg", "1-23"),
        ("1_23_DJI_0007.jpg", "1-23"),
        ("a01.jpg", "A1"),
        ("-N/a.jpg", "-N"),
        ("N/a.jpg", "N"),
        ("100_0001_0007.JPG", None),
        ("DJI_0007.JPG", None),
        ("1010.jpg", None),
        ("01.08.2026_plot7.jpg", "7"),
        ("DJI_0001_plot101.jpg", "101"),
        ("7-20-2026 10.15.22.jpg", None),
        ("07.15.22.jpg", None),
        ("7/2026/08/01/DJI_0001.JPG", "7"),
        ("7/DCIM/100/DJI_0001.JPG", "7"),
        ("Plot 99/1/DJI_0001.JPG", None),
        ("Plot photos/7/DJI_0001.JPG", "7"),
        ("小区7/DJI_0001.JPG", "7"),
    ],
)
def test_names_find_their_plots(file, plot):
    names = ["1", "7", "100", "101", "1-23", "A1", "N", "-N"]
    assignment = assign_to_plots(album(file), pa.array(names), None, "auto")
    assert assignment.likely_row(PurePosixPath(file)) == (plot and names.index(plot))


@pytest.mark.parametrize(
    ("files", "plots"),
    [
        (["plot101.jpg", "plot102.jpg"], ["plot101", "plot102"]),
        (["101.jpg", "小区2.jpg"], ["101", "小区2"]),
        (["DJI_0001.JPG", "IMG_20240712_101500.jpg"], ["flight"]),
        (["7/1.jpg", "7/2.jpg"], ["7"]),
        (["may/plot1.jpg", "june/plot1.jpg"], ["may/plot1", "june/plot1"]),
    ],
)
def test_plots_are_made_from_names(files, plots):
    assert Assignment.without_plots(album(*files), "auto")[1].table["plot"].to_pylist() == plots


def test_numbers_that_contradict_positions_are_refused(photo):
    tags = read_tags(photo())
    with pytest.raises(PanicleError, match="--assign file"):
        assign_to_plots(album("2.jpg", tags=tags), *strips(-1, 1, 3), "auto")
    assert assign_to_plots(album("1.jpg", tags=tags), *strips(-1, 1, 3), "auto").source == "file"


@pytest.fixture
def by_position(photo, footprint):
    def assign(xmp, *edges_m):
        path = photo(xmp=NADIR | xmp, FocalLengthIn35mmFilm=24)
        assignment = assign_to_plots(
            album("a.jpg", tags=read_tags(path)), *strips(*edges_m), "auto"
        )
        row, found = assignment.assign(PurePosixPath("a.jpg"), footprint(path))
        return row, found.counted.bounds[1::2]

    return assign


def test_roll_turns_the_part_that_is_counted(by_position):
    north = by_position({}, -0.01, 2)[1]
    assert north == pytest.approx((0, 307), abs=1)
    both = {"GimbalYawDegree": 180, "GimbalRollDegree": 180}
    assert by_position(both, -0.01, 2)[1] == pytest.approx(north)
    assert by_position({"GimbalRollDegree": 180}, -0.01, 2)[1] == pytest.approx((301, 608), abs=1)


def test_a_tilted_photo_belongs_to_the_plot_that_it_looks_at(by_position):
    assert by_position({"GimbalPitchDegree": -81}, -2, 0.2, 2)[0] == 1


def test_a_position_without_rtk_is_kept_from_the_plots_edge(by_position):
    assert by_position({"RtkFlag": 50}, -1, 1)[0] == 0
    with pytest.raises(PanicleError, match=r"1\.5 m off"):
        by_position({"RtkFlag": 16}, -1, 1)
    assert by_position({"RtkFlag": 0}, -2, 9)[1] == pytest.approx((0, 456), abs=1)


@pytest.mark.parametrize(("model", "error_m"), [("FC7303", 1.5), ("DSC-RX1RM2", None)])
def test_a_drone_without_rtk_is_known_by_its_name(photo, model, error_m):
    assert read_tags(photo((400, 300), Model=model)).position_error_m == error_m


@pytest.mark.parametrize(
    "files",
    [
        ("Rep1/Plot 1/a.jpg", "Rep1/Plot 2/a.jpg", "Rep2/Plot 1/a.jpg", "Rep2/Plot 2/a.jpg"),
        ("1/1.jpg", "1/2.jpg", "2/3.jpg", "2/4.jpg"),
        ("4/1/a.jpg", "4/2/a.jpg"),
    ],
)
def test_folders_that_may_be_replicates_are_not_pooled_unasked(files):
    names = pa.array([1, 2, 3, 4])
    with pytest.raises(PanicleError, match="--assign folder"):
        assign_to_plots(album(*files), names, None, "auto")
    assert assign_to_plots(album(*files), names, None, "folder").source == "folder"
