"""The blocks of REU-YOLO, under the names and equation numbers of its paper."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from ultralytics.nn.modules import Conv

# Ours. CAS and CGLU each square their input, so unbounded, a red marker or a blue sheet in the
# field grows from block to block until it overflows.
BOUND = 8


def _depthwise(channels: int) -> nn.Conv2d:
    return nn.Conv2d(channels, channels, 3, padding=1, groups=channels)


class ContextMap(nn.Module):
    """Φ of eq. 2: a spatial gate, then a channel gate.

    The paper pools the channel gate over the whole image, which makes a plot's count depend on
    its neighbours. Given `cell`, the gate is pooled over 3 x 3 cells of that many features.
    """

    def __init__(self, channels: int, cell: int | None) -> None:
        super().__init__()
        self.cell = cell
        self.spatial = nn.Sequential(
            Conv(channels, channels, 3, g=channels, act=nn.ReLU()),
            nn.Conv2d(channels, 1, 1, bias=False),
        )
        self.channel = nn.Conv2d(channels, channels, 1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        x = x * self.spatial(x).sigmoid()
        if self.cell is None:
            gate = self.channel(x.mean((2, 3), keepdim=True)).sigmoid()
        else:
            cells = functional.avg_pool2d(x, self.cell)
            window = functional.avg_pool2d(cells, 3, 1, 1, count_include_pad=False)
            gate = functional.interpolate(self.channel(window).sigmoid(), scale_factor=self.cell)
        return x * gate


class CAS(nn.Module):
    """Convolutional additive self-attention (eq. 1 to 3)."""

    def __init__(self, channels: int, cell: int | None) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(channels)
        self.query, self.key, self.value = (
            nn.Conv2d(channels, channels, 1, bias=False) for _ in range(3)
        )
        self.query_context = ContextMap(channels, cell)
        self.key_context = ContextMap(channels, cell)
        self.mix = _depthwise(channels)

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(x).clamp(-BOUND, BOUND)
        similarity = self.query_context(self.query(x)) + self.key_context(self.key(x))
        return self.mix(similarity) * self.value(x)


class CGLU(nn.Module):
    """Convolutional gated linear unit (section 2.5.1), with a hidden ratio of 2."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = 2 * channels
        self.norm = nn.BatchNorm2d(channels)
        self.gate = nn.Sequential(nn.Conv2d(channels, hidden, 1), _depthwise(hidden), nn.GELU())
        self.value = nn.Conv2d(channels, hidden, 1)
        self.out = nn.Conv2d(hidden, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(x).clamp(-BOUND, BOUND)
        return self.out(self.gate(x) * self.value(x))


class AdditiveCGLU(nn.Module):
    """The Additive-CGLU block (figure 5): local integration, CAS and CGLU, each residual."""

    def __init__(self, channels: int, cell: int | None) -> None:
        super().__init__()
        integration = nn.Sequential(
            Conv(channels, channels, act=False),
            _depthwise(channels),
            nn.GELU(),
            nn.Conv2d(channels, channels, 1),
        )
        self.steps = nn.ModuleList([integration, CAS(channels, cell), CGLU(channels)])

    def forward(self, x: Tensor) -> Tensor:
        for step in self.steps:
            x = x + step(x)
        return x


class DropBlock(nn.Module):
    """Zeroes 3 x 3 patches of features in training.

    One pattern serves all channels: drawing one for each costs more on a CPU than the block.
    """

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        seeds = torch.rand_like(x[:, :1], dtype=torch.float32) < self.share / 9
        kept = 1 - functional.max_pool2d(seeds.float(), 3, 1, 1)
        return x * (kept / kept.mean().clamp(min=0.5)).to(x.dtype)


class ACC2f(nn.Module):
    """AC-C2f (figure 5): C2f with Additive-CGLU blocks, and DropBlock after the concatenation."""

    def __init__(self, inputs: int, outputs: int, depth: int, cell: int | None) -> None:
        super().__init__()
        half = outputs // 2
        self.split = Conv(inputs, outputs)
        self.blocks = nn.ModuleList(AdditiveCGLU(half, cell) for _ in range(depth))
        self.drop = DropBlock(0.02)
        self.merge = Conv((2 + depth) * half, outputs)

    def forward(self, x: Tensor) -> Tensor:
        parts = [self.split(x)]
        branch = parts[0].chunk(2, 1)[1]
        for block in self.blocks:
            branch = block(branch)
            parts.append(branch)
        return self.merge(self.drop(torch.cat(parts, 1)))


class SPPFCSPCG(nn.Module):
    """SPPFCSPC_G (figure 6): pyramid pooling beside a cross-stage shortcut, in four groups."""

    def __init__(self, channels: int, pool: int) -> None:
        super().__init__()

        def grouped(kernel: int, inputs: int = channels) -> nn.Module:
            return Conv(inputs, channels, kernel, g=4)

        self.before = nn.Sequential(grouped(1), grouped(3), grouped(1))
        self.pool = nn.MaxPool2d(pool, 1, pool // 2)
        self.after = nn.Sequential(grouped(1, 4 * channels), grouped(3))
        self.shortcut = grouped(1)
        self.merge = grouped(1, 2 * channels)

    def forward(self, x: Tensor) -> Tensor:
        pyramid = [self.before(x)]
        for _ in range(3):
            pyramid.append(self.pool(pyramid[-1]))
        return self.merge(torch.cat([self.after(torch.cat(pyramid, 1)), self.shortcut(x)], 1))


class BiConcat(nn.Module):
    """UBiConcat and DBiConcat (eq. 4 and 5): concatenation under normalised learned weights."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(inputs))

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        weight = self.weight.relu()
        weight = (weight / (weight.sum() + 1e-4)).to(features[0].dtype)
        return torch.cat([weight[i] * x for i, x in enumerate(features)], 1)
