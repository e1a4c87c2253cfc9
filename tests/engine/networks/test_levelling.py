import numpy as np
import pytest
import torch

from qgis_panicle_plugin.networks.levelling import level


@pytest.fixture
def pixels(canopy):
    return torch.from_numpy(canopy).permute(2, 0, 1)[None] / 255


@pytest.mark.parametrize(("gain", "gamma"), [(0.25, 1), (1, 0.8), (0.7, 1.4)])
def test_exposure_and_gamma_are_undone(pixels, gain, gamma):
    changed = gain * pixels**gamma
    assert (changed - pixels).abs().mean() > 0.06
    assert (level(changed) - level(pixels)).abs().mean() < 0.02


def test_distant_ground_plays_no_part_and_black_stays_black(pixels):
    changed = pixels.clone()
    changed[..., :96], changed[..., 96:128] = 0, 1
    before, after = level(pixels), level(changed)
    assert not after[..., :96].any()
    np.testing.assert_allclose(after[..., 512:], before[..., 512:], atol=1e-3)
    assert level(torch.zeros(1, 3, 64, 64)).eq(0).all()
