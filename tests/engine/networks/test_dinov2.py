import torch

from qgis_panicle_plugin.detection.backbone import published_weights
from qgis_panicle_plugin.networks.dinov2 import Dinov2


def test_a_learnt_change_counts_as_it_trained_and_leaves_the_published_weights_alone():
    torch.manual_seed(0)
    published = {name: torch.tensor(values) for name, values in published_weights().items()}
    encoder, window = Dinov2(published), torch.rand(1, 3, 256, 256)
    before = encoder(window)
    before[..., 0].sum().backward()
    assert {name.split(".")[-1] for name, _ in encoder.named_parameters()} == {"up", "down"}
    with torch.no_grad():
        for values in encoder.parameters():
            values -= 0.1 * values.grad.sign()
        trained, counting = encoder(window), encoder.eval()(window)
    assert (trained - before).abs().mean() > 0.1
    torch.testing.assert_close(counting, trained, atol=5e-3, rtol=1e-3)
    assert sum(values.numel() for values in encoder.state_dict().values()) < 1e6
