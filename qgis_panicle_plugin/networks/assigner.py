"""Chooses the anchors that learn each panicle."""

import torch
from torch import Tensor, nn

TOP = 10
SMALLEST_PX = 8


class SparseAssigner(nn.Module):
    """YOLOv8's task-aligned assignment for one class, scoring only anchors inside each box.

    ultralytics scores every anchor against the fullest image's number of boxes, which in dense
    rice takes as long as the network.
    """

    def forward(
        self, scores: Tensor, boxes: Tensor, anchors: Tensor, _: Tensor, truth: Tensor, real: Tensor
    ) -> tuple[None, Tensor, Tensor, Tensor, None]:
        """Each anchor's target box and score, and whether it has one, in ultralytics' order."""
        image = real[..., 0].nonzero()[:, 0]
        truth = truth[real[..., 0] > 0]
        centre = (truth[:, :2] + truth[:, 2:]) / 2
        reach = (truth[:, 2:] - truth[:, :2]).clamp(min=SMALLEST_PX) / 2
        inside = (anchors[:, 0] - centre[:, :1]).abs_() < reach[:, :1]
        inside &= (anchors[:, 1] - centre[:, 1:]).abs_() < reach[:, 1:]
        panicle, anchor = inside.nonzero().T
        slot = image[panicle] * len(anchors) + anchor
        overlap = _paired_iou(boxes.flatten(0, 1)[slot], truth[panicle])
        fit = scores.flatten()[slot].sqrt() * overlap**6

        best = _rank(panicle, fit) < TOP
        panicle, slot, overlap, fit = panicle[best], slot[best], overlap[best], fit[best]
        sole = _rank(slot, overlap) == 0
        panicle, slot, overlap, fit = panicle[sole], slot[sole], overlap[sole], fit[sole]

        def peak(values: Tensor) -> Tensor:
            return values.new_zeros(len(truth)).scatter_reduce(0, panicle, values, "amax")[panicle]

        target_boxes, target_scores = torch.zeros_like(boxes), torch.zeros_like(scores)
        assigned = torch.zeros_like(scores[..., 0], dtype=torch.bool)
        target_boxes.view(-1, 4)[slot] = truth[panicle]
        # The root is ours: without it, a panicle that is plain to see but hard to box scores so
        # low that counts hang on the threshold.
        target_scores.view(-1)[slot] = (fit * peak(overlap) / (peak(fit) + 1e-12)).sqrt()
        assigned.view(-1)[slot] = True
        return None, target_boxes, target_scores, assigned, None


def _paired_iou(a: Tensor, b: Tensor) -> Tensor:
    common = torch.minimum(a[:, 2:], b[:, 2:]) - torch.maximum(a[:, :2], b[:, :2])
    shared = common.clamp(min=0).prod(1)
    return shared / ((a[:, 2:] - a[:, :2]).prod(1) + (b[:, 2:] - b[:, :2]).prod(1) - shared + 1e-7)


def _rank(group: Tensor, value: Tensor) -> Tensor:
    """Each value's place in its group, 0 for the largest."""
    order = value.argsort(descending=True)
    groups, by_group = group[order].sort(stable=True)
    places = torch.arange(len(group), device=group.device) - torch.searchsorted(groups, groups)
    return torch.empty_like(places).scatter_(0, order[by_group], places)
