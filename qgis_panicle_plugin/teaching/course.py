"""Labels patches with the teacher, trains the student, sets its threshold and examines it."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import batched, chain

import numpy as np

from ..cards.detector import DetectorCard
from ..detection.detector import DetectorFile
from ..detection.searcher import Searcher
from ..imagery.orthomosaic import Orthomosaic
from ..networks.onnx_file import detector_content, with_weights
from ..plots.outlines import Plots
from ..results.teaching_record import Outcome, Teaching
from .exam import Marks, examine
from .lessons import trained
from .patches import Patch, label_patches
from .places import Use
from .scoring import LOWEST_SCORE, Answer, fit_rescoring, matching_threshold

# For each use. With fewer, chance alone would move a total by half of what the exam allows.
FEWEST_PANICLES = 1500


def teach(
    searcher: Searcher,
    teacher: DetectorFile,
    seen: Orthomosaic,
    student: DetectorFile,
    plots: Plots | None,
) -> tuple[Teaching, DetectorFile | None]:
    """How the teaching went, and the taught detector if it may count.

    `searcher` reads the raster in the teacher's pixels, and `seen` is the same in the student's.
    """
    patches = label_patches(searcher, teacher, seen, student.card.halo_px, plots)
    if min(sum(len(p.labels) for p in patches if p.use is use) for use in Use) < FEWEST_PANICLES:
        return Teaching(teacher.card.describe(), Outcome.TOO_FEW_PANICLES), None
    lessons = [patch for patch in patches if patch.use is Use.LEARNING]
    graph = with_weights(student.content, trained(student, lessons))

    def file_with(card: DetectorCard) -> DetectorFile:
        return DetectorFile(replace(student.options, detector=None), detector_content(graph, card))

    side_px = len(patches[0].image)
    trial = file_with(replace(student.card, tile_px=side_px, threshold=LOWEST_SCORE))
    answers = _answers(trial, patches)
    rescoring = fit_rescoring(_not_held_out(answers))
    answers = [each.rescored(rescoring) for each in answers]
    threshold = matching_threshold(_not_held_out(answers))
    pixel_m = math.sqrt(math.prod(seen.grid.pixel_mm)) / 1000
    outcome, exam = examine(Marks.of(answers, threshold, pixel_m))
    teaching = Teaching(teacher.card.describe(), outcome, exam)
    if not teaching.student_counted:
        return teaching, None
    scores = {"count_error_against_teacher": round(exam.difference, 4)}
    card = replace(student.card, threshold=threshold, rescorings=(rescoring,), scores=scores)
    return teaching, file_with(card)


def _not_held_out(answers: Sequence[Answer]) -> list[Answer]:
    """So short a course barely favours its own patches, and with them a threshold is steadier."""
    return [each for each in answers if each.patch.use is not Use.CHECKING]


def _answers(student: DetectorFile, patches: Sequence[Patch]) -> list[Answer]:
    """Runs the student's own file on the patches, on the device and in the precision of a count."""
    detector = student.load()
    batches = (
        np.stack([patch.image for patch in batch])
        for batch in batched(patches, detector.runner.batch)
    )
    with ThreadPoolExecutor(detector.runner.workers) as pool:
        found = chain.from_iterable(pool.map(detector.find, batches))
        return list(map(Answer, patches, found))
