"""Chooses the anchors that learn each panicle."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

TOP = 10
# For the central assigner: a box's side for each anchor that it gets, the fewest and the most
# anchors, and the IoU that earns a full score.
PX_AN_ANCHOR, ANCHORS, GOOD_OVERLAP = 3.5, (6, 30), 0.65


class Pairs(NamedTuple):
    """Panicles with the anchors in their boxes. `offset` is from the middle, in half sides."""

    panicle: Tensor
    slot: Tensor
    overlap: Tensor
    score: Tensor
    offset: Tensor
    size: Tensor

    @property
    def fit(self) -> Tensor:
        return self.score.sqrt() * self.overlap**6

    def only(self, kept: Tensor) -> "Pairs":
        return Pairs(*(column[kept] for column in self))


class SparseAssigner(nn.Module):
    """YOLOv8's task-aligned assignment for one class, scoring only anchors inside each box.

    ultralytics scores every anchor against the fullest image's number of boxes, which in dense
    rice takes as long as the network.
    """

    smallest_px = 8

    def forward(
        self, scores: Tensor, boxes: Tensor, anchors: Tensor, _: Tensor, truth: Tensor, real: Tensor
    ) -> tuple[None, Tensor, Tensor, Tensor, None]:
        """Each anchor's target box and score, and whether it has one, in ultralytics' order."""
        image = real[..., 0].nonzero()[:, 0]
        truth = truth[real[..., 0] > 0]
        centre = (truth[:, :2] + truth[:, 2:]) / 2
        half = (truth[:, 2:] - truth[:, :2]).clamp(min=self.smallest_px) / 2
        inside = (anchors[:, 0] - centre[:, :1]).abs_() < half[:, :1]
        inside &= (anchors[:, 1] - centre[:, 1:]).abs_() < half[:, 1:]
        panicle, anchor = inside.nonzero().T
        slot = image[panicle] * len(anchors) + anchor
        overlap = _paired_iou(boxes.flatten(0, 1)[slot], truth[panicle])
        offset = (anchors[anchor] - centre[panicle]) / half[panicle]
        pairs = Pairs(panicle, slot, overlap, scores.flatten()[slot], offset, 2 * half[panicle])

        pairs = pairs.only(self.chosen(pairs))
        pairs = pairs.only(_rank(pairs.slot, pairs.overlap) == 0)
        target_boxes, target_scores = torch.zeros_like(boxes), torch.zeros_like(scores)
        assigned = torch.zeros_like(scores[..., 0], dtype=torch.bool)
        target_boxes.view(-1, 4)[pairs.slot] = truth[pairs.panicle]
        target_scores.view(-1)[pairs.slot] = self.target_scores(pairs, len(truth))
        assigned.view(-1)[pairs.slot] = True
        return None, target_boxes, target_scores, assigned, None

    def chosen(self, pairs: Pairs) -> Tensor:
        return _rank(pairs.panicle, pairs.fit) < TOP

    def target_scores(self, pairs: Pairs, panicles: int) -> Tensor:
        def peak(values: Tensor) -> Tensor:
            best = values.new_zeros(panicles).scatter_reduce(0, pairs.panicle, values, "amax")
            return best[pairs.panicle]

        # The root is ours: without it, a panicle that is plain to see but hard to box scores so
        # low that counts hang on the threshold.
        return (pairs.fit * peak(pairs.overlap) / (peak(pairs.fit) + 1e-12)).sqrt()


class CentralAssigner(SparseAssigner):
    """Takes the anchors nearest each panicle's middle, and more of them for a larger panicle.

    The ten that fit best fall by chance on a long, open panicle, which therefore scores half of
    what a compact one does. Here both score alike, so that one threshold serves all varieties.
    """

    smallest_px = 12

    def chosen(self, pairs: Pairs) -> Tensor:
        wanted = (pairs.size.prod(1).sqrt() / PX_AN_ANCHOR).clamp(*ANCHORS)
        return _rank(pairs.panicle, -pairs.offset.norm(dim=1)) < wanted

    def target_scores(self, pairs: Pairs, panicles: int) -> Tensor:
        return (pairs.overlap / GOOD_OVERLAP).clamp(max=1)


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
