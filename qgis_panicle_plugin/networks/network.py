"""REU-YOLO, RFYOLO or YOLOv8, assembled from blocks as an ultralytics detection model."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, cast

import torch
from torch import Tensor, nn
from ultralytics.nn.modules import SPPF, C2f, Conv, Detect
from ultralytics.nn.tasks import BaseModel, DetectionModel

from ..arrays import Floats
from ..cards.detector import Architecture
from .losses import PanicleLoss
from .necks import Neck, head_levels
from .pretrained import PretrainedBackbone
from .reu_blocks import SPPFCSPCG, ACC2f
from .rfyolo_blocks import HorC2f

CELL_PX = 32
BINS = 16
COUNT_GAIN = 0.15


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _stage(design: Architecture, inputs: int, level: int, depth: int = 0) -> nn.Module:
    """A block of the backbone, given its depth, or else of the neck."""
    outputs = design.channels(level)
    if design.block == "ac_c2f":
        cell = CELL_PX >> level if design.local_context else None
        return ACC2f(inputs, outputs, depth or 1, cell)
    if design.block == "hornet" and depth and level != 4:
        return HorC2f(inputs, outputs, depth)
    return C2f(inputs, outputs, depth or 1, shortcut=bool(depth))


def _pyramid(design: Architecture) -> nn.Module:
    # The paper's 5 x 5 pools span a metre of canopy, which reaches into the next plot.
    top, pool = design.channels(5), 3 if design.local_context else 5
    return SPPF(top, top, pool) if design.pyramid == "sppf" else SPPFCSPCG(top, pool)


class Backbone(nn.Module):
    """YOLOv8s's backbone, with the design's blocks; gives levels P1 to P5."""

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
        stages[-1].append(_pyramid(design))
        self.stages = nn.ModuleList([Conv(3, width(1), 3, 2), *stages])

    def forward(self, x: Tensor) -> list[Tensor]:
        levels = []
        for stage in self.stages:
            x = stage(x)
            levels.append(x)
        return levels


class Head(Detect):
    """YOLOv8's decoupled head, with branches that narrow with the network."""

    def __init__(self, design: Architecture) -> None:
        self.strides_px = [2**level for level in head_levels(design)]
        inputs = [design.channels(level) for level in head_levels(design)]
        super().__init__(nc=1, reg_max=BINS, ch=inputs)
        self.cv2, self.cv3 = (
            nn.ModuleList(
                nn.Sequential(Conv(c, hidden, 3), Conv(hidden, hidden, 3), nn.Conv2d(hidden, n, 1))
                for c in inputs
            )
            for hidden, n in ((design.channels(2), 4 * BINS), (inputs[0], 1))
        )
        self.cover = nn.Conv2d(inputs[0], 1, 1)
        self.stride = torch.tensor(self.strides_px, dtype=torch.float32)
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
        boxes = (
            torch.stack([centre_x, centre_y, left + right, top + bottom], 1)
            * self.strides_px[index]
        )
        return torch.cat([boxes, self.cv3[index](x).float().sigmoid()], 1).flatten(2)


class Network(DetectionModel):
    """Takes RGB images on 0 to 1 whose sides are multiples of 32."""

    def __init__(self, design: Architecture, published: Mapping[str, Floats] | None = None) -> None:
        """A pretrained design needs the `published` weights of its backbone."""
        # DetectionModel's own constructor can only build ultralytics' blocks from YAML.
        BaseModel.__init__(self)
        self.design, self.count_gain = design, COUNT_GAIN * design.pretrained
        neck = Neck(design, partial(_stage, design))
        backbone: nn.Module
        if design.pretrained:
            weights = {name: torch.tensor(values) for name, values in (published or {}).items()}
            backbone = PretrainedBackbone(design, weights, _pyramid(design))
        else:
            backbone = Backbone(design)
        self.model = nn.Sequential(backbone, neck, Head(design))
        self.stride = self.model[-1].stride

    @property
    def pretrained(self) -> PretrainedBackbone:
        """The backbone of a pretrained design."""
        return cast(PretrainedBackbone, self.model[0])

    def predict(self, x: Tensor, *_: Any, **__: Any) -> Any:
        with self.precision(x.device):
            return self.model(x)

    def loss(self, batch: dict[str, Tensor], preds: Any = None) -> Any:
        """Skips the backbone for a batch that brings its features."""
        if "features" in batch:
            with self.precision(batch["img"].device):
                preds = self.model[1:](
                    self.pretrained.levels(batch["img"], batch["features"].float())
                )
        return super().loss(batch, preds)

    def precision(self, device: torch.device) -> AbstractContextManager[object]:
        """The context for a forward pass: bfloat16 for training on a device that has it.

        All else is float32. Training never uses float16, which gives NaN on GTX 16xx cards.
        """
        if self.training and _has_bfloat16(device):
            return torch.autocast(device.type, torch.bfloat16, cache_enabled=False)
        return nullcontext()

    def init_criterion(self) -> PanicleLoss:
        return PanicleLoss(self, self.design, self.count_gain)
