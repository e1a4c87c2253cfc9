"""Turns a backbone's matrix products into 8-bit integers, which an x86 CPU runs twice as fast."""

import numpy as np

from ..arrays import Floats
from .offline_openvino import ops, ov

STEPS = 255
# How far inputs are scaled to fill their steps, at the cost of their weights (Xiao et al., 2023).
BALANCE = 0.9


def quantise(model: ov.Model) -> ov.Model:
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
        added.output(0).replace(_in_integers(values, bounds, layer).output(0))
    return model


def _in_integers(
    values: ov.Output, bounds: tuple[Floats, Floats], layer: tuple[Floats, Floats]
) -> ov.Node:
    """Takes (1, patch, input) values around zero, and (output, input) weights with their bias."""
    (low, high), (weight, bias) = bounds, layer
    span = np.maximum(high - low, 1e-6)
    step = span**BALANCE / (np.abs(weight).max(0) + 1e-9) ** (1 - BALANCE)
    step *= (span / step).max() / STEPS
    scaled = weight * step
    # A CPU without VNNI sums each two neighbouring products in 16 bits, which must not overflow.
    largest = np.abs(np.hstack([scaled, scaled[:, ::2] + scaled[:, 1::2]])).max(1, keepdims=True)
    unit = largest / 127 + 1e-12
    rounded = (scaled / unit).round()
    offset = bias + ((rounded * unit) * (low / step)).sum(1)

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
