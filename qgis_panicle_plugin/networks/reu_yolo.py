"""REU-YOLO assembled from its blocks as an ultralytics detection model."""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from ultralytics.nn.modules import Conv, Detect
from ultralytics.nn.tasks import BaseModel, DetectionModel

from ..detection.card import Architecture
from .blocks import SPPFCSPCG, ACC2f, BiConcat
from .losses import PanicleLoss

STRIDES = (4, 8, 16)
CELL_PX = 32
BINS = 16


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _stage(design: Architecture, inputs: int, level: int, depth: int = 1) -> ACC2f:
    cell = CELL_PX >> level if design.local_context else None
    return ACC2f(inputs, design.channels(level), depth, cell)


class Backbone(nn.Module):
    """YOLOv8s's backbone with AC-C2f and SPPFCSPC_G; gives levels P1 to P5."""

    def __init__(self, design: Architecture) -> None:
        super().__init__()
        width = design.channels
        stages = [
            nn.Sequential(
                Conv(width(level - 1), width(level), 3, 2),
                _stage(design, width(level), level, depth),
            )
            for level, depth in zip((2, 3, 4, 5), (1, 2, 2, 1), strict=True)
        ]
        # The paper's 5 x 5 pools span a metre of canopy, which reaches into the next plot.
        stages[-1].append(SPPFCSPCG(width(5), pool=3 if design.local_context else 5))
        self.stages = nn.ModuleList([Conv(3, width(1), 3, 2), *stages])

    def forward(self, x: Tensor) -> list[Tensor]:
        levels = []
        for stage in self.stages:
            x = stage(x)
            levels.append(x)
        return levels


class MBiFPN(nn.Module):
    """The multi-branch bidirectional neck (eq. 4 and 5); gives strides 4, 8 and 16.

    As in BiFPN, the finest level has one node, which serves as both P2td and P2out.
    """

    def __init__(self, design: Architecture) -> None:
        super().__init__()

        def node(level: int, *inputs: int) -> nn.Module:
            channels = sum(design.channels(source) for source in inputs)
            return nn.Sequential(BiConcat(len(inputs)), _stage(design, channels, level))

        self.td4, self.td3, self.out2 = node(4, 4, 5, 3), node(3, 3, 4, 2), node(2, 2, 3, 1)
        self.out3, self.out4 = node(3, 3, 3, 4, 2), node(4, 4, 4, 5, 3, 3)

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        def up(x: Tensor) -> Tensor:
            return functional.interpolate(x, scale_factor=2)

        def down(x: Tensor) -> Tensor:
            return functional.avg_pool2d(x, 2)

        p1, p2, p3, p4, p5 = levels
        up5 = up(p5)
        td4 = self.td4([p4, up5, down(p3)])
        up4 = up(td4)
        td3 = self.td3([p3, up4, down(p2)])
        out2 = self.out2([p2, up(td3), down(p1)])
        out3 = self.out3([p3, td3, up4, down(out2)])
        return [out2, out3, self.out4([p4, td4, up5, down(td3), down(out3)])]


class Head(Detect):
    """YOLOv8's decoupled head, with branches that narrow with the network."""

    def __init__(self, design: Architecture) -> None:
        inputs = [design.channels(level) for level in (2, 3, 4)]
        super().__init__(nc=1, reg_max=BINS, ch=inputs)
        hidden = inputs[0]
        self.cv2, self.cv3 = (
            nn.ModuleList(
                nn.Sequential(Conv(c, hidden, 3), Conv(hidden, hidden, 3), nn.Conv2d(hidden, n, 1))
                for c in inputs
            )
            for n in (4 * BINS, 1)
        )
        self.cover = nn.Conv2d(hidden, 1, 1)
        self.stride = torch.tensor(STRIDES, dtype=torch.float32)
        self.bias_init()

    def forward(self, x: list[Tensor]) -> Any:
        """Raw outputs for the loss in training; else (batch, x y w h score, anchors) in pixels."""
        if self.training:
            return {**self.forward_head(x, self.cv2, self.cv3), "cover": self.cover(x[0])}
        return torch.cat([self._decode(i, level) for i, level in enumerate(x)], 2)

    def _decode(self, index: int, x: Tensor) -> Tensor:
        batch, _, rows, columns = x.shape
        logits = self.cv2[index](x).permute(0, 2, 3, 1).reshape(batch, rows, columns, 4, BINS)

        def steps(count: int) -> Tensor:
            return torch.arange(count, device=x.device, dtype=torch.float32)

        left, top, right, bottom = (logits.float().softmax(4) * steps(BINS)).sum(4).unbind(3)
        centre_x = steps(columns) + 0.5 + (right - left) / 2
        centre_y = steps(rows)[:, None] + 0.5 + (bottom - top) / 2
        boxes = torch.stack([centre_x, centre_y, left + right, top + bottom], 1) * STRIDES[index]
        return torch.cat([boxes, self.cv3[index](x).float().sigmoid()], 1).flatten(2)


class REUYOLO(DetectionModel):
    """Takes RGB images on 0 to 1 whose sides are multiples of 32."""

    def __init__(self, design: Architecture) -> None:
        # DetectionModel's own constructor can only build ultralytics' blocks from YAML.
        BaseModel.__init__(self)
        self.design = design
        self.model = nn.Sequential(Backbone(design), MBiFPN(design), Head(design))
        self.stride = self.model[-1].stride

    def predict(self, x: Tensor, *_: Any, **__: Any) -> Any:
        fast = self.training and _has_bfloat16(x.device)
        with torch.autocast(x.device.type, torch.bfloat16) if fast else nullcontext():
            return self.model(x)

    def init_criterion(self) -> PanicleLoss:
        return PanicleLoss(self)
