import numpy as np
import pytest
import rasterio
import shapely

from qgis_panicle_plugin.results.status import FieldStatus

TRAITS = "--grains", 100, "--tgw-g", 25


@pytest.fixture
def mapped(panicle, read):
    """Runs the command, and gives the layers of its cells, zones and field."""

    def run(*words):
        path = panicle("field", *words).path
        return [read(path, layer) for layer in ("cells", "zones", "field")]

    return run


def test_cells_zones_raster_and_total_agree_with_a_count_of_the_outline(
    files, field, panicle, mapped
):
    ortho = files.raster(field[0])
    outline = files.layer([files.box(0.2, 0.1, 1.7, 1.9)], owner=["Li"])
    cells, zones, total = mapped(ortho, outline, "--cell-m", 0.6, *TRAITS)
    [panicles] = panicle("estimate", ortho, outline)["panicles"]
    assert total["panicles"] == total["pan_lo"] == total["pan_hi"] == [panicles]
    assert sum(cells["panicles"]) == panicles
    assert cells["area_m2"] == pytest.approx([0.36, 0.36, 0.18] * 3, abs=0.002)
    assert set(cells["owner"]) == set(total["owner"]) == {"Li"}
    grain_t = np.dot(cells["yield_t_ha"], cells["area_m2"]) / 10_000
    assert total["tonnes"][0] == pytest.approx(grain_t, abs=1e-4)
    assert total["tonnes_lo"] < total["tonnes"] < total["tonnes_hi"]
    assert set(zones["zone"]) == set(cells["zone"])
    assert shapely.area(zones.shapes).sum() == pytest.approx(2.7)
    with rasterio.open(cells.path.with_name(f"{cells.path.stem}-density.tif")) as raster:
        centres = shapely.get_coordinates(shapely.centroid(cells.shapes))
        assert np.ravel(list(raster.sample(centres))) == pytest.approx(cells["density"], abs=0.01)


def test_a_sample_finds_the_imaged_ground_and_holds_its_full_count(files, canopy, mapped):
    image = np.tile(canopy, (3, 3, 1))
    image[:, 1000:] = 255
    ortho = files.raster(image, tiled=True)
    *_, full = mapped(ortho, "--cell-m", 2)
    cells, _, sampled = mapped(ortho, "--cell-m", 2, "--sample", 0.3)
    assert full["area_m2"] + sampled["area_m2"] == pytest.approx([2 * 3.84] * 2, rel=0.02)
    assert sampled["pan_lo"] < full["panicles"] < sampled["pan_hi"]
    assert sampled["panicles"][0] == pytest.approx(full["panicles"][0], rel=0.15)
    assert [status.split()[0] for status in cells["status"]] == ["sampled"] * 2
    assert sampled["tonnes"] == [None]


def test_each_polygon_has_a_total_unless_much_of_it_is_unseen(files, canopy, mapped):
    outline = files.layer([files.box(0, 0, 1.4, 0.6), files.box(0.5, 0.7, 2.5, 1.2)])
    cells, _, total = mapped(files.raster(canopy), outline, *TRAITS)
    counted = np.prod([cells[name][:2] for name in ("density", "area_m2", "coverage")], 0).sum()
    assert total["panicles"] == [pytest.approx(counted * 1.4 / 1.28, abs=1), None]
    assert total["pan_lo"] == [pytest.approx(counted, abs=1), None]
    assert total["tonnes"][1] is None
    assert total["density"][1] > 0
    assert FieldStatus.NO_TOTAL.value.format("61%") in total["status"][1]


def test_an_outline_elsewhere_is_refused(files, canopy, refused):
    outline = files.layer([files.box(1.28, 0, 3, 1)])
    assert "touches" in refused("field", files.raster(canopy), outline)
