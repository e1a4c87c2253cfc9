import numpy as np
import pytest

from qgis_panicle_plugin.detection.offline_openvino import ops, ov
from qgis_panicle_plugin.detection.quantising import quantise


def in_integers(values, weight, bias):
    given = ops.parameter(values.shape, np.float32)
    bounded = ops.minimum(ops.maximum(given, values.min(1)), values.max(1))
    return quantise(ov.Model([ops.add(ops.matmul(bounded, weight, False, True), bias)], [given]))


@pytest.fixture
def layer():
    """Its inputs differ in range, as DINOv2's do."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1, 500, 64)) * rng.gamma(2, 1, 64)
    return [np.float32(x) for x in (values, rng.normal(size=(48, 64)), rng.normal(size=48))]


def test_a_product_in_integers_is_close_and_unbiased(layer):
    values, weight, bias = layer
    model, exact = in_integers(*layer), values @ weight.T + bias
    assert "MatMul" not in {op.get_type_name() for op in model.get_ops()}
    found = ov.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(values)[0]
    errors = (found - exact) / exact.std(1)
    assert errors.std() < 0.03
    assert np.abs(errors.mean(1)).max() < 0.015


def test_no_two_neighbouring_products_overflow_16_bits(layer):
    ops_of = in_integers(*layer).get_ops()
    [kernel] = (op.data for op in ops_of if op.get_output_element_type(0) == ov.Type.i8)
    pairs = kernel.astype(int).reshape(-1, 2)
    assert 255 * max(pairs.clip(0).sum(1).max(), (-pairs).clip(0).sum(1).max()) < 2**15
