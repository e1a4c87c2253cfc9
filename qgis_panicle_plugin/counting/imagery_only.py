"""Learns which ground an orthomosaic shows, and how well, without running the detector."""

import numpy as np

from ..detection.detector import DetectorFile
from ..detection.sweep import unsearched
from ..imagery.array_raster import Raster
from ..imagery.orthomosaic import open_orthomosaic
from ..layers.layer import Layer
from ..options.detection import DetectionOptions
from ..options.imagery import ImageryOptions
from ..plots.outlines import Plots
from ..results.record import SearchedGround
from .seen_ground import SeenGround


def look_over(
    ortho: Raster, imagery: ImageryOptions, layer: Layer, buffer_m: float
) -> tuple[Plots, SearchedGround]:
    """The plots in the raster's coordinates, and what the default detector would see of them."""
    card = DetectorFile(DetectionOptions(device="cpu")).card
    with open_orthomosaic(ortho, imagery, card.gsd_mm, coarsest_mm=np.inf) as mosaic:
        plots = Plots.of(layer, mosaic.ground, buffer_m)
        plots.require_overlap(mosaic.outline(), mosaic.name)
        seen = SeenGround(mosaic, card)
        for scan in unsearched(mosaic, card, mosaic.to_pixels(plots.shapes)):
            seen.add(scan)
        return plots, seen.within(None)
