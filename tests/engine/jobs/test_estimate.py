from dataclasses import replace

import msgspec
import numpy as np
import onnx
import pyogrio
import pytest
import shapely
from rasterio import features
from sklearn.metrics import r2_score

from qgis_panicle_plugin.cards.detector import CARD_KEY
from qgis_panicle_plugin.cli import main
from qgis_panicle_plugin.detection.detector import DetectorFile
from qgis_panicle_plugin.options.detection import DetectionOptions
from qgis_panicle_plugin.simulation.canopy import draw_canopy
from qgis_panicle_plugin.simulation.look import Look


@pytest.fixture
def trial(files, canopy):
    """The third plot hangs over the raster's edge, and the fourth misses it."""
    boxes = [(0, 0, 0.6, 0.6), (0.6, 0, 1.2, 0.6), (0.98, 0.6, 1.58, 1.2), (3, 0, 3.6, 0.6)]
    plots = files.layer(
        [files.box(*box) for box in boxes],
        plot_id=["a", "b", "c", "d"],
        variety=["Lianyu124", "IR64", "Lianyu124", "Lianyu124"],
    )
    return files.raster(canopy), plots


def test_the_main_job(trial, panicle, read):
    plots = panicle("estimate", *trial)
    points = read(plots.path, "panicles")
    assert points.table.column_names == [
        "score",
        "width_cm",
        "height_cm",
        "plot",
        "plot_m2",
        "panicle_id",
        "searched",
    ]
    assert [points["plot"].count(name) for name in "abc"] == plots["panicles"][:3]
    assert shapely.within(points.shapes, shapely.union_all(plots.shapes)).all()
    assert 2 < np.median(points["width_cm"]) < 12
    assert plots["coverage"] == [1, 1, 0.5, 0]
    # Over its imaged half, and the strip along the edge of that.
    assert plots["density"][2] == pytest.approx(plots["panicles"][2] / (0.315 * 0.6), rel=0.005)
    assert plots["yield_lo"][0] < plots["yield_t_ha"][0] < plots["yield_hi"][0]
    assert [plots[field][3] for field in ("panicles", "density", "yield_t_ha")] == [None] * 3
    assert plots["yield_t_ha"][1] is None
    assert plots["status"] == [
        "ok",
        "no yield: grains and tgw_g not given for variety IR64",
        "partly imaged",
        "no imagery",
    ]


@pytest.mark.parametrize("only_plots", [False, True])
def test_the_three_steps_give_what_the_one_does(trial, panicle, only_plots):
    ortho, plots = trial
    points = panicle("detect", ortho, *(["--plots", plots] if only_plots else []))
    stepwise = panicle("predict", panicle("count", points.path, plots).path)
    at_once = panicle("estimate", ortho, plots)
    assert stepwise.table.column_names == at_once.table.column_names
    for field in at_once.table.column_names:
        assert stepwise[field] == pytest.approx(at_once[field], abs=0.011), field


def test_ground_that_was_not_searched_is_not_counted_as_empty(files, trial, panicle):
    ortho, plots = trial
    first = files.layer([files.box(0, 0, 0.6, 0.6)], "first.gpkg")
    points = panicle("detect", ortho, "--plots", first)
    assert panicle("count", points.path, plots)["panicles"][1:] == [None] * 3


def test_boxes_are_written_around_the_points(trial, panicle):
    points, boxes = (panicle("detect", trial[0], "--shape", shape) for shape in ("points", "boxes"))
    assert shapely.distance(shapely.centroid(boxes.shapes), points.shapes).max() < 1e-6
    west, _, east, _ = shapely.bounds(boxes.shapes).T
    assert (east - west) * 100 == pytest.approx(points["width_cm"], abs=0.06)


def test_bare_ground_has_no_panicles_and_no_yield(files, panicle, default_detector):
    soil = np.random.default_rng(0).normal((110, 90, 70), 4, (500, 500, 3)).astype(np.uint8)
    plots = files.layer([files.box(0, 0, 1, 1)], variety=["Suijin773"])
    result = panicle("estimate", files.raster(soil), plots)
    assert (result["panicles"], result["yield_t_ha"]) == ([0], [None])
    assert result["status"][0].startswith("no yield: not headed")


@pytest.mark.parametrize("suffix", [".shp", ".geojson", ".csv", ".xlsx"])
def test_other_formats_hold_the_same_results(files, trial, panicle, suffix):
    expected = panicle("estimate", *trial)
    result = panicle("estimate", *trial, output=files.folder / f"result{suffix}")
    assert [int(n) if n else None for n in result["panicles"]] == expected["panicles"]
    points = pyogrio.read_info(files.folder / "result-panicles.gpkg")
    assert points["features"] == sum(expected["panicles"][:3])


