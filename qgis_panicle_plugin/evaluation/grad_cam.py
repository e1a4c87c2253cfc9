"""Grad-CAM (Selvaraju et al., 2017) on the features that a network's head reads."""

import numpy as np
import torch
from torch.nn import functional

from ..arrays import Floats, Image
from ..networks.network import Network


def grad_cam(network: Network, image: Image, threshold: float) -> Floats:
    """From 0 to 1 for each pixel, for the sum of the scores that reach `threshold`.

    Each level of the neck gives a map, and they are added.
    """
    backbone, neck, head = network.eval().model
    with torch.no_grad():
        levels = neck(backbone(torch.from_numpy(image).permute(2, 0, 1)[None] / 255))
    scores = head([level.requires_grad_() for level in levels])[0, 4]
    gradients = torch.autograd.grad(scores[scores >= threshold].sum(), levels)
    heat = np.zeros(image.shape[:2], np.float32)
    for level, gradient in zip(levels, gradients, strict=True):
        weighted = (level.detach() * gradient.mean((2, 3), keepdim=True)).sum(1, keepdim=True)
        heat += functional.interpolate(weighted.relu(), heat.shape, mode="bilinear")[0, 0].numpy()
    return heat / (heat.max() or 1)
