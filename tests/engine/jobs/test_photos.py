import cv2
import numpy as np
import pytest
import shapely
from PIL import ExifTags, Image
from pyproj import Transformer

from qgis_panicle_plugin.cards.detector import USUAL_EDGE_STRIP_MM
from qgis_panicle_plugin.options.photos import PhotoOptions
from qgis_panicle_plugin.photos.calibration import lens_of
from qgis_panicle_plugin.photos.footprint import Footprint
from qgis_panicle_plugin.photos.tags import read_tags
from qgis_panicle_plugin.simulation.tilting import tilted_view

# 640 x 480 pixels behind a 54 mm-equivalent lens: 2 mm pixels from 2 m.
CROP = "--canopy-m", 1


@pytest.fixture
def shoot(files, canopy):
    to_lon_lat = Transformer.from_crs(files.crs, 4326, always_xy=True).transform

    def save(name, at=(1, 1), top=0, image=None, equivalent_mm=54, **changes):
        exif, path = Image.Exif(), files.folder / "photos" / name
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = equivalent_mm
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2026:08:20 10:15:22"
        exif[ExifTags.Base.ImageDescription] = name
        if at:
            lon, lat = to_lon_lat(*files.box(*at, *at).bounds[:2])
            parts = [(int(x), int(x * 60 % 60), round(x * 3600 % 60, 5)) for x in (lat, lon)]
            exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: parts[0], 3: "E", 4: parts[1]})
        tags = {"RelativeAltitude": "+3.00", "GimbalPitchDegree": -89.9, "GimbalYawDegree": 0}
        xmp = " ".join(f'drone-dji:{k}="{v}"' for k, v in (tags | changes).items() if v is not None)
        path.parent.mkdir(parents=True, exist_ok=True)
        image = canopy[top : top + 480] if image is None else image
        Image.fromarray(image).save(path, exif=exif, xmp=xmp.encode(), quality=97)
        return path

    return save


@pytest.fixture
def plots(files):
    boxes = [files.box(x, 0, x + 2, 2) for x in (0, 2, 4)]
    return files.layer(boxes, plot_id=[1, 2, 3], variety=["Lianyu124"] * 3)


@pytest.mark.parametrize(("centre", "edge_m"), [(1, 2 * (0.8 + 0.6)), (0.8, 0)])
def test_a_photos_density_is_over_the_strip_that_its_edges_add(
    shoot, panicle, read, canopy, centre, edge_m
):
    photo = shoot("1.jpg", at=None, image=canopy[:300, :400])
    output = panicle("photos", photo.parent, "--footprint-m2", 0.48, "--centre", centre).path
    [plot] = read(output, "plots").table.to_pylist()
    seen_m2 = 0.48 * centre**2 + edge_m * USUAL_EDGE_STRIP_MM / 1000
    assert plot["density"] == pytest.approx(plot["panicles"] / seen_m2, rel=0.003)


@pytest.mark.parametrize(("first", "counted"), [((500, 500), 3), ((480, 640), 1)])
def test_photos_cropped_to_a_frame_count_unless_they_are_among_whole_ones(
    shoot, panicle, canopy, first, counted
):
    for number, (height, width) in enumerate([first, (450, 450), (400, 405)]):
        photo = shoot(f"1/{number}.jpg", at=None, image=canopy[:height, :width])
    output = photo.parents[2] / "plots.csv"
    result = panicle("photos", photo.parents[1], "--footprint-m2", 1, output=output)
    assert int(result["photos"][0]) == counted


def test_a_photo_that_is_mostly_edge_is_left_out(shoot, refused, canopy):
    photo = shoot("1.jpg", at=None, image=canopy[:100, :100])
    assert "its edges cut" in refused("photos", photo.parent, "--footprint-m2", 0.04)


