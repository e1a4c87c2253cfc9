"""DINOv2's vision transformer (Oquab et al., 2023), as a source of features."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..cards.detector import WINDOW_PX

# The side of the square of working pixels that one feature vector stands for.
PATCH_PX = 16
SIDE = WINDOW_PX // PATCH_PX
WIDTH, HEADS = 384, 6
# The outputs of these blocks are joined: early ones know textures, and late ones things.
TAPS = (4, 8, 12)
CHANNELS = WIDTH * len(TAPS)
# The rank of the change that training makes to each published matrix, and its weight.
RANK, CHANGE_GAIN = 8, 0.03
IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_PUBLISHED_PATCH_PX, _PUBLISHED_GRID = 14, 37
_UNBOUNDED = 1e4


class AdaptedLinear(nn.Module):
    """A published matrix plus a change of low rank (Hu et al., 2021), which alone is trained.

    Its inputs are held near their `usual` values, so that they fit in 8 bits.
    """

    usual: Tensor
    low: Tensor
    high: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.down = nn.Parameter(nn.init.orthogonal_(torch.empty(RANK, inputs)))
        self.up = nn.Parameter(torch.zeros(outputs, RANK))
        for name, value in (("usual", 0.0), ("low", -_UNBOUNDED), ("high", _UNBOUNDED)):
            self.register_buffer(name, torch.full([inputs], value))

    def forward(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        up = CHANGE_GAIN * self.up
        if self.training:
            # Kept apart, so that no gradient is worked out for the whole matrix.
            rows = x.flatten(0, 1)
            summed = functional.linear(rows, weight, bias).addmm(rows @ self.down.T, up.T)
            return torch.unflatten(summed, 0, x.shape[:2])
        weight = weight + up @ self.down
        departure = (x - self.usual).clamp(self.low, self.high)
        return functional.linear(departure, weight, bias + (weight * self.usual).sum(1))


class Dinov2(nn.Module):
    """From square RGB windows of `WINDOW_PX`, on 0 to 1, to (window, patch, `CHANNELS`).

    The published weights are buffers outside the state, so that nothing trains or saves them.
    """

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        super().__init__()
        for name, weight in weights.items():
            self.register_buffer(name.replace(".", "/"), weight, persistent=False)
        for name, values in (("mean", IMAGENET_MEAN), ("std", IMAGENET_STD)):
            self.register_buffer(name, torch.tensor(values)[:, None, None], persistent=False)
        # The inputs and outputs of a block's four products, in widths.
        widths = (1, 3), (1, 1), (1, 4), (4, 1)
        self.blocks = nn.ModuleList(
            nn.Sequential(*(AdaptedLinear(WIDTH * i, WIDTH * o) for i, o in widths))
            for _ in range(TAPS[-1])
        )

    def forward(self, windows: Tensor) -> Tensor:
        tokens, taps = self._embed((windows - self.get_buffer("mean")) / self.get_buffer("std")), []
        for number in range(TAPS[-1]):
            tokens = self._block(tokens, number)
            if number + 1 in TAPS:
                taps.append(functional.layer_norm(tokens[:, 1:], [WIDTH]))
        return torch.cat(taps, 2)

    def _embed(self, pixels: Tensor) -> Tensor:
        """A class token, and then a token for each patch."""
        kernel, bias = self._layer("embeddings/patch_embeddings/projection")
        # Gives what the published kernel would give on the patch shrunk to its own size.
        shrink = _resampling(PATCH_PX, _PUBLISHED_PATCH_PX, pixels)
        patches = functional.conv2d(pixels, shrink.T @ kernel @ shrink, bias, PATCH_PX)
        positions = self.get_buffer("embeddings/position_embeddings")
        places = positions[0, 1:].T.reshape(WIDTH, _PUBLISHED_GRID, _PUBLISHED_GRID)
        spread = _resampling(_PUBLISHED_GRID, SIDE, pixels)
        patches = (patches + spread @ places @ spread.T).flatten(2).transpose(1, 2)
        summary = self.get_buffer("embeddings/cls_token") + positions[:, :1]
        return torch.cat([summary.expand(patches.shape[0], -1, -1), patches], 1)

    def _block(self, x: Tensor, number: int) -> Tensor:
        def published(name: str) -> tuple[Tensor, Tensor]:
            return self._layer(f"encoder/layer/{number}/{name}")

        def norm(name: str, values: Tensor) -> Tensor:
            return functional.layer_norm(values, [WIDTH], *published(name), 1e-6)

        def scale(name: str) -> Tensor:
            return self.get_buffer(f"encoder/layer/{number}/{name}/lambda1")

        project, mix, widen, narrow = self.blocks[number].children()
        roles = [published(f"attention/attention/{role}") for role in ("query", "key", "value")]
        weight, bias = map(torch.cat, zip(*roles, strict=True))
        query, key, value = (
            torch.unflatten(each, 2, (HEADS, -1)).transpose(1, 2)
            for each in project(norm("norm1", x), weight, bias).split(WIDTH, 2)
        )
        if self.training:
            # On a CPU in bfloat16, this takes half the time of torch's own.
            attended = (query * (HEADS / WIDTH) ** 0.5 @ key.mT).softmax(3) @ value
        else:
            attended = functional.scaled_dot_product_attention(query, key, value)
        mixed = mix(attended.transpose(1, 2).flatten(2), *published("attention/output/dense"))
        x = x + mixed * scale("layer_scale1")
        hidden = functional.gelu(widen(norm("norm2", x), *published("mlp/fc1")))
        return x + narrow(hidden, *published("mlp/fc2")) * scale("layer_scale2")

    def _layer(self, name: str) -> tuple[Tensor, Tensor]:
        return self.get_buffer(f"{name}/weight"), self.get_buffer(f"{name}/bias")


def _resampling(before: int, after: int, like: Tensor) -> Tensor:
    """The matrix that resamples `before` values to `after`, by cubic interpolation."""
    # Made on the device: a CUDA graph cannot record a copy from the host.
    identity = torch.eye(before, device=like.device)[None, None]
    return functional.interpolate(identity, (after, before), mode="bicubic")[0, 0].to(like.dtype)
