"""The shipped detector files, and files that are not sound detectors."""

import hashlib
import json
import pickle
import subprocess
import sys
from dataclasses import replace

import onnx
import pytest

from qgis_panicle_plugin import shipped
from qgis_panicle_plugin.detection.detector import Detector, DetectorFile
from qgis_panicle_plugin.detection.openvino_runner import OpenVinoRunner
from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.options.detection import DetectionOptions


def test_a_bright_marker_leaves_the_count_around_it_alone(file, picture):
    detector = Detector(file.card, OpenVinoRunner(file.graph, replace(file.card, tile_px=512)))

    def around(colour):
        marked = picture.copy()
        if colour:
            marked[:200, :200] = colour
        return (detector.find(marked[None])[0][:, :2].max(1) > 210).sum()

    plain = around(None)
    for colour in [(255, 0, 0), (0, 0, 255), (255, 0, 255), (0, 255, 255)]:
        assert around(colour) == pytest.approx(plain, rel=0.03), colour


def test_the_small_detector_has_what_deepness_reads():
    file = DetectorFile(DetectionOptions(str(shipped.SMALL_DETECTOR)))
    graph = onnx.load(file.path)
    stated = {entry.key: json.loads(entry.value) for entry in graph.metadata_props}
    assert graph.ir_version == 9
    assert (stated["model_type"], stated["det_type"]) == ("Detector", "YOLO_Ultralytics")
    assert (stated["resolution"] * 10, stated["det_conf"]) == (
        file.card.gsd_mm,
        file.card.threshold,
    )
    assert list(file.model.input().shape) == [1, 3, stated["tile_size"], stated["tile_size"]]


def test_the_small_detector_is_the_file_of_format_1_that_was_released():
    """But for its IR version, which was lowered for Deepness."""
    graph = onnx.load(shipped.SMALL_DETECTOR)
    graph.ir_version = 10
    content = graph.SerializeToString()
    released = "4cb0be50d206f3c2b80f50e03688c27274253cbb7071a592aabee68a80e93592"
    assert hashlib.sha256(content).hexdigest() == released
    card = DetectorFile(DetectionOptions(), content).card
    assert card == DetectorFile(DetectionOptions(str(shipped.SMALL_DETECTOR))).card
    assert card.format_version == 1


def with_card(**changes):
    graph = onnx.load(shipped.DETECTOR)
    entry = graph.metadata_props[0]
    entry.value = json.dumps(json.loads(entry.value) | changes)
    if not changes:
        del graph.metadata_props[:]
    return graph.SerializeToString()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: pickle.dumps({"weights": 1}), "pickle"),
        (lambda: shipped.DETECTOR.read_bytes()[:100_000], "damaged"),
        (lambda: b"", "damaged"),
        (with_card, "no Panicle card"),
        (lambda: with_card(format_version=3), "Update Panicle"),
        (lambda: with_card(threshold=7), "threshold"),
        (lambda: with_card(tile_px=1 << 20), "tile_px"),
    ],
)
def test_a_bad_detector_is_refused_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "detector.onnx"
    path.write_bytes(content())
    with pytest.raises(PanicleError, match=cause):
        DetectorFile(DetectionOptions(detector=str(path)))


RACE = """
import sys, threading
from qgis_panicle_plugin.detection.offline_openvino import ov
sys.setswitchinterval(1e-6)
start = threading.Barrier(8)
threads = [
    threading.Thread(target=lambda: (start.wait(), ov.Type.u8.to_dtype())) for _ in range(8)
]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
"""


def test_threads_that_start_inferring_at_once_do_not_hang():
    for _ in range(4):
        assert subprocess.run([sys.executable, "-Ic", RACE], timeout=60).returncode == 0
