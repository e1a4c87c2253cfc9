import numpy as np
import pytest

from qgis_panicle_plugin.detection.offline_openvino import ops, ov
from qgis_panicle_plugin.detection.quantising import quantise


@pytest.mark.parametrize(("bits", "most_error"), [(8, 0.03), (7, 0.05)])
def test_a_product_in_integers_is_close_and_unbiased(bits, most_error):
    """Its inputs differ in range and centre, as DINOv2's do."""
    rng = np.random.default_rng(0)
    values = np.float32(
        (rng.normal(size=(1, 500, 64)) + rng.normal(0, 3, 64)) * rng.gamma(2, 1, 64)
    )
    weight, bias = np.float32(rng.normal(size=(48, 64))), np.float32(rng.normal(size=48))
    given = ops.parameter(values.shape, np.float32)
    bounded = ops.minimum(ops.maximum(given, values.min(1)), values.max(1))
    model = ov.Model([ops.add(ops.matmul(bounded, weight, False, True), bias)], [given])

    quantised = quantise(model, bits)
    assert "MatMul" not in {op.get_type_name() for op in quantised.get_ops()}
    # Eight bits overflow on a CPU without VNNI, so those are only simulated.
    settings = {"INFERENCE_PRECISION_HINT": "f32", "LP_TRANSFORMS_MODE": bits == 7}
    exact = values @ weight.T + bias
    errors = (ov.compile_model(quantised, "CPU", settings)(values)[0] - exact) / exact.std(1)
    assert errors.std() < most_error
    assert np.abs(errors.mean(1)).max() < most_error / 2
