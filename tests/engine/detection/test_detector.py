"""The shipped detector file, on each runner."""

import json
import pickle

import cv2
import numpy as np
import onnx
import pytest

from qgis_panicle_plugin import shipped
from qgis_panicle_plugin.detection import devices
from qgis_panicle_plugin.detection.detector import Detector, DetectorFile
from qgis_panicle_plugin.detection.openvino_runner import OpenVinoRunner
from qgis_panicle_plugin.detection.torch_runner import TorchRunner
from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.networks.onnx_file import load_network
from qgis_panicle_plugin.options import DetectionOptions


@pytest.fixture(scope="module")
def file():
    return DetectorFile(DetectionOptions(device="cpu"))


@pytest.fixture
def network(file):
    return load_network(shipped.DETECTOR.read_bytes(), file.card.architecture)


@pytest.fixture(scope="module")
def tiles(canopy):
    image = cv2.resize(canopy, (512, 512), interpolation=cv2.INTER_AREA)
    return np.stack([image[:256, :256], image[256:, :256], image[256:, 256:]])


def test_openvino_and_torch_run_the_same_network(file, network, tiles):
    batched = TorchRunner(network, "cpu", half=False)(tiles)
    runner = OpenVinoRunner(file.model, 256, reduced_precision=False)
    assert batched[:, 4].max() > 0.4
    assert np.concatenate([runner(tile[None]) for tile in tiles]) == pytest.approx(
        batched, abs=0.02
    )


def test_half_precision_keeps_the_count(file, network, tiles):
    full, half = (
        len(Detector(file.card, TorchRunner(network, "cpu", half)).find(tiles[:1])[0])
        for half in (False, True)
    )
    assert full > 50
    assert half == pytest.approx(full, rel=0.02)


def test_a_batch_that_does_not_fit_is_retried_smaller(network, tiles):
    expected = TorchRunner(network, "cpu", half=False)(tiles)
    room = [1]

    def limit(_, inputs):
        if len(inputs[0]) > room[0]:
            raise RuntimeError("CUDA out of memory")

    network.register_forward_pre_hook(limit)
    runner = TorchRunner(network, "cpu", half=False)
    assert runner(tiles) == pytest.approx(expected, abs=0.01)
    room[0] = 0
    with pytest.raises(PanicleError, match="--device cpu"):
        runner(tiles)


def with_card(**changes):
    graph = onnx.load(shipped.DETECTOR)
    [entry] = graph.metadata_props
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
        (lambda: with_card(format_version=2), "Update Panicle"),
        (lambda: with_card(threshold=7), "threshold"),
        (lambda: with_card(tile_px=1 << 20), "tile_px"),
    ],
)
def test_a_bad_detector_is_refused_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "detector.onnx"
    path.write_bytes(content())
    with pytest.raises(PanicleError, match=cause):
        DetectorFile(DetectionOptions(detector=str(path)))


def test_auto_takes_a_gpu_if_there_is_one(monkeypatch):
    monkeypatch.setattr(devices.shutil, "which", lambda name: name)
    monkeypatch.setattr(devices, "_gpus", lambda: ["cuda"])
    assert [devices.choose_device(name) for name in ("auto", "cpu")] == ["cuda", "cpu"]
    with pytest.raises(PanicleError, match="--device mps cannot be used"):
        devices.choose_device("mps")
