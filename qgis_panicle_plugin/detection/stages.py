"""Runs a tile through a network on the CPU: in one go, or with its backbone window by window."""

import platform
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np

from ..arrays import Floats, Image
from ..cards.detector import FEATURES, LEVELLED, WINDOW_PX, WINDOWS
from .compiling import Compiler
from .offline_openvino import ops, ov, passes
from .quantising import quantise

# From (1, row, column, RGB) to the network's output, which is valid until the next call.
Pass = Callable[[Image], Floats]
Graph = Callable[[], ov.Model]


def whole_passes(graph: Graph, tile_px: int, compiler: Compiler) -> list[Pass]:
    """One for each of the compiler's streams."""
    compiled = compiler(f"whole {tile_px}", lambda: _for_tiles(graph(), tile_px))
    return [partial(_output, compiled.create_infer_request()) for _ in range(compiler.streams)]


def has_fast_integers() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def windowed_passes(graph: Graph, tile_px: int, compiler: Compiler, integers: bool) -> list[Pass]:
    """The same for a pretrained network, which is cut before and after its backbone.

    One window's values stay in the processor's cache, and windows without imagery are all alike.
    """

    @cache
    def folded(side_px: int) -> ov.Model:
        model, manager = _for_tiles(graph(), side_px), passes.Manager()
        manager.register_pass(passes.ConstantFolding())
        manager.run_passes(model)
        return model

    def backbone() -> ov.Model:
        model = _between(folded(WINDOW_PX), [WINDOWS], [FEATURES])
        return quantise(model) if integers else model

    builders = {
        f"levelling {tile_px}": lambda: _between(folded(tile_px), [], [LEVELLED, WINDOWS]),
        f"backbone {integers}": backbone,
        f"neck {tile_px}": lambda: _between(folded(tile_px), [LEVELLED, FEATURES], []),
    }
    with ThreadPoolExecutor() as pool:
        stages = list(pool.map(compiler, builders, builders.values()))
    return [
        _WindowedPass(*(stage.create_infer_request() for stage in stages))
        for _ in range(compiler.streams)
    ]


class _WindowedPass:
    def __init__(
        self, levelling: ov.InferRequest, backbone: ov.InferRequest, neck: ov.InferRequest
    ) -> None:
        self._levelling, self._backbone, self._neck = levelling, backbone, neck
        self._of_black: Floats | None = None

    def __call__(self, image: Image) -> Floats:
        levelled = _output(self._levelling, image)
        windows = self._levelling.get_output_tensor(1).data
        features = self._neck.get_input_tensor(1).data
        for number, window in enumerate(windows):
            features[number] = self._encode(window[None])[0]
        return _output(self._neck, levelled)

    def _encode(self, window: Floats) -> Floats:
        if window.any():
            return _output(self._backbone, window)
        if self._of_black is None:
            self._of_black = _output(self._backbone, np.zeros_like(window)).copy()
        return self._of_black


def _output(request: ov.InferRequest, values: Image | Floats) -> Floats:
    """The first output for this first input."""
    request.start_async({0: values}, share_inputs=True)
    request.wait()
    return request.get_output_tensor(0).data


def _for_tiles(model: ov.Model, tile_px: int) -> ov.Model:
    """A copy of the network that takes one tile of 8-bit pixels, and gives float32."""
    model = model.clone()
    model.reshape([1, 3, tile_px, tile_px])
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().convert_element_type(ov.Type.f32).scale(255.0)
    steps.output().tensor().set_element_type(ov.Type.f32)
    return steps.build()


def _between(model: ov.Model, starts: list[str], ends: list[str]) -> ov.Model:
    """The part of a graph between some named values. No names stand for its own ends."""
    model = model.clone()
    named = {name: out for op in model.get_ops() for out in op.outputs() for name in out.names}
    if missing := {*starts, *ends} - named.keys():
        raise RuntimeError(f"it has no {min(missing)}")
    inputs = [ops.parameter(named[name].partial_shape, np.float32) for name in starts]
    for name, parameter in zip(starts, inputs, strict=True):
        named[name].replace(parameter.output(0))
    outputs = [named[name] for name in ends] or [model.get_result().input_value(0)]
    return ov.Model(outputs, inputs or model.get_parameters())
