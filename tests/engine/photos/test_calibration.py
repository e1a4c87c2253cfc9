import pytest

from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.photos.calibration import lens_of
from qgis_panicle_plugin.photos.tags import read_tags

PHANTOM = {"Model": "FC6310", "FocalLength": 8.8, "FocalLengthIn35mmFilm": 24}
CENTRED = {
    "CalibratedFocalLength": 3648,
    "CalibratedOpticalCenterX": 2736,
    "CalibratedOpticalCenterY": 1824,
}
SENTERA = {"FocalLength": 5.4, "FocalPlaneXResolution": 1290.3226, "FocalPlaneResolutionUnit": 3}


def lens(focal_mm, equivalent_mm):
    return {"FocalLength": focal_mm, "FocalLengthIn35mmFilm": equivalent_mm}


@pytest.mark.parametrize("size", [(912, 608), (912, 513), (811, 608), (608, 912)])
@pytest.mark.parametrize(
    "tags", [PHANTOM, {"xmp": CENTRED}, lens(16, 24)], ids=["by name", "by centre", "by sensor"]
)
def test_every_shape_from_one_sensor_has_the_same_pixels(photo, size, tags):
    assert lens_of(read_tags(photo(size, **tags))).focal_px[0] == pytest.approx(608, rel=0.001)


def test_a_square_photo_has_the_sensors_height(photo):
    assert lens_of(read_tags(photo((608, 608), **lens(16, 24)))).focal_px[0] == pytest.approx(
        608, rel=0.001
    )


def test_a_wide_photo_from_a_small_sensor_has_its_full_width(photo):
    whole, wide = (lens_of(read_tags(photo((800, h), **lens(4.5, 24)))) for h in (600, 450))
    assert wide.focal_px == pytest.approx(whole.focal_px)


def test_the_focal_plane_gives_other_makers_scale(photo, footprint, area_m2):
    xmp = {"RelativeAltitude": None, "Camera:AboveGroundAltitude": "20/10", "Camera:Pitch": 0.1}
    path = photo((800, 600), xmp, **SENTERA)
    assert footprint(path, canopy_m=0.9).gsd_mm == pytest.approx(1.58, abs=0.005)
    assert area_m2(path, canopy_m=0.9) == pytest.approx(1.196, abs=0.002)


def test_pix4d_lists_its_radial_terms_first(photo):
    xmp = {
        "Camera:PerspectiveDistortion": "-0.1,0.02,0.003,0.0004,0.0005",
        "Camera:PerspectiveFocalLength": 5.5,
        "Camera:PrincipalPoint": "3.15,2.3",
    }
    found = lens_of(read_tags(photo((800, 600), xmp, **SENTERA)))
    assert found.distortion == (-0.1, 0.02, 0.0004, 0.0005, 0.003)
    assert (found.focal_px[0], *found.centre_px) == pytest.approx((709.7, 406.5, 296.8), abs=0.1)


STATED = {"ExifImageWidth": 912, "ExifImageHeight": 608}
UNSURE = {
    "its EXIF has the old size": ("cropped", (645, 430), {**PHANTOM, **STATED}),
    "an unknown camera's EXIF does": ("cropped", (645, 430), {**lens(16, 24), **STATED}),
    "no camera has its shape": ("cropped", (700, 608), PHANTOM),
    "nor has an unknown one": ("cropped", (700, 608), lens(16, 24)),
    "its camera has no such size": ("cropped", (2736, 1824), PHANTOM),
    "it is a small square": ("cropped", (608, 608), PHANTOM),
    "an editor saved it": ("cropped", (912, 608), {**PHANTOM, "Software": "GIMP 2.10"}),
    "Lightroom says so": ("cropped", (912, 608), {**PHANTOM, "xmp": {"crs:HasCrop": "True"}}),
    "its focal lengths differ": ("disagree", (400, 300), {**SENTERA, "FocalLengthIn35mmFilm": 30}),
    "16:9 of an unknown sensor": ("shape", (912, 513), {"FocalLengthIn35mmFilm": 24}),
    "4:3 of a one-inch sensor": ("shape", (800, 600), lens(8.8, 24)),
    "zoomed": ("digital zoom", (912, 608), {**PHANTOM, "DigitalZoomRatio": 2}),
    "an action camera": ("fisheye", (800, 600), lens(3, 16)),
    "a fisheye": ("fisheye", (800, 600), {**SENTERA, "xmp": {"Camera:ModelType": "fisheye"}}),
    "no lens": ("no focal length", (800, 600), {"FocalLengthIn35mmFilm": 0}),
}


@pytest.mark.parametrize(("cause", "size", "tags"), UNSURE.values(), ids=UNSURE)
def test_a_photo_that_cannot_be_scaled_surely_is_refused(photo, cause, size, tags):
    with pytest.raises(PanicleError, match=cause):
        lens_of(read_tags(photo(size, **tags)))


def test_an_edited_photo_of_the_cameras_own_size_is_whole(photo):
    path = photo((4000, 2250), Model="FC7303", Software="Adobe Photoshop", **lens(4.49, 24))
    assert lens_of(read_tags(path)).focal_px[0] == pytest.approx(24 / 43.27 * 5000)


@pytest.mark.parametrize("width", [1800, 3000, 4500])
def test_a_resized_canon_photo_is_not_scaled_by_its_old_pixels(photo, area_m2, width):
    canon = {"Model": "Canon EOS 250D", "FocalLength": 18, "FocalPlaneXResolution": 6825.9}
    assert area_m2(photo((6000, 4000), **canon)) == pytest.approx(4.1, rel=0.01)
    with pytest.raises(PanicleError, match="cropped or resized"):
        area_m2(photo((width, width * 2 // 3), **canon))


@pytest.mark.parametrize("size", [(2800, 2100), (3501, 2626), (1900, 1900)])
def test_an_unknown_cameras_photo_needs_a_size_that_cameras_make(photo, area_m2, size):
    phone = {"Model": "iPhone 12", "FocalLength": 4.2, "FocalLengthIn35mmFilm": 26}
    assert area_m2(photo((3024, 3024), **phone)) == pytest.approx(3.99, rel=0.01)
    with pytest.raises(PanicleError, match="cropped or resized"):
        area_m2(photo(size, **phone))


def test_a_drones_second_camera_has_a_sensor_of_its_own(photo, area_m2):
    tele = photo((4000, 3000), Model="M3E", FocalLength=29.85, FocalLengthIn35mmFilm=162)
    assert area_m2(tele) == pytest.approx(0.48 * (2 * 43.27 / 162) ** 2, rel=0.01)


def test_a_square_photo_may_keep_its_whole_sensors_equivalent(photo, area_m2):
    fuji = {"FocalLength": 18, "FocalLengthIn35mmFilm": 27, "FocalPlaneXResolution": 6773}
    assert area_m2(photo((4160, 4160), **fuji)) == pytest.approx((2 * 15.6 / 18) ** 2, rel=0.01)


@pytest.mark.parametrize(
    "xmp", [{"AboveGroundAltitude": 1.5}, {"LRFStatus": "Normal", "LRFTargetDistance": 3.6}]
)
def test_a_height_that_the_range_finder_contradicts_is_not_used(photo, footprint, xmp):
    agreeing = {"LRFStatus": "Normal", "LRFTargetDistance": 2.1}
    assert footprint(photo(xmp=agreeing, FocalLengthIn35mmFilm=24)).distance_m == 2
    path = photo(xmp=xmp, FocalLengthIn35mmFilm=24)
    assert footprint(path, height_m=2.5).distance_m == 1.5
    with pytest.raises(PanicleError, match="disagrees"):
        footprint(path)
