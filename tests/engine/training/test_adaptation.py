"""Training on a GPU that fails. The GPU and the trainer are mocks."""

from types import SimpleNamespace

import pytest
import torch

from qgis_panicle_plugin.detection import devices
from qgis_panicle_plugin.detection.detector import DetectorFile
from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.networks.network import Network
from qgis_panicle_plugin.options.detection import DetectionOptions
from qgis_panicle_plugin.options.training import TrainingOptions
from qgis_panicle_plugin.training import adaptation


@pytest.fixture
def adapt(monkeypatch, tmp_path):
    """Runs `adapt` with a GPU that is out of memory, and gives the devices that it tried."""
    tried = []

    def trainer(network, crops, folder, device, watch):
        tried.append(device)
        if device == "cuda":
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20 MiB.")
        folder.mkdir(parents=True)
        return SimpleNamespace(finish=(folder / adaptation.LOSSES).touch)

    monkeypatch.setattr(devices, "choose_device", lambda wanted: "cuda")
    monkeypatch.setattr(adaptation, "working_scale", lambda *_: (2.5, 4))
    monkeypatch.setattr(adaptation, "Trainer", trainer)
    monkeypatch.setattr(adaptation, "Crops", lambda *_: None)

    def run(device):
        options = TrainingOptions(network="yolov8", width=0.25, device=device)
        adaptation.adapt(DetectorFile(DetectionOptions()), [], options, tmp_path / "losses.csv")
        return tried

    return run


def test_the_cpu_trains_where_the_gpu_cannot_start(adapt, caplog):
    assert adapt("auto") == ["cuda", "cpu"]
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == [
        "The GPU cannot train the network (CUDA out of memory), so the CPU does the work."
    ]
    with pytest.raises(PanicleError, match="--device cuda cannot train"):
        adapt("cuda")


def test_work_that_a_gpu_has_saved_is_left_to_be_resumed(adapt, monkeypatch):
    monkeypatch.setattr(adaptation, "progress_of", lambda folder: (900, 600.0))
    with pytest.raises(PanicleError, match="last checkpoint"):
        adapt("auto")


def test_a_card_without_bfloat16_trains_in_float32(monkeypatch):
    """Such as a GTX 1650, on which float16 gives NaN."""
    casts, training = [], SimpleNamespace(training=True)
    monkeypatch.setattr(torch, "autocast", lambda device, dtype, **_: casts.append(dtype))
    for has_it in (False, True):
        monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda has_it=has_it, **_: has_it)
        Network.precision(training, torch.device("cuda"))
        assert casts == [torch.bfloat16] * has_it
