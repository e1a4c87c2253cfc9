"""DINOv2's vision transformer (Oquab et al., 2023), frozen, as a source of features."""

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
IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_PUBLISHED_PATCH_PX, _PUBLISHED_GRID = 14, 37
_UNBOUNDED = 1e4


class BoundedLinear(nn.Module):
    """A product whose inputs are held near their `usual` values, so that they fit in 8 bits."""

    usual: Tensor
    low: Tensor
    high: Tensor

    def __init__(self, inputs: int) -> None:
        super().__init__()
        for name, value in (("usual", 0.0), ("low", -_UNBOUNDED), ("high", _UNBOUNDED)):
            self.register_buffer(name, torch.full([inputs], value))

    def forward(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        if self.training:
            return functional.linear(x, weight, bias)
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
        self.blocks = nn.ModuleList(
            nn.Sequential(*map(BoundedLinear, (WIDTH, WIDTH, WIDTH, 4 * WIDTH)))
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