def test_photos_are_placed_counted_and_averaged(files, shoot, plots, panicle, read, canopy):
    shoot("a.jpg")
    shoot("b.jpg", top=160)
    shoot("c.JPG", at=(3, 1), GimbalYawDegree=90)
    shoot("oblique.jpg", GimbalPitchDegree=-45)
    shoot("DJI_1_T.jpg")
    shoot("lost.jpg", at=None)
    shoot("road.jpg", at=(50, 1))
    shoot("high.jpg", RelativeAltitude=30)
    shoot("bare.jpg", RelativeAltitude=None)
    files.text("not a photo", "photos/broken.jpg")
    copies = files.folder / "copies"
    output = panicle("photos", files.folder / "photos", plots, *CROP, "--annotated", copies).path
    result, listed = read(output, "plots"), read(output, "photos")
    photos = {row["photo"]: row for row in listed.table.to_pylist()}
    reasons = {"oblique": "45°", "DJI_1_T": "thermal", "lost": "no position", "road": "no plots"}
    reasons |= {"high": "4 mm or finer", "bare": "no height", "broken": "not a readable"}
    for name, reason in reasons.items():
        assert reason in photos[f"{name}.jpg"]["status"]
    a, b = (photos[name]["density"] for name in ("a.jpg", "b.jpg"))
    same_ground = files.raster(canopy[:480]), files.layer([files.box(0, 0, 1.28, 0.96)], "a.gpkg")
    [mosaic] = panicle("estimate", *same_ground)["density"]
    assert a == pytest.approx(mosaic, rel=0.03)
    assert result["photos"] == [2, 1, 0]
    assert result["density"][0] == pytest.approx((a + b) / 2, abs=0.01)
    assert result["density_se"] == [pytest.approx(abs(a - b) / 2, abs=0.01), None, None]
    assert result["coverage"][0] == pytest.approx(1.28 * 0.96 / 4, rel=0.01)
    assert (result["yield_t_ha"][0] > 3, result["status"][2]) == (True, "no photos")
    assert sorted(path.name[0] for path in copies.iterdir()) == ["a", "b", "c"]


def test_the_top_of_a_photo_points_along_its_heading(shoot):
    tags = read_tags(shoot("east.jpg", GimbalYawDegree=90))
    to_lon_lat = Footprint.of(tags, PhotoOptions(canopy_m=1)).to_lon_lat
    top, right = (np.subtract(to_lon_lat @ pixel, tags.lon_lat) for pixel in ((320, 0), (640, 240)))
    assert top[0] > 0 > right[1]
    assert (top[1], right[0]) == pytest.approx((0, 0), abs=1e-10)


@pytest.mark.parametrize(
    ("options", "area_m2"),
    [
        (CROP, 1.28 * 0.96),
        (("--canopy-m", 0), 1.28 * 0.96 * 2.25),
        ((*CROP, "--height-m", 2), 1.28 * 0.96 / 4),
        ((*CROP, "--centre", 0.5), 1.28 * 0.96 / 4),
        (("--footprint-m2", 2.23), 2.23),
    ],
)
def test_the_area_is_measured_at_the_canopy(shoot, panicle, read, options, area_m2):
    output = panicle("photos", shoot("a.jpg").parent, *options).path
    assert read(output, "photos")["area_m2"] == [pytest.approx(area_m2, rel=0.005)]


def test_a_photo_counts_only_inside_its_plot(shoot, plots, panicle, read):
    output = panicle("photos", shoot("a.jpg", at=(1.9, 1)).parent, plots, *CROP).path
    listed = read(output, "photos")
    assert listed["area_m2"] == [pytest.approx(0.74 * 0.96, rel=0.01)]
    assert shapely.is_valid(listed.shapes).all()


def test_folders_name_plots_whatever_the_position(files, shoot, plots, panicle, read):
    shoot("Plot 003/DCIM/a.jpg")
    shoot("2/a.jpg", at=None)
    folder = files.folder / "photos"
    assert read(panicle("photos", folder, plots, *CROP).path, "plots")["photos"] == [0, 1, 1]
    assert read(panicle("photos", folder, *CROP).path, "plots")["plot"] == ["2", "Plot 003/DCIM"]


