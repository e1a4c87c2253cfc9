"""The real and simulated scenes that the default detector learns from."""

from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from qgis_panicle_plugin.arrays import Floats, Image
from qgis_panicle_plugin.labels.folders import read_folder
from qgis_panicle_plugin.options.imagery import ImageryOptions
from qgis_panicle_plugin.training import simulated
from qgis_panicle_plugin.training.scenes import Scene
from qgis_panicle_plugin.training.user_scenes import scenes_of

from .. import public_rice
from ..boxed_scenes import view_scene
from ..model_labels import read_views
from ..sites import site_pictures
from . import pasting
from .restyling import thicket
from .strokes import patchwork, read_tracings

# The scales at which a wheat ear is about as long as a compact panicle, in each set's pixels.
WHEAT_GSD_MM = {"train": 1.6, "extra": 2.6}
SIMULATED_CANOPIES, PASTED_CANOPIES, DRESSED_CANOPIES, THICKETS = 400, 400, 300, 300


class Material:
    """Each kind of scene is made when it is first wanted, and from a seed of its own."""

    def __init__(self, data: Path) -> None:
        self.data = data
        self.photos = [p for p in public_rice.masked_photos(data, "train") if not p.validation]
        self.season = [c for c in public_rice.season_crops(data, "train") if not c.validation]
        self.sites = site_pictures(data, "train")

    @cached_property
    def wheat(self) -> list[Scene]:
        """Ears that people boxed, which teach where one ends and the next begins."""
        return [
            scene
            for split, gsd_mm in WHEAT_GSD_MM.items()
            for scene in scenes_of(
                read_folder(self.data / "wheat/images" / split, None, ImageryOptions(gsd_mm), None),
                gsd_mm,
            )
        ]

    @cached_property
    def views(self) -> list[Scene]:
        rng = np.random.default_rng(1)
        return [view_scene(self.data, view, rng) for view in read_views("train")]

    @cached_property
    def jointing(self) -> list[Scene]:
        return [
            simulated.empty_scene(crop.image, public_rice.SEASON_GSD_MM, sharp=False)
            for crop in self.season
            if crop.stage == "jointing"
        ]

    def unheaded(self, *sites: str) -> list[Scene]:
        """The pictures from these sites that show no panicles."""
        return [
            simulated.empty_scene(public_rice.read_image(each.path), each.gsd_mm, sharp=True)
            for each in self.sites
            if each.panicles == "no" and each.site in sites
        ]

    @cached_property
    def _leafy(self) -> list[Image]:
        """Real pictures that are nearly all leaves, four times over, and simulated ones."""
        real = [scene.image for scene in self.unheaded("crossgsd", "weeds")]
        leafy = [image for image in real if (image.argmax(2) == 1).mean() > 0.85]
        seeds = np.random.default_rng(13).spawn(30)
        return leafy * 4 + [simulated.simulated_leaves(seed).image for seed in seeds]

    @cached_property
    def thickets(self) -> list[Scene]:
        """Denser and finer in the leaf than any one picture of ours."""
        rng = np.random.default_rng(16)
        picks = (rng.integers(len(self._leafy), size=rng.integers(1, 4)) for _ in range(THICKETS))
        images = (thicket([self._leafy[i] for i in pick], rng) for pick in picks)
        return [simulated.empty_scene(image, 1.75, sharp=False) for image in images]

    @cached_property
    def closed(self) -> list[Scene]:
        """Closed canopies without panicles, real and simulated, as from high up."""
        rng = np.random.default_rng(13)
        small = [
            cv2.resize(image, None, None, zoom, zoom, cv2.INTER_AREA)
            for image in self._leafy
            for zoom in [rng.uniform(150, 320) / len(image)]
        ]
        doubled = [cv2.resize(image, None, None, 2, 2, cv2.INTER_CUBIC) for image in small]
        return [simulated.empty_scene(image, 1.8, sharp=False) for image in doubled]

    @cached_property
    def not_rice(self) -> list[Scene]:
        images = [public_rice.read_image(self.data / file) for file in public_rice.NOT_RICE]
        return [simulated.empty_scene(image, 2, sharp=True) for image in images]

    @cached_property
    def sheets(self) -> list[Scene]:
        """Of one colour each, as markers and tarpaulins are, to lie beside the rice."""
        colours = np.random.default_rng(15).choice([10, 60, 200, 255], (60, 3))
        images = (np.full((640, 640, 3), colour, np.uint8) for colour in colours)
        return [simulated.empty_scene(image, 2, sharp=True) for image in images]

    @cached_property
    def no_imagery(self) -> list[Scene]:
        """To lie beside the rice, as at the edge of a mosaic."""
        return [simulated.empty_scene(np.zeros((640, 640, 3), np.uint8), 2, sharp=True)]

    @cached_property
    def simulated(self) -> list[Scene]:
        seeds = np.random.default_rng(2).spawn(SIMULATED_CANOPIES)
        return list(map(simulated.simulated_canopy, seeds))

    @cached_property
    def erect(self) -> list[Scene]:
        """Green, erect and end-on panicles, from first heading to flowering."""
        rng = np.random.default_rng(6)
        tracings = read_tracings("sites/train/nanjing")
        scenes = [tracing.scene(self.data, 0.5, rng) for tracing in tracings]
        # The first four are full of panicles, and the rest have few.
        return [patchwork(scenes + scenes[:4], rng) for _ in range(8)]

    def traced(self, folder: str, zoom: float) -> list[Scene]:
        rng = np.random.default_rng(7)
        return [tracing.scene(self.data, zoom, rng) for tracing in read_tracings(folder)]

    @cached_property
    def _cut_outs(self) -> list[Floats]:
        return pasting.cut_outs(self.data, read_tracings("sites/train/nanjing"))

    @cached_property
    def pasted(self) -> list[Scene]:
        leaves = self._leaves(PASTED_CANOPIES, 8)
        return [pasting.pasted_canopy(self._cut_outs, *each) for each in leaves]

    @cached_property
    def headed_thickets(self) -> list[Scene]:
        rng = np.random.default_rng(17)
        return [pasting.pasted_canopy(self._cut_outs, each, rng) for each in self.thickets[::3]]

    @cached_property
    def dressed(self) -> list[Scene]:
        return [pasting.dressed_canopy(*each) for each in self._leaves(DRESSED_CANOPIES, 9)]

    def _leaves(self, count: int, seed: int) -> list[tuple[Scene, np.random.Generator]]:
        """Canopies without panicles, each with the generator that is to give it some."""
        leaves = self.unheaded("crossgsd", "kyoto", "weeds") + self.jointing[::2]
        seeds = np.random.default_rng(seed).spawn(count)
        return [(leaves[number % len(leaves)], rng) for number, rng in enumerate(seeds)]
