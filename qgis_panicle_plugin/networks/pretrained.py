"""A backbone that builds REU-YOLO's pyramid on pretrained features."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional
from ultralytics.nn.modules import Conv

from ..cards.detector import WINDOW_PX, Architecture
from .dinov2 import CHANNELS, PATCH_PX, SIDE, Dinov2
from .levelling import level

# The share of training crops in which the fine stream is silent. It could learn the cameras of
# the training pictures, so the rest must do without it.
FINE_DROPOUT = 0.3
FEATURE_DROPOUT = 0.1


class PretrainedBackbone(nn.Module):
    """Gives levels P2 to P5. P4 is DINOv2's; a thin stream of convolutions adds fine detail."""

    def __init__(
        self, design: Architecture, weights: Mapping[str, Tensor], pyramid: nn.Module
    ) -> None:
        super().__init__()
        p2, p3, p4, p5 = map(design.channels, range(2, 6))
        self.encoder = Dinov2(weights)
        self.fine = Conv(3, p2, 4, 4, 0)
        self.fine_down = Conv(p2, p2, 3, 2)
        self.widths = [4 * (p3 - p2), p4]
        self.project = Conv(CHANNELS, sum(self.widths))
        self.top = nn.Sequential(nn.AvgPool2d(2), Conv(p4, p5), pyramid)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        return self.levels(*self.encode(pixels))

    def encode(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The levelled pixels and their features, which fine-tuning works out only once.

        Each window is seen alone, which is quick, and lets nothing further off move a count.
        """
        levelled, (height, width) = level(pixels), pixels.shape[2:]
        rows, columns = ((side + WINDOW_PX - 1) // WINDOW_PX for side in (height, width))
        whole = functional.pad(
            levelled, (0, columns * WINDOW_PX - width, 0, rows * WINDOW_PX - height)
        )
        grid = whole.reshape(-1, 3, rows, WINDOW_PX, columns, WINDOW_PX)
        tokens = self.encoder(grid.permute(0, 2, 4, 1, 3, 5).reshape(-1, 3, WINDOW_PX, WINDOW_PX))
        lines = tokens.reshape(-1, rows, columns, SIDE, SIDE * CHANNELS).transpose(2, 3)
        features = lines.reshape(-1, rows * SIDE, columns * SIDE, CHANNELS).permute(0, 3, 1, 2)
        return levelled, features[:, :, : height // PATCH_PX, : width // PATCH_PX]

    def levels(self, levelled: Tensor, features: Tensor) -> list[Tensor]:
        features = functional.dropout2d(features, FEATURE_DROPOUT, self.training)
        quarters, p4 = self.project(features).split(self.widths, 1)
        p2 = self.fine(levelled)
        fine = self.fine_down(p2)
        if self.training:
            heard = torch.rand_like(p2[:, :1, :1, :1]) > FINE_DROPOUT
            p2, fine = p2 * heard, fine * heard
        return [p2, torch.cat([functional.pixel_shuffle(quarters, 2), fine], 1), p4, self.top(p4)]
