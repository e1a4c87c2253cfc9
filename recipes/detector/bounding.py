"""Measures the range of each input to a pretrained backbone's products."""

from contextlib import ExitStack

import numpy as np
import torch
from torch import Tensor

from qgis_panicle_plugin.networks.dinov2 import BoundedLinear
from qgis_panicle_plugin.networks.network import Network
from qgis_panicle_plugin.training.batches import Crops

MEASURED_CROPS = 40


@torch.no_grad()
def measure_bounds(network: Network, crops: Crops) -> None:
    """Sets each bound to the extreme that some of the crops reach, and a black one."""
    encoder = network.pretrained.encoder.train()
    products = [each for each in encoder.modules() if isinstance(each, BoundedLinear)]

    def widen(product: BoundedLinear, inputs: tuple[Tensor, ...]) -> None:
        low, high = inputs[0].flatten(0, 1).aminmax(dim=0)
        product.low.clamp_(max=low)
        product.high.clamp_(min=high)

    with ExitStack() as hooks:
        for product in products:
            product.low.fill_(torch.inf)
            product.high.fill_(-torch.inf)
            hooks.enter_context(product.register_forward_pre_hook(widen))
        images = [crops.crop(number).image for number in range(MEASURED_CROPS)]
        for image in (*images, np.zeros_like(images[0])):
            pixels = torch.from_numpy(image).to(products[0].low.device)
            network.pretrained.encode(pixels.permute(2, 0, 1)[None] / 255)