def test_a_photo_for_each_plot(files, shoot, plots, panicle, read):
    shoot("plot1.jpg", at=(3, 1))
    single = shoot("Plot 03_b.jpg", top=160)
    result = read(panicle("photos", single.parent, plots, *CROP).path, "plots")
    assert result["photos"] == [1, 0, 1]
    alone = read(panicle("photos", single, *CROP).path, "plots")
    assert (alone["plot"], alone["density"]) == (["Plot 03_b"], result["density"][2:])


def test_a_plot_says_why_its_photos_were_left_out(files, shoot, plots, panicle, read):
    shoot("1/a.jpg")
    shoot("2/a.jpg", RelativeAltitude=11)
    result = read(panicle("photos", files.folder / "photos", plots, *CROP).path, "plots")
    assert result["density"][1] is None
    assert "fly at 4.9 m or lower" in result["status"][1]


def test_a_distorted_photo_is_straightened_before_it_is_counted(
    files, shoot, panicle, read, canopy
):
    """Barrel distortion is put into the canopy, which must then count as it did without."""
    matrix, terms = np.array([[700, 0, 259.5], [0, 700, 194.5], [0, 0, 1]]), (-0.27, 0.11, 0, 0, 0)
    pixels = np.indices((390, 520), np.float32)[::-1].reshape(2, -1).T[:, None].copy()
    seen = 700 * cv2.undistortPoints(pixels, matrix, terms).reshape(390, 520, 2) + 319.5
    bent = cv2.remap(canopy, seen, None, cv2.INTER_CUBIC)
    dewarp = {"DewarpFlag": 0, "DewarpData": "2020-01-01;700,700,0,0,-0.27,0.11,0,0,0"}
    path = shoot("a.jpg", image=bent, equivalent_mm=47, RelativeAltitude=2.4, **dewarp)
    listed = read(panicle("photos", path, *CROP).path, "photos")
    edge = shapely.Polygon([*seen[0], *seen[:, -1], *seen[-1, ::-1], *seen[::-1, 0]])
    found = shapely.get_coordinates(panicle("detect", files.raster(canopy)).shapes)
    inside = shapely.contains_xy(edge, *(~files.transform @ tuple(found.T))).sum()
    assert listed["area_m2"] == [pytest.approx(edge.area * 0.002**2, rel=0.01)]
    assert listed["panicles"] == [pytest.approx(inside, rel=0.06)]


def test_a_known_footprint_is_not_given_to_a_cropped_photo(shoot, panicle, read):
    with Image.open(shoot("a.jpg")) as whole:
        exif = whole.getexif()
        exif[ExifTags.Base.Software] = "GIMP"
        whole.crop((0, 0, 400, 300)).save(shoot("b.jpg"), exif=exif)
    output = panicle("photos", shoot("a.jpg").parent, "--footprint-m2", 1.2).path
    assert [status[:7] for status in read(output, "photos")["status"]] == ["ok", "cropped"]


def test_a_crop_without_a_trace_is_told_by_its_cameras_other_photos(shoot, panicle, read, canopy):
    shoot("a.jpg")
    shoot("b.jpg", image=canopy[:360, :480])
    shoot("c.jpg", image=canopy[:360, :480], equivalent_mm=72)
    output = panicle("photos", shoot("a.jpg").parent, *CROP).path
    assert [status[:7] for status in read(output, "photos")["status"]] == ["ok", "cropped", "ok"]


