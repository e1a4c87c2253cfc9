"""The blocks that the RFYOLO paper adds to YOLOv8s. It gives no sizes, so these are our reading."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from ultralytics.nn.modules import C2f


class ChannelNorm(nn.LayerNorm):
    """Layer normalisation over each pixel's channels."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class GnConv(nn.Module):
    """Recursive gated convolution of order 3: each gate is twice as wide as the one before."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.widths = [channels // 4, channels // 2, channels]
        gates = sum(self.widths)
        self.enter = nn.Conv2d(channels, 2 * channels, 1)
        self.spatial = nn.Conv2d(gates, gates, 7, padding=3, groups=gates)
        self.widen = nn.ModuleList(nn.Conv2d(a, b, 1) for a, b in pairwise(self.widths))
        self.leave = nn.Conv2d(channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        x, gates = self.enter(x).split([self.widths[0], sum(self.widths)], 1)
        first, *later = self.spatial(gates).split(self.widths, 1)
        x = x * first
        for widen, gate in zip(self.widen, later, strict=True):
            x = widen(x) * gate
        return self.leave(x)


class HorBlock(nn.Module):
    """The HorNet block (figure 7): gnConv, then a feed-forward network, each residual."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = 4 * channels
        mlp = nn.Conv2d(channels, hidden, 1), nn.GELU(), nn.Conv2d(hidden, channels, 1)
        self.steps = nn.ModuleList(
            nn.Sequential(ChannelNorm(channels), *step) for step in ([GnConv(channels)], mlp)
        )
        self.gains = nn.ParameterList(torch.full((channels,), 0.1) for _ in self.steps)

    def forward(self, x: Tensor) -> Tensor:
        for step, gain in zip(self.steps, self.gains, strict=True):
            x = x + gain[:, None, None].to(x.dtype) * step(x)
        return x


class HorC2f(C2f):
    """C2f with HorNet blocks for its bottlenecks, at layers 2, 4 and 8 (section 2.5.5)."""

    def __init__(self, inputs: int, outputs: int, depth: int) -> None:
        super().__init__(inputs, outputs, depth)
        self.m = nn.ModuleList(HorBlock(self.c) for _ in range(depth))


class LSKA(nn.Module):
    """Large separable kernel attention (figure 8), 11 pixels wide, after layers 15 and 21."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        lines = (
            nn.Conv2d(channels, channels, kernel, 1, "same", dilation, groups=channels)
            for length, dilation in ((3, 1), (5, 2))
            for kernel in ((1, length), (length, 1))
        )
        self.attention = nn.Sequential(*lines, nn.Conv2d(channels, channels, 1))

    def forward(self, x: Tensor) -> Tensor:
        return x * self.attention(x)
