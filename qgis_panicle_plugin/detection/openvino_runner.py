"""Reads ONNX detectors and runs them on the CPU, without torch."""

import queue
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from ..arrays import Floats, Image
from ..errors import PanicleError
from .card import CARD_KEY

# OpenVINO's converter reports every import to Intel. With this entry, it is never imported.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino as ov  # noqa: E402

MOST_STREAMS = 4


def read_onnx(content: bytes, path: Path) -> tuple[ov.Model, str]:
    """The network and its card's JSON."""
    try:
        model = ov.Core().read_model(content)
    except RuntimeError as error:
        raise PanicleError(
            f"{path} is damaged, or is not an ONNX detector. Get a fresh copy."
        ) from error
    if not model.has_rt_info(["framework", CARD_KEY]):
        raise PanicleError(
            f"{path} has no Panicle card, so its scale and threshold are unknown. Give a detector "
            "made by Panicle."
        )
    return model, model.get_rt_info(["framework", CARD_KEY]).astype(str)


class OpenVinoRunner:
    """Runs a tile on each of a few streams, in bfloat16 where the CPU has it."""

    batch = 1

    def __init__(self, model: ov.Model, tile_px: int, reduced_precision: bool = True) -> None:
        model = model.clone()
        model.reshape([1, 3, tile_px, tile_px])
        steps = ov.preprocess.PrePostProcessor(model)
        steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
        steps.input().model().set_layout(ov.Layout("NCHW"))
        steps.input().preprocess().convert_element_type(ov.Type.f32).scale(255.0)
        core = ov.Core()
        # ARM's default, float16, would round the coordinates of boxes.
        has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        precision = "bf16" if has_bf16 and reduced_precision else "f32"
        settings = {
            "PERFORMANCE_HINT": "THROUGHPUT",
            "NUM_STREAMS": min(MOST_STREAMS, core.get_property("CPU", "RANGE_FOR_STREAMS")[1]),
            "INFERENCE_PRECISION_HINT": precision,
            "ENABLE_CPU_PINNING": False,
        }
        # Compiling takes longer than a small job does. A cluster's home folder may be read-only.
        with suppress(OSError):
            settings["CACHE_DIR"] = str(user_cache_path("panicle", False, ensure_exists=True))
        compiled = core.compile_model(steps.build(), "CPU", settings)
        self.workers = int(compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS"))
        name = core.get_property("CPU", "FULL_DEVICE_NAME").strip()
        self.device = f"cpu ({name}; OpenVINO, {precision})"
        self._idle: queue.SimpleQueue[ov.InferRequest] = queue.SimpleQueue()
        for _ in range(self.workers):
            self._idle.put(compiled.create_infer_request())

    def __call__(self, images: Image) -> Floats:
        request = self._idle.get()
        try:
            request.start_async(images, share_inputs=True)
            request.wait()
            return np.array(request.get_output_tensor().data)
        finally:
            self._idle.put(request)
