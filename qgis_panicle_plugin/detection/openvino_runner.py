"""Runs a detector on the CPU, without torch."""

import os
import queue
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..arrays import Floats, Image
from ..cards.detector import DetectorCard
from ..errors import PanicleError
from .boxes import decode
from .compiling import Compiler
from .offline_openvino import ops, ov
from .runner import require_numbers
from .stages import Graph, Pass, has_fast_integers, whole_passes, windowed_passes


def _suppression() -> ov.Model:
    """Greedy non-maximum suppression, with no cap and no time limit."""
    shapes: list[list[int]] = [[1, -1, 4], [1, 1, -1], []]
    boxes, scores, overlap = inputs = [ops.parameter(shape, np.float32) for shape in shapes]
    kept = ops.non_max_suppression(boxes, scores, np.int64(2**31 - 1), overlap, np.float32(0))
    return ov.Model([kept.output(0)], inputs)


@contextmanager
def _refusing_a_faulty_graph() -> Iterator[None]:
    """Turns OpenVINO's errors, whose last line is the cause, into a message for the user."""
    try:
        yield
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1]
        raise PanicleError(
            f"The detector's network cannot run on a tile ({cause}). Get a fresh copy, or export "
            "it again."
        ) from error


def _require_boxes(output: Floats) -> None:
    """Refuses an output that is not (one tile, x y w h score, anchors), with scores on 0 to 1."""
    if output.ndim != 3 or output.shape[:2] != (1, 5) or not output.size:
        cause = f"has the shape {list(output.shape)}"
    elif output[0, 4].min() < 0 or output[0, 4].max() > 1:
        cause = "has scores outside 0 to 1"
    else:
        return
    raise PanicleError(
        f"The detector's output {cause}, so it is not a box and a score for each anchor. Get a "
        "fresh copy, or export it again."
    )


class OpenVinoRunner:
    """Runs a tile on each of a few streams.

    With `reduced_precision`, that is in bfloat16 and 8-bit integers where they are faster. The
    `graph` is asked for only if nothing was compiled under this `digest` before.
    """

    batch = 1

    def __init__(
        self,
        graph: Graph,
        card: DetectorCard,
        reduced_precision: bool = True,
        digest: str | None = None,
    ) -> None:
        compiler = Compiler(reduced_precision, digest)
        integers = card.pretrained and reduced_precision and has_fast_integers()
        with _refusing_a_faulty_graph():
            if card.pretrained:
                passes = windowed_passes(graph, card.tile_px, compiler, integers)
            else:
                passes = whole_passes(graph, card.tile_px, compiler)
        # Some threads read while others wait for the network.
        self.workers = max(len(passes) + 1, min(2 * len(passes), os.cpu_count() or 1))
        precision = compiler.precision + " and int8" * integers
        self.device = f"cpu ({compiler.processor}; OpenVINO, {precision})"
        exact = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
        suppression = compiler.core.compile_model(
            _suppression(), "CPU", exact | {"ENABLE_CPU_PINNING": False}
        )
        self._idle: queue.SimpleQueue[tuple[Pass, ov.InferRequest]] = queue.SimpleQueue()
        for network in passes:
            self._idle.put((network, suppression.create_infer_request()))

    def __call__(self, images: Image, threshold: float, overlap: float) -> list[Floats]:
        network, suppression = requests = self._idle.get()
        try:
            with _refusing_a_faulty_graph():
                output = network(images)
            require_numbers(np.isfinite(output).all(), self)
            _require_boxes(output)
            boxes = decode(output[0], threshold)
            if len(boxes):
                inputs = [boxes[None, :, :4], boxes[None, None, :, 4], np.float32(overlap)]
                boxes = boxes[suppression.infer(inputs)[0][:, 2]]
            return [boxes.astype(float)]
        finally:
            self._idle.put(requests)
