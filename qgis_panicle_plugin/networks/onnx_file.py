"""The detector file: one ONNX graph that also holds its card and its torch weights by name."""

import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import msgspec
import onnx
import torch

from ..arrays import Floats
from ..cards.detector import (
    CARD_KEY,
    FEATURES,
    INPUT_PREFIX,
    LEVELLED,
    WINDOWS,
    Architecture,
    DetectorCard,
)
from ..errors import PanicleError
from .network import Network

_ENCODER = "0.encoder."
# Torch writes 10, which adds nothing that we use, and which Deepness's onnxruntime 1.17 refuses.
IR_VERSION = 9


def export_network(network: Network) -> onnx.ModelProto:
    """Traces a network into a graph for any batch, and any sides that are multiples of 32.

    Norms stay unfolded, so that the file can be trained on. A pretrained backbone's weights are
    left out, and become inputs. Tracing can take minutes: see `with_weights`.
    """
    sides = {axis: 32 * torch.export.Dim(name, max=128) for axis, name in ((2, "h"), (3, "w"))}
    with warnings.catch_warnings(action="ignore"), _showing_inner_values(network) as names:
        program = torch.onnx.export(
            network.model.eval().cpu().to(memory_format=torch.contiguous_format),
            (torch.zeros(2, 3, 352, 544),),
            input_names=["images"],
            output_names=["output0", *names],
            dynamic_shapes=({0: torch.export.Dim("batch"), **sides},),
            opset_version=18,
            optimize=False,
            verbose=False,
        )
    graph = cast(torch.onnx.ONNXProgram, program).model_proto
    # The exporter notes source paths and stack traces on everything.
    inner = graph.graph
    for part in (inner, *inner.node, *inner.input, *inner.output, *inner.initializer):
        del part.metadata_props[:]
    del inner.value_info[:], inner.output[1:]
    _leave_out_backbone(inner)
    return graph


@contextmanager
def _showing_inner_values(network: Network) -> Iterator[list[str]]:
    """Makes outputs of the values around a pretrained backbone, so that they get names."""
    if not network.design.pretrained:
        yield []
        return
    values: dict[str, torch.Tensor] = {}
    backbone, names = network.pretrained, [LEVELLED, WINDOWS, FEATURES]
    with (
        backbone.fine.register_forward_pre_hook(lambda _, x: values.update({LEVELLED: x[0]})),
        backbone.encoder.register_forward_hook(
            lambda _, x, y: values.update({WINDOWS: x[0], FEATURES: y})
        ),
        network.model.register_forward_hook(lambda _, x, y: (y, *map(values.get, names))),
    ):
        yield names


def with_weights(content: bytes, network: Network) -> onnx.ModelProto:
    """The graph of a detector file, with the weights of a network that was loaded from it.

    Fine-tuning changes only the weights, so this gives what `export_network` would, at once.
    """
    graph, weights = onnx.load_from_string(content), network.model.state_dict()
    for tensor in graph.graph.initializer:
        if tensor.name in weights:
            values = weights[tensor.name].cpu().numpy()
            tensor.CopyFrom(onnx.numpy_helper.from_array(values, tensor.name))
    return graph


def _leave_out_backbone(graph: onnx.GraphProto) -> None:
    names = {}
    for index, tensor in reversed(list(enumerate(graph.initializer))):
        if tensor.name.startswith(_ENCODER) and "/" in tensor.name:
            name = INPUT_PREFIX + tensor.name.removeprefix(_ENCODER).replace("/", ".")
            names[tensor.name] = name
            graph.input.append(
                onnx.helper.make_tensor_value_info(name, tensor.data_type, tensor.dims)
            )
            del graph.initializer[index]
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]


def save_detector(graph: onnx.ModelProto, card: DetectorCard, path: Path) -> None:
    path.write_bytes(detector_content(graph, card))


def detector_content(graph: onnx.ModelProto, card: DetectorCard) -> bytes:
    """The bytes of a detector file with this graph and card, for one tile of the card's size.

    A detector that needs no pretrained backbone also gets the settings that Deepness reads.
    """
    deepness = {
        "model_type": "Detector",
        "det_type": "YOLO_Ultralytics",
        "class_names": {"0": "panicle"},
        "resolution": card.gsd_mm and card.gsd_mm / 10,
        "tile_size": card.tile_px,
        "tiles_overlap": round(200 * card.halo_px / card.tile_px),
        "det_conf": card.threshold,
        "det_iou_thresh": card.overlap,
    }
    properties = {
        name: json.dumps(value) for name, value in deepness.items() if not card.pretrained
    }
    onnx.helper.set_model_props(graph, {CARD_KEY: msgspec.json.encode(card).decode(), **properties})
    shape = [1, 3, card.tile_px, card.tile_px]
    tile = onnx.helper.make_tensor_value_info("images", onnx.TensorProto.FLOAT, shape)
    graph.graph.input[0].CopyFrom(tile)
    graph.ir_version = IR_VERSION
    return graph.SerializeToString()


def load_network(content: bytes, design: Architecture, backbone: Mapping[str, Floats]) -> Network:
    """Builds the network of a detector file that `DetectorFile` has checked."""
    network = Network(design, backbone)
    weights = {
        tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load_from_string(content).graph.initializer
    }
    unfit = PanicleError(
        "The detector's weights do not fit the architecture in its card, so torch cannot run it. "
        "Run with --device cpu, or get a fresh copy."
    )
    try:
        missing = network.model.load_state_dict(weights, strict=False).missing_keys
    except RuntimeError as error:
        raise unfit from error
    # The graph leaves out what only training uses.
    if any(".cover." not in name and ".dfl." not in name for name in missing):
        raise unfit
    return network
