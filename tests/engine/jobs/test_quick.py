"""--quick on simulated rice. The small detector is the teacher here, so two steps are enough."""

import logging
from dataclasses import replace

import cv2
import numpy as np
import onnx
import pytest

import qgis_panicle_plugin
from qgis_panicle_plugin import shipped
from qgis_panicle_plugin.counting.sampling import Sample
from qgis_panicle_plugin.counting.survey import Survey
from qgis_panicle_plugin.detection import devices, forecast
from qgis_panicle_plugin.detection.boxes import centres
from qgis_panicle_plugin.detection.detector import DetectorFile
from qgis_panicle_plugin.detection.searcher import Searcher
from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.imagery.orthomosaic import open_orthomosaic
from qgis_panicle_plugin.layers.reading import read_layer
from qgis_panicle_plugin.networks.onnx_file import detector_content
from qgis_panicle_plugin.options.counting import SamplingOptions
from qgis_panicle_plugin.options.detection import ClusterOptions, DetectionOptions
from qgis_panicle_plugin.options.imagery import ImageryOptions
from qgis_panicle_plugin.plots.outlines import Plots
from qgis_panicle_plugin.results.record import PixelGrid
from qgis_panicle_plugin.results.teaching_record import Outcome
from qgis_panicle_plugin.teaching import costs, course, exam, lessons, patches, places
from qgis_panicle_plugin.teaching.student import student_of
from qgis_panicle_plugin.training.trainer import Trainer


@pytest.fixture
def worth_it(monkeypatch):
    """Has a job of any size taught, on a few patches and for two gentle steps."""
    monkeypatch.setattr(costs.Workload, "quick_share", lambda *_: 0.5)
    for name, few in {
        "SPREAD_M2": 0,
        "FEWEST_SPREAD": 14,
        "ODD_TILES": 2,
        "POINTS": (60, 60),
    }.items():
        monkeypatch.setattr(places, name, few)
    monkeypatch.setattr(course, "FEWEST_PANICLES", 200)
    gentle = replace(lessons.SCHEDULE, steps=2, batch=2, rate=1e-5, final_rate=1e-5)
    monkeypatch.setattr(lessons, "SCHEDULE", gentle)


@pytest.fixture
def teacher(tmp_path):
    """It has small tiles, and limits that the student lacks."""
    small = DetectorFile(DetectionOptions(str(shipped.SMALL_DETECTOR)))
    limits = {"coarsest_mm": 4.5, "coarsest_detail_mm": 5.5}
    card = replace(small.card, name="Teacher", tile_px=384, **limits)
    path = tmp_path / "teacher.onnx"
    path.write_bytes(detector_content(onnx.load_from_string(small.content), card))
    return path


@pytest.fixture
def trial(files, canopy):
    """Three plots of rice, and one whose imagery is blurred."""
    image = np.tile(canopy, (3, 3, 1))
    image[960:, 960:] = image[960::8, 960::8].repeat(8, 0).repeat(8, 1)
    corners = [(0.05, 0.05), (2, 0.05), (0.05, 2), (2, 2)]
    plots = files.layer([files.box(x, y, x + 1.75, y + 1.75) for x, y in corners])
    return files.raster(image, tiled=True), plots


@pytest.mark.usefixtures("worth_it")
def test_a_student_is_taught_resumed_examined_and_saved(
    trial, teacher, panicle, refused, tmp_path, monkeypatch, caplog
):
    saved, page = tmp_path / "taught.onnx", tmp_path / "page.html"
    quick = *trial, "--detector", teacher, "--quick"
    usual = panicle("estimate", *trial, "--detector", teacher)

    def stop(_):
        raise PanicleError("Stopped.")

    with monkeypatch.context() as stopping:
        stopping.setattr(Survey, "panicles", stop)
        assert "Stopped." in refused("estimate", *quick)
    monkeypatch.setattr(Trainer, "train", lambda _: pytest.fail("It was taught again."))

    with monkeypatch.context() as strict:
        strict.setattr(exam, "IN_TOTAL", -1)
        strict.setattr(lessons, "discard_when_done", lambda _: None)
        options = {"detector": teacher, "quick": True, "save_detector": saved}
        failed = qgis_panicle_plugin.estimate(*trial, **options)
    assert failed.record.search.teaching.outcome is Outcome.DIFFERED
    assert failed.plots["panicles"][:3].tolist() == usual["panicles"][:3]
    assert saved.read_bytes() == teacher.read_bytes()

    saved.unlink()
    with caplog.at_level(logging.INFO, "panicle"):
        result = panicle("estimate", *quick, "--save-detector", saved, "--report", page)
    assert "so the small one counted" in caplog.text
    assert "by the detector REU-YOLO taught on ortho.tif" in page.read_text()
    assert "was taught on" in page.read_text().partition("Panicles were detected")[2]
    assert result["panicles"][:3] == pytest.approx(usual["panicles"][:3], rel=0.05)
    assert result["panicles"][3] is None
    assert result["codes"] == usual["codes"]
    assert panicle("estimate", *trial, "--detector", saved)["panicles"] == result["panicles"]


