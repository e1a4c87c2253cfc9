"""Gives every part of a picture the same brightness and contrast, before a network sees it."""

import torch
from torch import Tensor
from torch.nn import functional

# Light is measured on squares this wide, so that sharpness plays no part.
_SPOT_PX = 4
_SPOTS_A_CELL = 8
# The standard deviation of light as a share of its mean, and the powers that may bring it there.
CONTRAST, POWERS = 0.6, (0.45, 2.0)
MID_GREY, DARKEST = 0.45, 0.01


def level(pixels: Tensor) -> Tensor:
    """Undoes exposure and gamma, as judged within 128 pixels. Black, or no imagery, stays black.

    Pixels are divided by the local mean, and raised to the power that gives the usual contrast.
    So a darker flight, a cloud's shadow and linear reflectance all come out nearly alike.
    """
    exact = pixels.float()
    light = functional.avg_pool2d(exact, _SPOT_PX).mean(1, keepdim=True)
    # A black spot or two is shadow. Any more is missing ground, which must not pass for contrast.
    lit = functional.max_pool2d((light > 0).float(), 3, 1, 1)
    imaged = -functional.max_pool2d(-lit, 3, 1, 1)
    weight = _nearby(imaged) + 1e-6

    def local_mean(values: Tensor) -> Tensor:
        return _nearby(values) / weight

    def over(cells: Tensor, like: Tensor) -> Tensor:
        return functional.interpolate(cells, like.shape[2:], mode="bilinear")

    exposure = local_mean(light).clamp(min=DARKEST)
    relative = light / over(exposure, light)
    power, curved = exposure.new_ones(()), relative
    # Contrast is only roughly in proportion to the power, so a second step corrects the first.
    for _ in range(2):
        mean = local_mean(curved).clamp(min=DARKEST)
        contrast = (local_mean(curved * curved) / (mean * mean) - 1).clamp(min=1e-4).sqrt()
        power = (power * CONTRAST / contrast).clamp(*POWERS)
        curved = relative ** over(power, light)
    gain = MID_GREY / local_mean(curved).clamp(min=0.5)
    # In logarithms, and alike for a spot's rows, which is several times faster on a CPU.
    rows = torch.unflatten(exact, 2, (-1, _SPOT_PX))
    slope, offset = (
        functional.interpolate(cells, (light.shape[2], exact.shape[3]), mode="bilinear")[
            :, :, :, None
        ]
        for cells in (power, gain.log() - power * exposure.log())
    )
    # tanh keeps the grain in highlights, which a hard limit would flatten.
    return (slope * rows.log() + offset).exp().tanh().flatten(2, 3).to(pixels.dtype)


def _nearby(spots: Tensor) -> Tensor:
    """A weighted mean around each cell, with nothing beyond the picture's edges."""
    cells = functional.avg_pool2d(spots, _SPOTS_A_CELL)
    return functional.avg_pool2d(functional.avg_pool2d(cells, 5, 1, 2), 3, 1, 1)
