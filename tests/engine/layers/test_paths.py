"""A path is a path, whatever a URI would make of its characters."""

import os
import shutil
import zipfile

import pytest

NAMES = ["new!plots", "a;b #c %20 ?d=e &[1]", "zip:plots"]
if os.name == "nt":
    NAMES = [name.replace("?", "").replace(":", "") for name in NAMES]


@pytest.fixture
def plots(files, tmp_path, monkeypatch):
    """The file that new!plots.gpkg would name, as a URI."""
    monkeypatch.chdir(tmp_path)
    return files.layer([files.box(0, 0, 1, 1)], density=[300.0])


@pytest.mark.parametrize("suffix", [".gpkg", ".csv", ".geojson", ".shp", ".xlsx"])
@pytest.mark.parametrize("name", NAMES)
def test_an_output_goes_to_its_own_path_and_is_read_from_there(
    panicle, files, plots, tmp_path, name, suffix
):
    before = plots.read_bytes()
    source = files.layer([files.box(0, 0, 1, 1)], "source.gpkg", density=[222.0])
    output = tmp_path / name / (name + suffix)
    panicle("predict", source, output=output)
    assert output.is_file()
    assert plots.read_bytes() == before
    assert panicle("predict", output.relative_to(tmp_path))["density"] == [222]


@pytest.mark.parametrize("name", NAMES)
def test_a_zipped_layer_and_a_raster_are_found(panicle, files, plots, canopy, tmp_path, name):
    with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
        archive.write(files.layer([files.box(0, 0, 0.3, 0.3)], "in.geojson", n=[7]), "in.geojson")
    shutil.move(files.raster(canopy[:160, :160]), tmp_path / f"{name}.tif")
    result = panicle("estimate", f"{name}.tif", f"{name}.zip")
    assert (result["n"], result["coverage"]) == ([7], [1])
