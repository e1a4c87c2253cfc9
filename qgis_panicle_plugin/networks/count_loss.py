"""A loss on the number of boxes, which the papers do not have.

Cross-entropy lowers every score where the picture is poor, so a fixed threshold counts too few
there, and too many where long panicles break into parts. This makes one threshold suit them all.
"""

import math

import torch
from torch import Tensor
from torchvision.ops import batched_nms, box_area, box_iou

from ..cards.detector import SMALLEST_PART

# The rule of counting that is taught.
THRESHOLD, OVERLAP, CONTAINMENT = 0.4, 0.3, 0.65
# A box counts by degrees, over about this range of its logit. Below `FAINTEST` it is left out.
SOFTNESS, FAINTEST = 0.35, 0.12


def count_loss(logits: Tensor, boxes: Tensor, labelled: Tensor, counts: Tensor) -> Tensor:
    """Takes each crop's anchors, and its true count. Only `labelled` anchors are counted."""
    crop, anchor = (logits.sigmoid() > FAINTEST).nonzero().T
    kept = batched_nms(boxes[crop, anchor], logits[crop, anchor].detach(), crop, OVERLAP)
    crop, anchor = crop[kept], anchor[kept]
    counted = labelled[crop, anchor] & ~_parts(boxes[crop, anchor], crop)
    above = logits[crop, anchor] - math.log(THRESHOLD / (1 - THRESHOLD))
    found = logits.new_zeros(len(counts)).index_add(0, crop, (above / SOFTNESS).sigmoid() * counted)
    # In units of a count's own chance error, and linear beyond one.
    return (1 + (found - counts).square() / (counts + 4)).sqrt().mean() - 1


def _parts(boxes: Tensor, crop: Tensor) -> Tensor:
    """Which boxes, best first, are a part of a better one in their crop, or hold one."""
    areas, iou = box_area(boxes), box_iou(boxes, boxes)
    smaller, larger = torch.minimum(areas, areas[:, None]), torch.maximum(areas, areas[:, None])
    shared = iou * (smaller + larger) / (1 + iou)
    nested = (shared > CONTAINMENT * smaller) & (smaller > SMALLEST_PART * larger)
    return (nested & (crop == crop[:, None])).triu(1).any(0)
