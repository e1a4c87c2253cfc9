import pytest
import torch

from qgis_panicle_plugin.networks.count_loss import count_loss

# Three panicles, then a twin of the first, a tip of the second, and one on unlabelled ground.
BOXES = [[0, 0, 40, 40], [100, 0, 160, 60], [200, 0, 240, 40]]
BOXES += [[2, 2, 42, 42], [100, 0, 128, 28], [300, 0, 340, 40]]


@pytest.mark.parametrize(("count", "direction"), [(1, 1), (6, -1)])
def test_only_counted_boxes_are_moved_towards_the_true_count(count, direction):
    logits = torch.tensor([[1.0, 0.8, 0.6, 0.5, 0.4, 0.9]], requires_grad=True)
    labelled = torch.arange(6)[None] < 5
    count_loss(logits, torch.tensor([BOXES]).float(), labelled, torch.tensor([count])).backward()
    assert logits.grad.sign().tolist() == [[direction] * 3 + [0] * 3]


def test_crops_are_counted_apart():
    logits, boxes = torch.full((2, 3), 9.0), torch.tensor([BOXES[:3]] * 2).float()
    right, wrong = (
        count_loss(logits, boxes, logits > 0, torch.tensor(counts)) for counts in ([3, 3], [6, 0])
    )
    assert right == pytest.approx(0, abs=1e-6)
    assert wrong > 0.3
