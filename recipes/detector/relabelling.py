"""Labels the pictures that nobody boxed, with the detector of the first round."""

from collections.abc import Sequence

import numpy as np

from qgis_panicle_plugin.detection.detector import Detector
from qgis_panicle_plugin.networks.network import Network
from qgis_panicle_plugin.training.scenes import Scene

from ..public_rice import FILLING, MASKS_GSD_MM, Photo, SeasonCrop
from ..scoring import detect_image
from ..self_labels import Draft, Teacher, agreed, covering, steady_thresholds

# The photos' panicles are large, and are told apart best when they seem a little smaller.
PHOTO_ZOOMS = (0.6, 0.8)
PLOT_GSD_MM = 2.0
# For a box to be a label. It may be fainter where people's masks or stages vouch for it.
PHOTO_SCORE, HEADING_SCORE, PLOT_SCORE = 0.3, 0.3, 0.42


def label_photos(detector: Detector, photos: Sequence[Photo]) -> list[Scene]:
    """People's masks say where the panicles are; the detector only tells them apart."""
    scenes, rng = [], np.random.default_rng(0)
    for photo in photos:
        first, second = (zoom * MASKS_GSD_MM for zoom in PHOTO_ZOOMS)
        turned = detect_image(detector, photo.image[::-1, ::-1], first)
        turned[:, :4] = photo.mask.shape[::-1] * 2 - turned[:, [2, 3, 0, 1]]
        panicles = photo.mask == 255
        candidates = covering(
            agreed([turned, detect_image(detector, photo.image, second)]), panicles
        )
        draft = Draft(photo.image, panicles, np.zeros_like(panicles), candidates, MASKS_GSD_MM)
        scenes.append(draft.scene(PHOTO_SCORE, rng))
    return scenes


def label_plots(network: Network, season: Sequence[SeasonCrop]) -> list[Scene]:
    """Those from heading on. From milk to dough stage, each plot's count is held steady."""
    teacher, rng = Teacher(network, PLOT_GSD_MM), np.random.default_rng(0)
    crops = [crop for crop in season if crop.stage != "jointing"]
    drafts = [teacher.draft_crop(crop) for crop in crops]
    thresholds = np.array([HEADING_SCORE if c.stage == "heading" else PLOT_SCORE for c in crops])
    for plot in {crop.plot for crop in crops}:
        dates = [i for i, crop in enumerate(crops) if crop.plot == plot and crop.stage in FILLING]
        thresholds[dates] = steady_thresholds([drafts[i] for i in dates], PLOT_SCORE)
    return [draft.scene(each, rng) for draft, each in zip(drafts, thresholds, strict=True)]
