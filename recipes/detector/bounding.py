"""Measures the range of each input to a pretrained backbone's products."""

from collections import defaultdict
from contextlib import ExitStack

import numpy as np
import torch
from torch import Tensor

from qgis_panicle_plugin.networks.dinov2 import AdaptedLinear
from qgis_panicle_plugin.networks.network import Network
from qgis_panicle_plugin.training.batches import Crops

MEASURED_CROPS = 40


@torch.no_grad()
def measure_bounds(network: Network, crops: Crops) -> None:
    """Takes each input's mean and extremes over some of the crops, and a black one."""
    encoder = network.pretrained.encoder.train()
    seen: dict[AdaptedLinear, list[Tensor]] = defaultdict(list)

    def note(product: AdaptedLinear, inputs: tuple[Tensor, ...]) -> None:
        values = inputs[0].flatten(0, 1)
        seen[product].append(torch.stack([values.mean(0), *values.aminmax(dim=0)]))

    with ExitStack() as hooks:
        for product in encoder.modules():
            if isinstance(product, AdaptedLinear):
                hooks.enter_context(product.register_forward_pre_hook(note))
        images = [crops.crop(number).image for number in range(MEASURED_CROPS)]
        for image in (*images, np.zeros_like(images[0])):
            network.pretrained.encode(torch.from_numpy(image).permute(2, 0, 1)[None] / 255)
    for product, figures in seen.items():
        means, lows, highs = torch.stack(figures, 1)
        product.usual = means.mean(0)
        product.low, product.high = lows.amin(0) - product.usual, highs.amax(0) - product.usual