@pytest.mark.usefixtures("worth_it")
def test_patches_lie_on_the_imaged_plots_and_their_boxes_on_the_students_pixels(
    files, field, teacher
):
    image, drawn = field[0].copy(), field[1]
    image[:, 700:] = 255
    ortho, imagery = files.raster(image), ImageryOptions()
    file = DetectorFile(DetectionOptions(str(teacher), detector_gsd_mm=2))
    layer = read_layer(str(files.layer([files.box(0, 0.1, 2, 0.4), files.box(0, 1.6, 2, 1.9)])))
    with (
        open_orthomosaic(ortho, imagery, 2, 5) as fine,
        open_orthomosaic(ortho, imagery, 2.5, 5) as seen,
    ):
        searcher, plots = Searcher(fine, imagery, ClusterOptions()), Plots.of(layer, fine.ground)
        found = patches.label_patches(searcher, file, seen, 64, plots)
        [whole] = seen.read(-64, [-64], 1280)
    assert sum(patch.area_m2 for patch in found) == pytest.approx(2 * 0.3 * 1.4, rel=0.03)
    assert {patch.use for patch in found} == set(places.Use)
    misses_px = []
    for patch in found:
        corner = cv2.minMaxLoc(cv2.matchTemplate(whole.image, patch.image, cv2.TM_SQDIFF))[2]
        placed = (centres(patch.labels) + corner - 64) * 1.25
        misses_px += list(np.linalg.norm(placed[:, None] - centres(drawn), axis=2).min(1))
    assert np.median(misses_px) < 5


@pytest.mark.usefixtures("worth_it")
def test_nothing_is_taught_on_ground_without_panicles(files, canopy, teacher):
    bare = np.random.default_rng(0).normal((90, 70, 50), 20, canopy.shape).clip(1, 254)
    ortho, plots = files.raster(bare.astype(np.uint8)), files.layer([files.box(0, 0, 1, 1)])
    result = qgis_panicle_plugin.estimate(ortho, plots, detector=teacher, quick=True)
    assert result.record.search.teaching.outcome is Outcome.TOO_FEW_PANICLES


def test_a_small_job_says_that_teaching_would_not_pay(files, canopy):
    ortho, plots = files.raster(canopy), files.layer([files.box(0, 0, 1, 1)])
    result = qgis_panicle_plugin.estimate(ortho, plots, quick=True)
    assert "longer than it saved" in result.record.describe()["Quick count"]


@pytest.mark.usefixtures("default_detector")
def test_teaching_pays_only_where_much_ground_is_searched(files, tmp_path):
    bands = "".join(f'<VRTRasterBand dataType="Byte" band="{band}"/>' for band in (1, 2, 3))
    place = f"<SRS>{files.crs}</SRS><GeoTransform>{str(files.transform.to_gdal())[1:-1]}"
    size = 'rasterXSize="35000" rasterYSize="35000"'
    vrt = files.text(f"<VRTDataset {size}>{place}</GeoTransform>{bands}</VRTDataset>", "large.vrt")
    default = DetectorFile(DetectionOptions())
    student, tenth = student_of(default, "large.vrt").card, SamplingOptions(sample=0.1)
    with open_orthomosaic(vrt, ImageryOptions(), default.card.gsd_mm, 5, allow_grey=True) as mosaic:
        small, large = (
            Plots.of(read_layer(str(files.layer([files.box(0, 0, side, side)]))), mosaic.ground)
            for side in (15, 65)
        )
        grid = PixelGrid(mosaic.grid.transform[:6], mosaic.grid.size)
        sample = Sample.draw(large, grid, default.card.tiling.core_px, tenth)
        whole = costs.Workload(mosaic, default.card, large, None)
        assert whole.quick_share(student) < 0.6
        assert 0.05 < whole.sampled_share(tenth) < 0.25
        assert replace(whole, plots=small).quick_share(student) > 1
        assert replace(whole, sample=sample).quick_share(student) > 1
        assert replace(whole, card=student).quick_share(student) > 1


def test_a_long_run_names_what_would_shorten_it(trial, teacher, panicle, monkeypatch, caplog):
    monkeypatch.setattr(costs.Workload, "quick_share", lambda *_: 0.01)
    monkeypatch.setattr(forecast, "TIMED_S", 0)
    monkeypatch.setattr(forecast, "LONG_S", 0)
    with caplog.at_level(logging.INFO, "panicle"):
        panicle("detect", trial[0], "--detector", teacher)
    assert "Detecting will take about a minute. With --quick, it would" in caplog.text


def test_what_cannot_be_done_is_refused_before_any_imagery_is_read(
    files, refused, tmp_path, monkeypatch
):
    plots, saved = files.layer([files.box(0, 0, 1, 1)]), tmp_path / "taught.onnx"
    assert "Add --quick" in refused("detect", "none.tif", "--save-detector", saved)
    with pytest.raises(PanicleError, match="give True or False"):
        qgis_panicle_plugin.detect("none.tif", quick="no")
    monkeypatch.setattr(devices, "_has_torch", lambda: False)
    for words in (
        ("detect", "none.tif"),
        ("field", "none.tif"),
        ("estimate", "none.tif", plots),
        ("season", plots, "one.tif", "two.tif"),
    ):
        assert "--quick needs torch" in refused(*words, "--quick")
