"""Gives the student the scores and the threshold with which it counts as its teacher does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.optimize import least_squares

from ..arrays import Floats
from ..cards.rescoring import Rescoring
from ..detection.boxes import centres
from ..detection.rescoring import box_traits, new_scores, rescored
from ..evaluation.metrics import threshold_for_count
from .patches import Patch

# The student's fainter boxes are never counted.
LOWEST_SCORE = 0.15
# A count is smoothed for fitting: a box passes from out to in over about 1 / this of log odds.
SHARPNESS = 8
# A miss of one panicle on bare ground weighs as it would among this many.
FEWEST = 10


@dataclass(frozen=True)
class Answer:
    """The student's boxes in a patch's whole image, best first."""

    patch: Patch
    boxes: Floats

    def rescored(self, rescoring: Rescoring) -> "Answer":
        return Answer(self.patch, rescored(self.boxes, rescoring))

    def counted(self, threshold: float) -> Floats:
        return self.patch.on_ground(self.boxes[self.boxes[:, 4] >= threshold])


def fit_rescoring(answers: Sequence[Answer]) -> Rescoring:
    """The weights on size, shape and crowding that bring each patch's count nearest the teacher's.

    The student is less sure of long, open panicles than of compact ones. So under one threshold on
    its own scores, it would count too few of one variety and too many of another.
    """
    parts = [
        box_traits(each.boxes)[shapely.contains_xy(each.patch.ground, *centres(each.boxes).T)]
        for each in answers
    ]
    traits, patch = np.vstack(parts), np.repeat(np.arange(len(parts)), list(map(len, parts)))
    wanted = np.array([len(each.patch.labels) for each in answers])

    def weights(free: Floats) -> Floats:
        # A count cannot tell the weights' common scale, so that of the score's log odds stays 1.
        return np.insert(free, 1, 1)

    def misses(free: Floats) -> Floats:
        counts = np.bincount(patch, new_scores(traits, SHARPNESS * weights(free)), len(wanted))
        # The weights themselves are misses too, which holds them near 0 where patches are alike.
        return np.concatenate([(counts - wanted) / np.sqrt(wanted + FEWEST), free[1:]])

    best = least_squares(misses, np.zeros(traits.shape[1] - 1)).x
    return Rescoring(LOWEST_SCORE, tuple(weights(best).round(3).tolist()))


def matching_threshold(answers: Sequence[Answer]) -> float:
    """The threshold at which these patches hold as many of the student's boxes as the teacher's."""
    scores = np.concatenate([each.counted(0)[:, 4] for each in answers])
    return threshold_for_count(scores, sum(len(each.patch.labels) for each in answers))
