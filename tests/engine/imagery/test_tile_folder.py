"""A folder of tiles is one orthomosaic, or is refused."""

import numpy as np
import pytest
import rasterio
from affine import Affine

from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.imagery.orthomosaic import open_orthomosaic
from qgis_panicle_plugin.options.imagery import ImageryOptions


@pytest.mark.parametrize("left", [0, 300, 600])
def test_two_flights_over_the_same_ground_are_refused(files, canopy, seen, left):
    files.raster(canopy, "june.tif")
    files.raster(canopy[::-1], "july.tif", transform=files.transform @ Affine.translation(left, 0))
    with pytest.raises(PanicleError, match="same ground differently"):
        seen(files.folder)


def test_overlapping_jpeg_tiles_of_one_flight_are_joined(files, canopy, seen):
    jpeg = {"tiled": True, "compress": "jpeg"}
    files.raster(canopy[:, :400], "a.tif", **jpeg)
    files.raster(
        canopy[:, 301:], "b.tif", transform=files.transform @ Affine.translation(300.4, 0), **jpeg
    )
    files.text("a resource fork", "._a.tif")
    assert seen(files.folder).valid[:, :639].all()


def test_the_tiles_masks_and_tags_are_kept(files, canopy, seen):
    shown = np.ones((640, 640), bool)
    shown[100:130, 100:130] = False
    with rasterio.open(files.raster(canopy, mask=shown), "r+") as tile:
        tile.update_tags(FLOWN="2024-08-20")
    assert np.array_equal(seen(files.folder).valid, shown)
    with open_orthomosaic(str(files.folder), ImageryOptions(), None, 4) as mosaic:
        assert mosaic.tags["FLOWN"] == "2024-08-20"


def test_flat_fill_in_an_overlap_is_not_another_flight(files, canopy, seen):
    left, right = canopy[:, :450].copy(), canopy[:, 200:].copy()
    left[:, 320:] = right[:, :110] = 255
    files.raster(left, "a.tif")
    files.raster(right, "b.tif", transform=files.transform @ Affine.translation(200, 0))
    assert seen(files.folder).valid[:, 330:].all()


def test_tiles_take_their_crs_from_a_prj_as_one_file_does(files, canopy, seen):
    for name, left in (("a", 0), ("b", 320)):
        moved = files.transform @ Affine.translation(left, 0)
        files.raster(canopy[:, left : left + 320], f"{name}.tif", transform=moved, crs=None)
        files.text(rasterio.CRS.from_string(files.crs).to_wkt(version="WKT1_ESRI"), f"{name}.prj")
    assert np.array_equal(seen(files.folder).image, canopy)
