"""A GPU that fails. It is a mock: torch on the CPU, with faults put in."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from qgis_panicle_plugin import shipped
from qgis_panicle_plugin.detection.detector import Detector, DetectorFile
from qgis_panicle_plugin.detection.gpu_runner import GpuRunner
from qgis_panicle_plugin.detection.openvino_runner import OpenVinoRunner
from qgis_panicle_plugin.detection.torch_runner import TorchRunner
from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.options.detection import DetectionOptions


@pytest.fixture(scope="module")
def small():
    return DetectorFile(DetectionOptions(str(shipped.SMALL_DETECTOR)))


@pytest.fixture(scope="module")
def on_cpu(small):
    return OpenVinoRunner(small.graph, replace(small.card, tile_px=128, halo_px=32), False)


@pytest.fixture
def counts_right(small, on_cpu, canopy):
    """Runs two batches at once, and holds their boxes to the CPU's."""
    batches = canopy[:512, :128].reshape(2, 2, 128, 128, 3).copy()
    cpu = Detector(small.card, on_cpu)
    expected = np.vstack([cpu.find(tile[None])[0] for batch in batches for tile in batch])

    def check(runner):
        with ThreadPoolExecutor(2) as pool:
            found = list(pool.map(Detector(small.card, runner).find, batches))
        assert len(expected) > 20
        assert np.vstack([*found[0], *found[1]]) == pytest.approx(expected, abs=0.02)

    return check


def fail(*_, **__):
    raise RuntimeError("CUDA out of memory. Tried to allocate 20 MiB.\nSee the documentation.")


def test_nan_in_float16_is_run_again_in_float32(small, counts_right, monkeypatch):
    forward = TorchRunner._forward

    def spoilt(self, pixels):
        if "f16" in self.device:
            return pixels.new_ones(len(pixels), 5, 9) * np.nan
        return forward(self, pixels)

    monkeypatch.setattr(TorchRunner, "_forward", spoilt)
    runner = GpuRunner(small.network(), "cpu", None)
    assert runner.device == "cpu (torch, f16)"
    counts_right(runner)
    assert runner.device == "cpu (torch, f32)"


@pytest.mark.parametrize("step", ["__init__", "_forward"])
def test_the_cpu_takes_over_with_one_line(small, on_cpu, counts_right, monkeypatch, caplog, step):
    monkeypatch.setattr(TorchRunner, step, fail)
    runner = GpuRunner(small.network(), "cpu", lambda: on_cpu)
    counts_right(runner)
    assert runner.device == on_cpu.device
    assert caplog.messages == [
        "The GPU cannot run the detector (CUDA out of memory), so the CPU does the work."
    ]


def test_a_job_knows_from_its_start_that_the_cpu_has_taken_over(small, monkeypatch):
    # Torch's device "meta" holds no values, so it fails as soon as one is read.
    monkeypatch.setattr("qgis_panicle_plugin.detection.detector.choose_device", lambda _: "meta")
    monkeypatch.setattr(small, "card", replace(small.card, tile_px=128, halo_px=32))
    assert "OpenVINO" in small.load().runner.device


def test_a_gpu_that_was_asked_for_by_name_is_not_replaced(small, counts_right, monkeypatch):
    monkeypatch.setattr(TorchRunner, "_forward", fail)
    with pytest.raises(PanicleError, match=r"out of memory\). Run with --device cpu"):
        counts_right(GpuRunner(small.network(), "cpu", None))
