"""YOLOv8's training loss with either paper's box loss, and room for partly labelled images."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from ultralytics.utils.loss import BboxLoss, v8DetectionLoss
from ultralytics.utils.metrics import bbox_iou
from ultralytics.utils.tal import bbox2dist

from ..cards.detector import Architecture
from .assigner import CentralAssigner, SparseAssigner
from .count_loss import count_loss

MASK_GAIN = 4.0


def inner_piou(boxes: Tensor, targets: Tensor, ratio: float = 0.7, focus: float = 1.3) -> Tensor:
    """REU-YOLO's eq. 16 for each pair of (x0, y0, x1, y1) rows; `focus` is λ.

    Eq. 9's intersection is clamped at zero, and eq. 15 takes h where the paper misprints w.
    """
    size, target_size = (b[:, 2:] - b[:, :2] for b in (boxes, targets))
    centre, target_centre = ((b[:, 2:] + b[:, :2]) / 2 for b in (boxes, targets))
    low = torch.maximum(centre - size * ratio / 2, target_centre - target_size * ratio / 2)
    high = torch.minimum(centre + size * ratio / 2, target_centre + target_size * ratio / 2)
    intersection = (high - low).clamp(min=0).prod(1)
    union = (size.prod(1) + target_size.prod(1)) * ratio**2 - intersection
    penalty = ((boxes - targets).abs() / (target_size.repeat(1, 2) + 1e-7)).mean(1)
    quality = focus * torch.exp(-penalty)
    attention = 3 * quality * torch.exp(-(quality**2))
    return attention * (2 - intersection / (union + 1e-7) - torch.exp(-(penalty**2)))


class WiseIoU(nn.Module):
    """Wise-IoU v3, RFYOLO's eq. 1 to 5, with the constants of Wise-IoU's own paper.

    Eq. 4 is misprinted there: the gain is β / (δ α^(β - δ)).
    """

    ALPHA, DELTA, MOMENTUM = 1.9, 3, 0.01

    def __init__(self) -> None:
        super().__init__()
        self.usual: Tensor | float = 1.0

    def forward(self, boxes: Tensor, targets: Tensor) -> Tensor:
        loss = 1 - bbox_iou(boxes, targets, xywh=False)[:, 0]
        apart = (boxes - targets).view(-1, 2, 2).mean(1)
        hull = boxes[:, 2:].maximum(targets[:, 2:]) - boxes[:, :2].minimum(targets[:, :2])
        attention = torch.exp(apart.square().sum(1) / (hull.detach().square().sum(1) + 1e-7))
        outlying = loss.detach() / self.usual
        if len(loss):
            self.usual = self.usual + self.MOMENTUM * (loss.detach().mean() - self.usual)
        return outlying / (self.DELTA * self.ALPHA ** (outlying - self.DELTA)) * attention * loss


def ciou(boxes: Tensor, targets: Tensor) -> Tensor:
    return 1 - bbox_iou(boxes, targets, xywh=False, CIoU=True)[:, 0]


class BoxLoss(BboxLoss):
    """YOLOv8's box and distribution losses, with a choice of overlap loss."""

    emphasis: Tensor

    def __init__(self, bins: int, overlap: str) -> None:
        super().__init__(bins)
        choices: dict[str, Callable[[Tensor, Tensor], Tensor]]
        choices = {"inner_piou": inner_piou, "wise_iou": WiseIoU(), "ciou": ciou}
        self.overlap = choices[overlap]

    def forward(
        self,
        distributions: Tensor,
        boxes: Tensor,
        anchors: Tensor,
        targets: Tensor,
        scores: Tensor,
        total: Tensor,
        assigned: Tensor,
        *_: Any,
    ) -> tuple[Tensor, Tensor]:
        weight = (scores * self.emphasis)[assigned][:, 0]
        overlap = self.overlap(boxes[assigned], targets[assigned])
        bins = self.dfl_loss.reg_max
        distances = bbox2dist(anchors, targets, bins - 1)[assigned]
        spread = self.dfl_loss(distributions[assigned].view(-1, bins), distances)[:, 0]
        return (overlap * weight).sum() / total, (spread * weight).sum() / total


class LabelledBCE(nn.Module):
    """Cross-entropy that does not take an anchor for background where panicles lack boxes."""

    labelled: Tensor
    emphasis: Tensor

    def forward(self, logits: Tensor, targets: Tensor) -> Tensor:
        loss = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        return loss * (self.labelled | (targets > 0)) * self.emphasis


class PanicleLoss(v8DetectionLoss):
    """The detection loss, plus losses on panicle pixels and on the count, which the papers lack.

    Public rice imagery has masks but no boxes. A batch's `cover` (share of panicle pixels,
    negative where unknown) and `unboxed` are maps at stride 4.
    """

    def __init__(self, model: nn.Module, design: Architecture, count_gain: float) -> None:
        super().__init__(model)
        self.bbox_loss = BoxLoss(self.reg_max, design.box_loss)
        self.poolings = [int(stride) // 4 for stride in self.stride]
        self.bce = LabelledBCE()
        self.assigner = CentralAssigner() if design.pretrained else SparseAssigner()
        self.count_gain = count_gain

    def loss(
        self, preds: dict[str, Any], batch: dict[str, Tensor]
    ) -> tuple[Tensor, dict[str, Tensor]]:
        unboxed = [functional.avg_pool2d(batch["unboxed"], k).flatten(1) for k in self.poolings]
        self.bce.labelled = torch.cat(unboxed, 1)[..., None] < 0.5
        cover = batch["cover"]
        # Or else crops of dense, erect rice would drown out those with a few large panicles.
        counts = batch["batch_idx"].long().bincount(minlength=len(cover))
        emphasis = (50 / counts.clamp(min=20)).sqrt()[:, None, None]
        self.bce.emphasis = self.bbox_loss.emphasis = emphasis
        # bfloat16 cannot tell neighbouring pixel coordinates apart.
        exact = {name: preds[name].float() for name in ("boxes", "scores")}
        exact["feats"] = [level[:1, :1].float() for level in preds["feats"]]
        (assigned, *_, anchors, strides), losses, parts = self.get_assigned_targets_and_loss(
            exact, batch
        )
        known = functional.max_pool2d(-cover, self.poolings[0]) <= 0
        share = functional.avg_pool2d(cover, self.poolings[0]).clamp(min=0)
        pixels = functional.binary_cross_entropy_with_logits(
            preds["cover"].float(), share, known.float()
        )
        ours = {"mask_loss": MASK_GAIN * pixels}
        if self.count_gain:
            boxes = self.bbox_decode(anchors, exact["boxes"].detach().mT.contiguous()) * strides
            labelled = self.bce.labelled[..., 0] | assigned
            miscount = count_loss(exact["scores"][:, 0], boxes, labelled, counts)
            ours["count_loss"] = self.count_gain * miscount
        losses = torch.cat([losses, torch.stack(list(ours.values()))])
        return losses * len(cover), parts | {name: loss.detach() for name, loss in ours.items()}
