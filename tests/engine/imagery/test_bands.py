"""What a file says of its bands outranks a guess."""

import numpy as np
import pytest
import rasterio

from qgis_panicle_plugin.errors import PanicleError

RGB = ("red", "green", "blue")


@pytest.mark.parametrize(
    "names",
    [
        ("Blue", "Green", "Red"),
        ("B475", "G560", "R668"),
        ("475 nm", "560 nm", "668nm"),
        ("ortho_blue", "ortho_green", "ortho_red"),
        ("Azul", "Verde", "Rojo"),
        ("蓝", "绿", "红"),
    ],
)
def test_names_outrank_tags(files, canopy, seen, names):
    path = files.raster(canopy[..., ::-1], names=names, tags=RGB)
    assert np.array_equal(seen(path).image, canopy)


@pytest.mark.parametrize("names", [("B1", "B2", "B3"), ("Band 1", "Band 2", "Band 3")])
def test_names_that_say_nothing_change_nothing(files, canopy, seen, names):
    assert np.array_equal(seen(files.raster(canopy, names=names)).image, canopy)


@pytest.mark.parametrize(
    "declared",
    [
        {"names": ("Red", "Green", "NIR")},
        {"names": ("Near infrared", "Red", "Green")},
        {"names": ("RedEdge", "Green", "Blue")},
        {"names": ("Blue", "", "")},
        {"names": ("660 nm", "550 nm", "850 nm")},
        {"tags": ("red", "green", "nir")},
    ],
)
def test_other_bands_are_refused_unless_the_user_chooses_them(files, canopy, seen, declared):
    path = files.raster(canopy, **declared)
    with pytest.raises(PanicleError, match=r"Band . of .* is .*, not (red|blue)"):
        seen(path)
    assert np.array_equal(seen(path, bands="1,2,3").image, canopy)


def test_a_fourth_band_named_infrared_is_not_alpha(files, canopy, seen):
    stack = np.dstack([canopy, canopy[..., 1] // 128])
    path = files.raster(stack, names=("R", "G", "B", "NIR"), tags=(*RGB, "alpha"))
    assert seen(path).valid.all()


@pytest.mark.parametrize("profile", [{}, {"compress": "jpeg", "tiled": True}])
def test_grey_in_three_bands_is_refused(files, canopy, seen, profile):
    with pytest.raises(PanicleError, match="is grey"):
        seen(files.raster(canopy[..., [1, 1, 1]], **profile))


@pytest.mark.parametrize("colour", ["blue", "red"])
def test_unnamed_bands_in_another_order_are_refused(files, canopy, seen, colour):
    infrared_first = np.dstack([canopy[..., 1] // 2 + 120, canopy[..., :2]])
    path = files.raster(canopy[..., ::-1] if colour == "blue" else infrared_first)
    with pytest.raises(PanicleError, match=f"is {colour} all over"):
        seen(path)
    assert seen(path, bands="1,2,3").valid.all()


def test_a_declared_offset_is_taken_off(files, canopy, seen):
    light = ((canopy / 255) ** 2.2 * 3000).astype(np.uint16)
    with rasterio.open(files.raster(light + 1000, "offset.tif"), "r+") as raster:
        raster.scales, raster.offsets = [0.0001] * 3, [-0.1] * 3
    assert np.array_equal(seen(raster.name).image, seen(files.raster(light)).image)
