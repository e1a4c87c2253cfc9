"""Reads a detector's ONNX graph, without torch, and makes it whole."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..cards.detector import INPUT_PREFIX, DetectorCard
from ..errors import PanicleError
from .offline_openvino import ops, ov

# In ultralytics, nms=True adds a suppression that caps the boxes, and nms=False a head that does.
HOW_TO_EXPORT = (
    "Export a detect model with `yolo export format=onnx`, one imgsz, and no batch or nms. Add "
    "end2end=False if your ultralytics has that setting."
)
# An ONNX tensor whose values are in another file, wherever it lies in the graph, names that file
# under this key. The byte before the key ends its length: 8, or 0 if the length is padded.
_OTHER_FILE_KEY = re.compile(rb"location(?<=[\x08\x00]location)")


def read_onnx(content: bytes, path: Path) -> tuple[ov.Model, dict[str, str]]:
    """The network and its metadata. A graph that would make us read another file is refused."""
    if _OTHER_FILE_KEY.search(content):
        raise PanicleError(
            f"{path} keeps weights in another file (external data), which Panicle never opens. "
            "Save the detector as one ONNX file."
        )
    try:
        model = ov.Core().read_model(content)
        has_metadata = model.has_rt_info("framework")
        stated = model.get_rt_info("framework").astype(dict) if has_metadata else {}
        return model, {name: value.astype(str) for name, value in stated.items()}
    except (RuntimeError, UnicodeError) as error:
        raise PanicleError(
            f"{path} is damaged, or is not an ONNX detector. Get a fresh copy."
        ) from error


def require_tile_input(model: ov.Model, card: DetectorCard, path: Path) -> None:
    """Refuses a network that does not take one RGB tile of the card's size.

    A fixed batch or size is built into a graph's constants, so feeding it another gives nonsense.
    """
    tile = ov.PartialShape([1, 3, card.tile_px, card.tile_px])
    # A pretrained network's other inputs are its backbone's weights.
    images = model.inputs[:1] if card.pretrained else model.inputs
    fits = [each.element_type.is_real() and each.partial_shape.compatible(tile) for each in images]
    if fits != [True]:
        takes = " and ".join(
            f"{each.element_type.get_type_name()} {each.partial_shape}" for each in images[:3]
        )
        remedy = "Get a fresh copy." if card.architecture else HOW_TO_EXPORT
        raise PanicleError(
            f"{path} takes {takes or 'no input'}, and not one picture of f32 {tile}. {remedy}"
        )


def supply_weights(model: ov.Model, weights: Mapping[str, Floats], path: Path) -> ov.Model:
    """A copy of a graph in which its backbone's inputs have become these constants."""
    model = model.clone()
    for parameter in model.get_parameters()[1:]:
        values = weights.get(parameter.friendly_name.removeprefix(INPUT_PREFIX))
        if values is None or parameter.partial_shape != ov.PartialShape(list(values.shape)):
            raise PanicleError(f"{path} does not fit its backbone. Get a fresh copy.")
        parameter.output(0).replace(ops.constant(values).output(0))
        model.remove_parameter(parameter)
    return model


def keep_classes(model: ov.Model, classes: list[bool], path: Path) -> None:
    """Leaves a network of several classes with one score, the best among those that are true."""
    shape = ov.PartialShape([-1, 4 + len(classes), -1])
    if len(model.outputs) != 1 or not model.output().partial_shape.compatible(shape):
        raise PanicleError(
            f"The output of {path} is not a box and a score for each of its classes. "
            f"{HOW_TO_EXPORT}"
        )

    def scored(output: ov.Output) -> ov.Node:
        boxes = ops.gather(output, np.arange(4), 1)
        scores = ops.reduce_max(ops.gather(output, np.flatnonzero(classes) + 4, 1), 1, True)
        return ops.concat([boxes, scores], 1)

    steps = ov.preprocess.PrePostProcessor(model)
    steps.output().postprocess().custom(ov.utils.decorators.custom_preprocess_function(scored))
    steps.build()
