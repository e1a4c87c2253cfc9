"""How many crops of each kind of scene the default detector learns from."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from qgis_panicle_plugin.training.crops import Crop, Source, draw_crop
from qgis_panicle_plugin.training.scenes import Scene

from ..withering import withered
from .material import Material
from .restyling import greened, smoothed

GSD_MM, CROP_PX = 1.5, 320
COARSENING = 5 / GSD_MM
# The indica of the masked photos is large already.
INDICA_ZOOM, PLOT_ZOOM = (0.42, 1.15), (0.55, 1.35)
# This share of each crop's parts is of an unheaded neighbour.
NEIGHBOURS = 0.08


@dataclass(frozen=True)
class Portion:
    """`name` seeds its crops, so that changing one portion leaves the others' features valid."""

    name: str
    count: int
    scenes: Sequence[Scene]
    zoom: tuple[float, float]
    open_panicles: bool = False

    def crops(self, material: Material) -> Iterator[Crop]:
        sources = [
            Source(self.scenes, 1 - NEIGHBOURS, self.zoom, self.open_panicles, COARSENING),
            Source(
                material.unheaded("crossgsd") + material.jointing,
                NEIGHBOURS,
                (0.6, 1.4),
                False,
                COARSENING,
            ),
        ]
        for number in range(self.count):
            rng = np.random.default_rng([zlib.crc32(self.name.encode()), number])
            yield draw_crop(sources, CROP_PX, GSD_MM, rng)


def labelled_portions(material: Material) -> list[Portion]:
    """Those whose labels need no detector."""
    indica = [view for view in material.views if view.sharp]
    plots = [view for view in material.views if not view.sharp]
    traced, ripe = material.traced("rice-season", 2), material.traced("sites/train/kyoto", 1)
    erect, jointing = material.erect, material.jointing
    unheaded = material.unheaded("crossgsd", "kyoto") * 2 + material.unheaded("weeds")
    compact = erect * 8 + (traced + plots) * 4 + material.pasted[::6] + material.simulated[::16]
    return [
        Portion("indica views", 600, indica + _each(greened, indica, 3), INDICA_ZOOM, True),
        Portion("ripe", 350, ripe + _each(greened, ripe, 11), (0.65, 1.6), True),
        Portion("erect", 450, erect + _each(greened, erect[:3], 10), (0.55, 1.7)),
        Portion("plot views", 150, plots, (0.7, 1.35)),
        Portion("traced plots", 350, traced * 2 + _each(greened, traced, 12), (0.6, 1.3)),
        Portion("smoothed", 600, _each(smoothed, compact + jointing, 14), (0.7, 1.3)),
        Portion("wheat", 800, material.wheat, (0.55, 1.7)),
        Portion("pasted", 800, material.pasted, (0.7, 1.4)),
        Portion("dressed", 400, material.dressed, (0.55, 1.3)),
        Portion("simulated", 500, material.simulated, (0.65, 1.5)),
        Portion("unheaded", 450, unheaded, (0.5, 1.6)),
        Portion("closed", 450, material.closed, (0.8, 1.3)),
        Portion("jointing", 300, jointing + _each(withered, jointing, 4), PLOT_ZOOM),
        Portion("ground", 80, material.not_rice * 5 + material.unheaded("seedlings"), (0.6, 2)),
    ]


def relabelled_portions(photos: list[Scene], plots: list[Scene]) -> list[Portion]:
    """The whole photos and the plots from heading on, as the first round labels them."""
    return [
        Portion("indica", 800, photos + _each(greened, photos, 5), INDICA_ZOOM, True),
        Portion("plots", 1000, plots, PLOT_ZOOM),
    ]


def _each(
    change: Callable[[Scene, np.random.Generator], Scene], scenes: list[Scene], seed: int
) -> list[Scene]:
    rng = np.random.default_rng(seed)
    return [change(scene, rng) for scene in scenes]
