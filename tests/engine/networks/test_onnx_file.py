from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch

from qgis_panicle_plugin import shipped
from qgis_panicle_plugin.cards.detector import NETWORKS
from qgis_panicle_plugin.detection.detector import DetectorFile
from qgis_panicle_plugin.detection.offline_openvino import ov
from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.networks.network import Network
from qgis_panicle_plugin.networks.onnx_file import (
    export_network,
    load_network,
    save_detector,
    with_weights,
)
from qgis_panicle_plugin.options.detection import DetectionOptions

PIXELS = np.random.default_rng(0).random((1, 3, 256, 256), np.float32)


def retrained(network):
    """Changes every weight and every norm's statistics, and their layout, as training does."""
    torch.manual_seed(0)
    for values in network.model.state_dict().values():
        if values.is_floating_point():
            values.mul_(0.9 + 0.2 * torch.rand_like(values))
    return network.to(memory_format=torch.channels_last)


def in_torch(network):
    with torch.inference_mode():
        return network.eval()(torch.from_numpy(PIXELS)).numpy()


def as_saved(graph, card, path):
    save_detector(graph, replace(card, tile_px=256, halo_px=32), path)
    assert onnx.load(path).ir_version == 9
    model = DetectorFile(DetectionOptions(str(path))).graph()
    return ov.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(PIXELS)[0]


@pytest.mark.parametrize("path", [shipped.DETECTOR, shipped.SMALL_DETECTOR], ids=lambda p: p.stem)
def test_new_weights_in_a_shipped_graph_give_the_new_networks_output(path, tmp_path):
    base = DetectorFile(DetectionOptions(str(path)))
    network = base.network()
    before, after = in_torch(network), in_torch(retrained(network))
    saved = as_saved(with_weights(base.content, network), base.card, tmp_path / "new.onnx")
    assert np.abs(after - before).max() > 1
    np.testing.assert_allclose(saved, after, rtol=1e-3, atol=1e-3)


def test_an_export_is_its_network_and_is_what_new_weights_would_give(tmp_path):
    design = replace(NETWORKS["yolov8"], width=0.25)
    network = retrained(Network(design))
    exported = export_network(network)
    other = with_weights(exported.SerializeToString(), Network(design))
    assert other != exported
    assert with_weights(other.SerializeToString(), network) == exported
    card = replace(DetectorFile(DetectionOptions()).card, architecture=design)
    saved = as_saved(exported, card, tmp_path / "new.onnx")
    np.testing.assert_allclose(saved, in_torch(network), rtol=1e-3, atol=1e-3)


def test_weights_of_another_width_are_refused():
    base = DetectorFile(DetectionOptions())
    with pytest.raises(PanicleError, match="do not fit"):
        load_network(base.content, replace(base.card.architecture, width=0.3), {})
