"""The shipped detectors in torch, against OpenVINO."""

from dataclasses import replace

import numpy as np
import onnx
import pytest

from qgis_panicle_plugin import shipped
from qgis_panicle_plugin.detection.detector import Detector, DetectorFile
from qgis_panicle_plugin.detection.openvino_runner import OpenVinoRunner
from qgis_panicle_plugin.detection.torch_runner import TorchRunner
from qgis_panicle_plugin.errors import PanicleError

# For tests of the runners' own logic, which is the same whatever the network.
small_only = pytest.mark.parametrize("file", [shipped.SMALL_DETECTOR], indirect=True, ids=["small"])


def in_float32(file, tile_px=256):
    return OpenVinoRunner(file.graph, replace(file.card, tile_px=tile_px), reduced_precision=False)


@pytest.fixture
def network(file):
    return file.network()


@pytest.fixture(scope="module")
def tiles(picture):
    return np.stack([picture[:256, :256], picture[256:, :256], picture[256:, 256:]])


def test_openvino_and_torch_find_the_same_boxes(file, network, picture):
    partly_black = picture.copy()
    partly_black[:256, 200:] = 0
    tiles = np.stack([partly_black, picture])
    batched = Detector(file.card, TorchRunner(network, "cpu", half=False)).find(tiles)
    detector = Detector(file.card, in_float32(file, 512))
    for tile, expected in zip(tiles, batched, strict=True):
        assert len(expected) > 140 * (file.card.gsd_mm / 2.5) ** 2
        assert detector.find(tile[None])[0] == pytest.approx(expected, abs=0.02)


def test_half_precision_keeps_the_count(file, tiles):
    full, half = (
        len(Detector(file.card, TorchRunner(file.network(), "cpu", half)).find(tiles[:1])[0])
        for half in (False, True)
    )
    assert full > 50 * (file.card.gsd_mm / 2.5) ** 2
    assert half == pytest.approx(full, rel=0.02)


@small_only
def test_a_batch_that_does_not_fit_is_retried_smaller(file, network, tiles):
    detector, room = Detector(file.card, TorchRunner(network, "cpu", half=False)), [3]

    def limit(_, inputs):
        if len(inputs[0]) > room[0]:
            raise RuntimeError("CUDA out of memory")

    network.register_forward_pre_hook(limit)
    expected = np.vstack(detector.find(tiles))
    room[0] = 1
    assert np.vstack(detector.find(tiles)) == pytest.approx(expected, abs=0.01)
    room[0] = 0
    with pytest.raises(RuntimeError, match="out of memory"):
        detector.find(tiles)


@small_only
def test_a_network_that_gives_nan_is_an_error_not_an_empty_field(file, tiles):
    graph = onnx.load(file.path)
    [bias] = (each for each in graph.graph.initializer if each.name == "2.cv3.0.2.bias")
    bias.CopyFrom(onnx.numpy_helper.from_array(np.float32([np.nan]), bias.name))
    broken = DetectorFile(file.options, graph.SerializeToString())
    for runner in (
        in_float32(broken),
        TorchRunner(broken.network(), "cpu", half=False),
    ):
        with pytest.raises(PanicleError, match="not numbers"):
            Detector(file.card, runner).find(tiles[:1])
