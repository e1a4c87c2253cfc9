"""Turns a backbone's matrix products into 8-bit integers, which an x86 CPU runs twice as fast."""

import numpy as np

from ..arrays import Floats
from .offline_openvino import ops, ov

STEPS = 255
# How far inputs are scaled to fill their steps, at the cost of their weights (Xiao et al., 2023).
BALANCE = 0.7
# GELU gives nothing lower, and mostly gives values near zero.
LEAST_OF_GELU = -0.2


def quantise(model: ov.Model, weight_bits: int) -> ov.Model:
    """Replaces each product of bounded values and a constant matrix, in a folded, static graph."""
    for product in model.get_ordered_ops():
        inputs = [each.node for each in product.input_values()]
        kinds = [each.get_type_name() for each in (product, *inputs)]
        if kinds != ["MatMul", "Minimum", "Constant"]:
            continue
        capped, matrix = inputs
        raised, high = (each.node for each in capped.input_values())
        values, low = raised.input_values()
        weight = matrix.data if product.get_attributes()["transpose_b"] else matrix.data.T
        bounds = low.node.data.ravel(), high.data.ravel()
        [added] = (each.get_node() for each in product.output(0).get_target_inputs())
        layer = weight, added.input_value(1).node.data.ravel()
        added.output(0).replace(_in_integers(values, bounds, layer, weight_bits).output(0))
    return model


def _in_integers(
    values: ov.Output, bounds: tuple[Floats, Floats], layer: tuple[Floats, Floats], weight_bits: int
) -> ov.Node:
    """Takes (1, patch, input) values, and (output, input) weights with their bias."""
    (low, high), (weight, bias) = bounds, layer
    span = np.maximum(high - low, 1e-6)
    step = span**BALANCE / (np.abs(weight).max(0) + 1e-9) ** (1 - BALANCE)
    step *= (span / step).max() / STEPS
    scaled = weight * step
    unit = np.abs(scaled).max(1, keepdims=True) / (2 ** (weight_bits - 1) - 1) + 1e-12
    rounded = (scaled / unit).round()
    # The rounding of the weights is made to cancel at each input's usual value.
    usual = np.zeros_like(low) if low.min() > LEAST_OF_GELU else (low + high) / 2
    offset = bias + weight @ usual - (rounded * unit) @ ((usual - low) / step)

    # As a convolution, since OpenVINO has no fast integer MatMul for AVX2.
    ends = (np.float32(end).reshape(1, 1, 1, -1) for end in (low, low + STEPS * step))
    line = ops.reshape(values, [1, 1, -1, len(low)], False)
    levels = ops.fake_quantize(line, *ends, np.float32(0), np.float32(STEPS), STEPS + 1)
    kernel = ops.convert(ops.constant(rounded.astype(np.int8)[..., None, None]), np.float32)
    kernel = ops.multiply(kernel, unit.astype(np.float32)[..., None, None])
    picture = ops.transpose(levels, [0, 3, 1, 2])
    summed = ops.convolution(picture, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    shifted = ops.add(summed, np.float32(offset).reshape(1, -1, 1, 1))
    return ops.reshape(ops.transpose(shifted, [0, 2, 3, 1]), [1, -1, len(offset)], False)
