import numpy as np
import pytest
import torch

from qgis_panicle_plugin.detection.card import Architecture, DetectorCard
from qgis_panicle_plugin.detection.detector import DetectorFile
from qgis_panicle_plugin.detection.torch_runner import TorchRunner
from qgis_panicle_plugin.networks.onnx_file import export_network, save_detector
from qgis_panicle_plugin.networks.reu_yolo import REUYOLO
from qgis_panicle_plugin.options import DetectionOptions
from qgis_panicle_plugin.training.crops import Source
from qgis_panicle_plugin.training.simulated import simulated_canopy
from qgis_panicle_plugin.training.trainer import Crops, Schedule, load_checkpoint, train


def test_training_learns_resumes_and_ends_in_a_detector_file(tmp_path, canopy):
    torch.manual_seed(0)
    design, sources = (
        Architecture(width=0.25),
        [Source([simulated_canopy(np.random.default_rng(3))], 1)],
    )
    for epochs in (2, 3):
        schedule = Schedule(epochs, 0.01, 0.005, seed=0, steps=12, batch=4, crop_px=96)
        train(REUYOLO(design), Crops(sources, schedule, 2.5), tmp_path, "cpu")
    losses = np.genfromtxt(tmp_path / "results.csv", delimiter=",", names=True)
    assert losses["epoch"].tolist() == [1, 2, 3]
    assert losses["trainbox_loss"][2] < 0.9 * losses["trainbox_loss"][0]
    assert not list(tmp_path.rglob("*.pt"))

    network, path = REUYOLO(design), tmp_path / "detector.onnx"
    load_checkpoint(network, tmp_path)
    card = DetectorCard(1, "test", design, 2.5, 4, 256, 64, 0.3, 0.5, ("simulated",), {})
    save_detector(export_network(network), card, path)
    detector = DetectorFile(DetectionOptions(detector=str(path), device="cpu")).load()
    tile = np.ascontiguousarray(canopy[None, :256, :256])
    expected = TorchRunner(network, "cpu", half=False)(tile)
    assert detector.card == card
    assert detector.runner(tile)[0, 4] == pytest.approx(expected[0, 4], abs=0.03)
