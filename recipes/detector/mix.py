"""How much of each kind of scene the default detector learns from."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from qgis_panicle_plugin.training.crops import Source
from qgis_panicle_plugin.training.scenes import Scene

from ..withering import withered
from .material import Material
from .restyling import greened, smoothed

GSD_MM = 1.5
# The indica of the masked photos is large already.
INDICA_ZOOM, PLOT_ZOOM = (0.42, 1.15), (0.55, 1.35)
_source = partial(Source, coarsening=5 / GSD_MM, teaches_edges=True)


def labelled_sources(material: Material) -> list[Source]:
    """Those whose labels need no detector."""
    indica = [view for view in material.views if view.sharp]
    plots = [view for view in material.views if not view.sharp]
    traced, ripe = material.traced("rice-season", 2), material.traced("sites/train/kyoto", 1)
    erect, jointing = material.erect, material.jointing
    unheaded = material.unheaded("crossgsd", "kyoto") * 2 + material.unheaded("weeds")
    compact = erect * 8 + (traced + plots) * 4 + material.pasted[::6] + material.simulated[::16]
    return [
        _source(indica + _each(greened, indica, 3), 600, INDICA_ZOOM, True),
        _source(ripe + _each(greened, ripe, 11), 350, (0.65, 1.6), True),
        _source(erect + _each(greened, erect[:3], 10), 450, (0.55, 1.7)),
        _source(plots, 150, (0.7, 1.35)),
        _source(traced * 2 + _each(greened, traced, 12), 350, (0.6, 1.3)),
        _source(_each(smoothed, compact + jointing, 14), 600, (0.7, 1.3)),
        _source(material.wheat, 800, (0.55, 1.7)),
        _source(material.pasted, 800, (0.7, 1.4)),
        _source(material.dressed, 400, (0.55, 1.3)),
        _source(material.simulated, 500, (0.65, 1.5)),
        _source(unheaded, 600, (0.5, 1.6)),
        closed_source(material),
        _jointing(material, 450),
        _source(material.not_rice * 5 + material.unheaded("seedlings"), 80, (0.6, 2)),
    ]


def relabelled_sources(material: Material, photos: list[Scene], plots: list[Scene]) -> list[Source]:
    """The whole photos and the plots from heading on, as a detector labels them."""
    return [
        _source(photos + _each(greened, photos, 5), 800, INDICA_ZOOM, True),
        _source(plots, 1000, PLOT_ZOOM),
        _jointing(material, 250),
        Source(material.sheets, 300),
    ]


def adapting_sources(material: Material, relabelled: list[Source]) -> list[Source]:
    """What the backbone learns from, besides the labelled sources."""
    photos, plots, _, sheets = relabelled
    return [
        replace(photos, weight=900),
        replace(plots, weight=700),
        _source([view for view in material.views if not view.sharp], 300, (0.8, 1.25)),
        replace(sheets, weight=120),
        Source(material.no_imagery, 600),
        _source(material.thickets, 600, (0.8, 1.3)),
        _source(material.headed_thickets, 200, (0.8, 1.3)),
    ]


def closed_source(material: Material) -> Source:
    return _source(material.closed, 450, (0.8, 1.3))


def _jointing(material: Material, weight: float) -> Source:
    return _source(material.jointing + _each(withered, material.jointing, 4), weight, PLOT_ZOOM)


def _each(
    change: Callable[[Scene, np.random.Generator], Scene], scenes: list[Scene], seed: int
) -> list[Scene]:
    rng = np.random.default_rng(seed)
    return [change(scene, rng) for scene in scenes]
