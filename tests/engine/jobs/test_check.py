"""The check of a count, with the simulation's own panicles in place of a user's marks."""

import numpy as np
import pyogrio
import pytest
import shapely

from qgis_panicle_plugin.cli import main

TRAITS = "--grains", 110, "--tgw-g", 26


@pytest.fixture
def trial(files, field):
    """Sixteen plots of 0.5 m, their true counts, and marks in half of each of ten of them."""
    corners = [(x / 2, y / 2) for y in range(4) for x in range(4)]
    boxes = [files.box(x, y, x + 0.5, y + 0.5) for x, y in corners]
    truth = shapely.centroid([files.box(*box * 0.002) for box in field[1]])
    counts = np.array([shapely.within(truth, box).sum() for box in boxes])
    squares = [files.box(x, y, x + 0.5, y + 0.35) for x, y in corners[:10]]
    marked = "--squares", files.layer(squares, "squares.gpkg", n=range(10))
    marked += "--marks", files.layer(truth, "marks.gpkg", n=range(len(truth)))
    return (files.raster(field[0]), files.layer(boxes, plot=range(16))), counts, marked


def test_a_detector_that_misses_panicles_is_adapted_and_saved(files, trial, panicle, read):
    inputs, truth, marked = trial
    first = panicle("estimate", *inputs, *TRAITS, "--confidence", 0.8)
    detector, page = files.folder / "mine.onnx", files.folder / "page.html"
    result = panicle("check", first.path, *marked, "--save-detector", detector, "--report", page)
    assert sum(first["panicles"]) < 0.8 * truth.sum()
    assert sum(result["panicles"]) == pytest.approx(truth.sum(), rel=0.08)
    assert sum(result["panicles"]) == len(read(result.path, "panicles").shapes)
    density = truth / 0.25
    assert np.mean(result["density"][10:]) == pytest.approx(density[10:].mean(), rel=0.07)
    assert np.mean((result["dens_lo"] <= density) & (density <= result["dens_hi"])) > 0.85
    assert sum(result["yield_t_ha"]) > 1.1 * sum(filter(None, first["yield_t_ha"]))
    assert "The detector was adapted" in page.read_text("utf-8")
    assert "Edits" not in page.read_text("utf-8")
    next_flight = panicle("estimate", *inputs, "--detector", detector)
    assert next_flight["panicles"] == pytest.approx(result["panicles"], abs=2)
    assert panicle("recount", result.path).table == result.table
    assert panicle("check", result.path, *marked)["density"] == pytest.approx(
        result["density"], rel=0.04
    )


def test_marks_that_agree_change_nothing_and_the_result_is_updated_in_place(trial, panicle, read):
    inputs, _, marked = trial
    first = panicle("estimate", *inputs, *TRAITS)
    before, points = first.table, read(first.path, "panicles").table
    own_marks = "--marks", f"{first.path}|layername=panicles"
    assert main(["check", *map(str, (first.path, *marked[:2], *own_marks))]) == 0
    assert first["density"] == first["dens_raw"] == before["density"].to_pylist()
    assert read(first.path, "panicles").table == points
    assert (np.array(first["dens_lo"]) < first["density"]).all()


def test_too_little_or_overlapping_work_is_refused(files, trial, panicle, refused, read):
    inputs, _, marked = trial
    first, marks = panicle("estimate", *inputs).path, marked[2:]
    assert "no layer of squares" in refused("check", first)
    squares = [files.box(x / 2, 0, x / 2 + 0.4, 0.4) for x in range(4)]
    unchecked = files.layer(squares, "few.gpkg", checked=[1, 1, 0, 0])
    assert ", 2 checked squares" in refused("check", first, "--squares", unchecked, *marks)
    squares = [files.box(x / 2, y, x / 2 + 0.4, y + 0.4) for x in range(4) for y in (0, 1)]
    upper = files.layer(
        [shapely.multipoints(read(marks[1]).shapes) & files.box(0, 0, 2, 1)], "m.gpkg"
    )
    job = "--squares", files.layer(squares, "eight.gpkg", n=range(8)), "--marks", upper
    assert "has no marks where the detector found" in refused("check", first, *job)
    twice = files.layer(squares * 2, "twice.gpkg", n=range(16))
    assert "overlap" in refused("check", first, "--squares", twice, *marks)
    frame, stamp = pyogrio.read_dataframe(marked[1]), {"panicle_check": "another flight"}
    pyogrio.write_dataframe(frame, first, "squares", layer_metadata=stamp)
    pyogrio.write_dataframe(pyogrio.read_dataframe(marks[1]), first, "marks")
    first = panicle("recount", first).path
    assert "earlier count" in refused("check", first)
