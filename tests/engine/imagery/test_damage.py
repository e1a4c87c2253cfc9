"""Damaged pixels are refused, and harmless oddities are not."""

import logging

import cv2
import numpy as np
import PIL.Image
import pytest
from PIL.ExifTags import IFD, Base

from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.imagery.orthomosaic import open_orthomosaic
from qgis_panicle_plugin.options.imagery import ImageryOptions

ODD_HEADERS = {
    "padding after the tags": (b"\xff\xdb", b"\0\0\0\xff\xdb"),
    "spare bytes before a table": (b"\xff\xc4", b"spare\xff\xc4"),
    "spare bytes before the scan": (b"\xff\xda", b"\xff\0spare\xff\xda"),
    "a version that never was": (b"JFIF\0\1", b"JFIF\0\2"),
    "zeros for the scan's extent": (b"\x03\x11\0\x3f\0", b"\x03\x11\0\0\0"),
}


def replaced(path, old, new):
    assert old in path.read_bytes()
    return path.read_bytes().replace(old, new, 1)


@pytest.fixture
def jpeg(files, canopy):
    path = files.folder / "photo.jpg"
    cv2.imwrite(str(path), canopy)
    return path


@pytest.mark.parametrize("oddity", [*ODD_HEADERS.values(), (b"\xff\xd9", b"spare\xff\xd9")])
def test_spare_bytes_and_odd_values_are_harmless(jpeg, seen, oddity):
    sound = seen(jpeg, gsd_mm=2).image
    jpeg.write_bytes(replaced(jpeg, *oddity))
    assert np.array_equal(seen(jpeg, gsd_mm=2).image, sound)


@pytest.mark.parametrize("oddity", ODD_HEADERS)
@pytest.mark.parametrize("cut_short", [False, True])
def test_an_odd_header_does_not_hide_damage(jpeg, seen, oddity, cut_short):
    content = replaced(jpeg, *ODD_HEADERS[oddity])
    half = len(content) // 2
    jpeg.write_bytes(content[:half] + (b"" if cut_short else b"\xff\xd9" + content[half:]))
    with pytest.raises(PanicleError, match="damaged"):
        seen(jpeg, gsd_mm=2)


def test_spare_bytes_do_not_hide_the_tags(jpeg, canopy):
    exif = PIL.Image.Exif()
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = "2024:08:22 10:00:00"
    PIL.Image.fromarray(canopy).save(jpeg, exif=exif)
    jpeg.write_bytes(replaced(jpeg, b"\xff\xe1", b"\0\0\xff\xe1"))
    with open_orthomosaic(str(jpeg), ImageryOptions(gsd_mm=2), None, 4) as mosaic:
        assert mosaic.tags["EXIF_DateTimeOriginal"].startswith("2024:08:22")


@pytest.mark.parametrize("kind", ["jpg", "tif"])
def test_damage_is_refused_with_logging_silenced(files, canopy, jpeg, seen, kind):
    path = jpeg if kind == "jpg" else files.raster(canopy, tiled=True, compress="jpeg")
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 80] = b"\xff\xd9" * 40
    path.write_bytes(content)
    logging.disable()
    try:
        with pytest.raises(PanicleError, match="damaged"):
            seen(path, gsd_mm=2)
    finally:
        logging.disable(logging.NOTSET)