@pytest.mark.parametrize("name", ["points.gpkg", "points.shp", "points.geojson"])
def test_points_written_in_many_batches_are_all_there(files, trial, panicle, monkeypatch, name):
    expected = panicle("detect", trial[0])
    monkeypatch.setattr("qgis_panicle_plugin.counting.panicle_writer.BATCH", 10)
    result = panicle("detect", trial[0], output=files.folder / name)
    assert result["score"] == expected["score"]
    assert shapely.distance(result.shapes, expected.shapes).max() < 1e-4


def test_the_default_detector_ranks_the_demos_plots(tmp_path, read, default_detector):
    """It takes some of the panicles that cross in a simulated heap for one."""
    assert main(["demo", str(tmp_path), "--replicates=1"]) == 0
    plots = read(tmp_path / "result.gpkg", "plots")
    assert None not in plots["yield_t_ha"]
    assert np.corrcoef(plots["true_count"], plots["panicles"])[0, 1] ** 2 >= 0.95
    assert sum(plots["panicles"]) == pytest.approx(sum(plots["true_count"]), rel=0.12)


def test_the_demos_counts_follow_its_truth(tmp_path, read):
    assert main(["demo", str(tmp_path)]) == 0
    plots = read(tmp_path / "result.gpkg", "plots")
    assert len(plots["panicles"]) == 64
    assert r2_score(plots["true_count"], plots["panicles"]) >= 0.95
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_the_real_field(shared_data, panicle, default_detector):
    trial = shared_data / "trial"
    plots = panicle("estimate", trial / "field.tif", trial / "field-plots.geojson")
    assert (plots["panicles"][3], plots["status"][3]) == (None, "no imagery")
    assert all(25 < density < 200 for density in plots["density"] if density is not None)


def test_the_panicles_that_holes_cut_do_not_raise_the_density(files, canopy, panicle):
    rows, columns = np.indices(canopy.shape[:2])
    holes = ((rows + 140) % 200 < 60) & ((columns + 140) % 200 < 60)
    starts_m = 0.12 + 0.4 * np.arange(3)
    plot = files.box(0.04, 0.04, 1.24, 1.24)
    plots = files.layer([plot])
    shown = shapely.union_all(
        [files.box(x, y, x + 0.12, y + 0.12) for x in starts_m for y in starts_m]
    ).symmetric_difference(plot)
    points = panicle("detect", files.raster(canopy, "whole.tif")).shapes
    result = panicle("estimate", files.raster(canopy * ~holes[..., None], mask=~holes), plots)
    right = shapely.within(points, shown).sum() / shown.area
    assert result["density"][0] == pytest.approx(right, rel=0.025)
    assert result["panicles"][0] / shown.area > 1.025 * right


def test_a_mosaic_clipped_to_its_plots_gives_the_density_of_the_whole_one(files, panicle):
    image = draw_canopy(Look(), 1000, np.random.default_rng(1)).image
    plot = files.box(0.4, 0.4, 1.6, 1.6)
    outside = features.geometry_mask([plot], image.shape[:2], files.transform)
    mosaics = files.raster(image), files.raster(image, "clipped.tif", mask=~outside)
    whole, clipped = (panicle("estimate", each, files.layer([plot])) for each in mosaics)
    assert whole["density"][0] == pytest.approx(whole["panicles"][0] / 1.44, rel=0.002)
    assert clipped["panicles"][0] > 1.03 * whole["panicles"][0]
    assert clipped["density"] == pytest.approx(whole["density"], rel=0.025)
    assert panicle("recount", clipped.path)["density"] == clipped["density"]


@pytest.mark.parametrize(("strip", "code"), [(12, "too_many_holes"), (1, "partly_imaged")])
def test_a_plot_whose_holes_would_raise_its_density_is_withheld(
    files, canopy, panicle, strip, code
):
    """The left plot has one hole of 12 cm, and the right one a lattice of them."""
    small, detector = DetectorFile(DetectionOptions()), files.folder / "edges.onnx"
    graph = onnx.load_from_string(small.content)
    card = replace(small.card, edge_strip_mm=strip)
    onnx.helper.set_model_props(graph, {CARD_KEY: msgspec.json.encode(card).decode()})
    onnx.save(graph, detector)
    rows, columns = np.indices(canopy.shape[:2])
    lattice = (rows % 100 >= 40) & (columns % 100 >= 40)
    holes = lattice & ((columns >= 300) | ((rows < 100) & (columns < 100)))
    plots = files.layer([files.box(0, 0, 0.6, 1.2), files.box(0.6, 0, 1.2, 1.2)])
    ortho = files.raster(canopy * ~holes[..., None], mask=~holes)
    result = panicle("estimate", ortho, plots, "--grains=100", "--tgw-g=25", "--detector", detector)
    for each in (result, panicle("recount", result.path)):
        assert each["codes"] == ["partly_imaged", code]
        assert [density is None for density in each["density"]] == [False, code == "too_many_holes"]
