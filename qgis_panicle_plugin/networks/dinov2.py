"""DINOv2's vision transformer (Oquab et al., 2023), frozen, as a source of features."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

# The side of the square of working pixels that one feature vector stands for.
PATCH_PX = 16
WIDTH, HEADS, BLOCKS = 384, 6, 12
# The outputs of these blocks are joined: early ones know textures, and late ones things.
TAPS = (4, 8, 12)
CHANNELS = WIDTH * len(TAPS)
IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_PUBLISHED_PATCH_PX, _PUBLISHED_GRID = 14, 37


class Dinov2(nn.Module):
    """From RGB windows on 0 to 1 to `CHANNELS` features a patch. Attention spans the window.

    The published weights are buffers outside the state, so that nothing trains or saves them.
    """

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        super().__init__()
        for name, weight in weights.items():
            self.register_buffer(name.replace(".", "/"), weight, persistent=False)
        for name, values in (("mean", IMAGENET_MEAN), ("std", IMAGENET_STD)):
            self.register_buffer(name, torch.tensor(values)[:, None, None], persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        tokens, taps = self._embed((pixels - self.get_buffer("mean")) / self.get_buffer("std")), []
        for number in range(BLOCKS):
            tokens = self._block(tokens, f"encoder/layer/{number}")
            if number + 1 in TAPS:
                taps.append(functional.layer_norm(tokens[:, 1:], [WIDTH]))
        rows = pixels.shape[2] // PATCH_PX
        return torch.unflatten(torch.cat(taps, 2), 1, (rows, -1)).permute(0, 3, 1, 2)

    def _embed(self, pixels: Tensor) -> Tensor:
        """A class token, and then a token for each patch."""
        kernel, bias = self._layer("embeddings/patch_embeddings/projection")
        # As if each patch were shrunk to the published 14 pixels, so that strides are powers of 2.
        shrink = _resampling(PATCH_PX, _PUBLISHED_PATCH_PX, pixels)
        patches = functional.conv2d(pixels, shrink.T @ kernel @ shrink, bias, PATCH_PX)
        positions = self.get_buffer("embeddings/position_embeddings")
        places = positions[0, 1:].T.reshape(WIDTH, _PUBLISHED_GRID, _PUBLISHED_GRID)
        down, across = (_resampling(_PUBLISHED_GRID, n, pixels) for n in patches.shape[2:])
        patches = (patches + down @ places @ across.T).flatten(2).transpose(1, 2)
        summary = self.get_buffer("embeddings/cls_token") + positions[:, :1]
        return torch.cat([summary.expand(patches.shape[0], -1, -1), patches], 1)

    def _block(self, x: Tensor, block: str) -> Tensor:
        def linear(name: str, values: Tensor) -> Tensor:
            return functional.linear(values, *self._layer(f"{block}/{name}"))

        def norm(name: str, values: Tensor) -> Tensor:
            return functional.layer_norm(values, [WIDTH], *self._layer(f"{block}/{name}"), 1e-6)

        normal = norm("norm1", x)
        query, key, value = (
            torch.unflatten(
                linear(f"attention/attention/{name}", normal), 2, (HEADS, -1)
            ).transpose(1, 2)
            for name in ("query", "key", "value")
        )
        attended = functional.scaled_dot_product_attention(query, key, value)
        mixed = linear("attention/output/dense", attended.transpose(1, 2).flatten(2))
        x = x + mixed * self.get_buffer(f"{block}/layer_scale1/lambda1")
        hidden = functional.gelu(linear("mlp/fc1", norm("norm2", x)))
        return x + linear("mlp/fc2", hidden) * self.get_buffer(f"{block}/layer_scale2/lambda1")

    def _layer(self, name: str) -> tuple[Tensor, Tensor]:
        return self.get_buffer(f"{name}/weight"), self.get_buffer(f"{name}/bias")


def _resampling(before: int, after: int, like: Tensor) -> Tensor:
    """The matrix that resamples `before` values to `after`, by cubic interpolation."""
    # Made on the device: a CUDA graph cannot record a copy from the host.
    identity = torch.eye(before, device=like.device)[None, None]
    return functional.interpolate(identity, (after, before), mode="bicubic")[0, 0].to(like.dtype)