def test_photos_without_angles_are_judged_by_their_pictures(shoot, panicle, read, canopy):
    blank = {"GimbalPitchDegree": 0, "equivalent_mm": 24, "RelativeAltitude": 1.7}
    level, oblique = (tilted_view(canopy, tilt, (640, 480), 444, 0.8) for tilt in (0, 25))
    shoot("a.jpg", image=level, **blank)
    folder = shoot("b.jpg", image=oblique, **blank).parent
    judged = read(panicle("photos", folder, *CROP).path, "photos")
    assert [status[:7] for status in judged["status"]] == ["ok", "oblique"]
    vouched = panicle("photos", folder, *CROP, "--without-angles=straight-down").path
    assert read(vouched, "photos")["status"] == ["ok", "ok"]


def test_a_slight_tilt_shows_in_several_photos_without_angles(shoot, refused, canopy):
    blank = {"GimbalPitchDegree": 0, "equivalent_mm": 24, "RelativeAltitude": 1.7}
    for turns in range(4):
        view = tilted_view(np.rot90(canopy, turns).copy(), 12, (640, 480), 444, 0.8)
        folder = shoot(f"DJI_{turns}.jpg", image=view, **blank).parent
    assert "4 × oblique, to judge by the leaves in all" in refused("photos", folder, *CROP)


def test_a_flight_is_planned_for_the_detector(panicle, shoot, capsys, refused):
    # The small detector's limit is 4 mm, and this lens gives 1 mm for each metre.
    plan = panicle("flight", shoot("a.jpg"), "--canopy-m", 0.9)
    assert (plan["height_m"], plan["highest_m"]) == ([3.5], [4.8])
    assert "Height: 3.5 m above the soil" in capsys.readouterr().out
    assert "mavic-3e" in refused("flight", "kite")


def test_the_crops_height_is_never_guessed(shoot, refused):
    assert "--canopy-m" in refused("photos", shoot("a.jpg").parent)


def test_real_dji_tags(shared_data):
    tags = read_tags(shared_data / "geo" / "brighton" / "DJI_0025.JPG")
    assert tags.lon_lat == pytest.approx((-91.993826, 46.842774), abs=1e-6)
    assert (tags.height_m, tags.pose.tilt, tags.pose.heading) == pytest.approx((40, 0.1, -132))
    # A 3.61 mm lens over a sensor about 6.2 mm wide.
    assert lens_of(tags).focal_px[0] == pytest.approx(3.61 / 6.2 * 4000, rel=0.015)
    assert read_tags(shared_data / "geo" / "odm" / "DJI_0073.JPG").height_m is None


def test_copies_of_a_photo_count_once_and_never_for_two_plots(files, shoot, panicle, read):
    folder = files.folder / "photos"
    for name, top in (("1/a.jpg", 0), ("1/b.jpg", 160), ("2/a.jpg", 80), ("2/c.jpg", 40)):
        shoot(name, top=top)
    for name, original in (("1/a - Copy.jpg", "1/a.jpg"), ("1/z.jpg", "2/c.jpg")):
        (folder / name).write_bytes((folder / original).read_bytes())
    shoot("1/b_edit.jpg", top=159)
    files.text("", "photos/2/IMG_0001.HEIC")
    output = panicle("photos", folder, *CROP).path
    listed = read(output, "photos")
    statuses = dict(zip(listed["photo"], listed["status"], strict=True))
    assert read(output, "plots")["photos"] == [2, 1]
    assert statuses["1/a - Copy.jpg"] == "a copy of 1/a.jpg"
    assert statuses["1/b_edit.jpg"] == "a copy of 1/b.jpg"
    assert statuses["1/z.jpg"] == statuses["2/c.jpg"] != "ok"
    assert statuses["2/IMG_0001.HEIC"].startswith("HEIC")


def test_a_tiff_counts_as_a_png_does(files, canopy, panicle, read):
    exif, folder = Image.Exif(), files.folder / "photos"
    exif[ExifTags.Base.Model] = "A camera"
    folder.mkdir()
    for name in ("1.tif", "2.png"):
        Image.fromarray(canopy[:480]).save(folder / name, exif=exif)
    tiff, png = read(panicle("photos", folder, "--footprint-m2=1.23").path, "plots")["panicles"]
    assert tiff == png > 100
