"""Holds the student's counts to its teacher's, in total and on each kind of canopy."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..detection.boxes import sizes
from ..results.teaching_record import Exam, Outcome
from ..yields.heading import LEAST_HEADED_COVER, LEAST_HEADED_PER_M2
from .places import Use
from .scoring import Answer

# The most that counts may differ by: in total, on a kind of canopy, and on any one patch.
IN_TOTAL, ON_A_KIND, ON_A_PATCH = 0.03, 0.05, 0.25
# Two detectors' counts of N panicles differ by chance, with a standard deviation of about this
# times the root of N. A kind and a patch may differ by so many of those.
CHANCE, DEVIATIONS_ON_A_KIND, DEVIATIONS_ON_A_PATCH = 0.7, 2.5, 5
# On ground that is nearly bare, a share of the count means nothing.
NEGLIGIBLE_PER_M2 = LEAST_HEADED_PER_M2 / 10
# The most that mean sizes may differ by. The heading rule squares them, so they must be closer on
# canopies whose panicles cover less than `YOUNG_COVER` of the ground.
IN_SIZE, IN_SIZE_IF_YOUNG, YOUNG_COVER = 0.1, 0.05, 1.5 * LEAST_HEADED_COVER
# The mean size of fewer panicles than this is mostly chance.
FEWEST_SIZED = 200
QUARTERS = "lowest", "second", "third", "highest"


@dataclass(frozen=True)
class Marks:
    """Each patch's use, area and mean RGB, and by (patch, teacher or student) what was found."""

    uses: Sequence[Use]
    area_m2: Floats
    colour: Floats
    counts: Integers
    summed_size_m: Floats

    @classmethod
    def of(cls, answers: Sequence[Answer], threshold: float, pixel_m: float) -> Self:
        found = [(each.patch.labels, each.counted(threshold)) for each in answers]
        size_px = [[np.sqrt(sizes(boxes).prod(1)).sum() for boxes in both] for both in found]
        return cls(
            [each.patch.use for each in answers],
            np.array([each.patch.area_m2 for each in answers]),
            np.array([each.patch.colour for each in answers]),
            np.array([list(map(len, both)) for both in found]),
            np.array(size_px) * pixel_m,
        )

    def used_for(self, use: Use) -> Flags:
        return np.array([each is use for each in self.uses])


def examine(marks: Marks) -> tuple[Outcome, Exam]:
    """Whether the student may count, by its marks on the patches that were held out."""
    learnt, held = marks.used_for(Use.LEARNING), marks.used_for(Use.CHECKING)
    learnt_m2, held_m2 = (float(marks.area_m2[each].sum()) for each in (learnt, held))
    by_teacher, by_student = marks.counts[held].sum(0).tolist()
    bias = next(_biases(marks), None)
    exam = Exam(learnt_m2, held_m2, by_teacher, by_student, bias)
    if abs(exam.difference) > IN_TOTAL:
        return Outcome.DIFFERED, exam
    return Outcome.BIASED if bias else Outcome.AGREED, exam


def _biases(marks: Marks) -> Iterator[str]:
    """Tells of each kind of canopy, and each single patch, on which the two are too far apart."""
    for kind, patches, most_in_size in _kinds(marks):
        if told := _count_bias(marks, patches, ON_A_KIND, DEVIATIONS_ON_A_KIND):
            yield f"on {kind} {told}"
        counts = marks.counts[patches].sum(0)
        if counts.min() >= FEWEST_SIZED:
            teachers, students = marks.summed_size_m[patches].sum(0) / counts
            if abs(students / teachers - 1) > most_in_size:
                yield f"on {kind} its panicles' size differed by {students / teachers - 1:+.0%}"
    # A kind that few plots have is lost in any quarter, and its only patch may have been learnt.
    for patch in np.arange(len(marks.counts))[:, None]:
        if told := _count_bias(marks, patch, ON_A_PATCH, DEVIATIONS_ON_A_PATCH):
            yield f"on one patch {told}"


def _count_bias(marks: Marks, patches: Integers, share: float, deviations: float) -> str | None:
    by_teacher, by_student = marks.counts[patches].sum(0).tolist()
    allowed = max(
        share * by_teacher,
        deviations * CHANCE * math.sqrt(max(by_teacher, by_student)),
        NEGLIGIBLE_PER_M2 * marks.area_m2[patches].sum(),
    )
    if abs(by_student - by_teacher) <= allowed:
        return None
    return f"it found {by_student:,} and its teacher {by_teacher:,}"


def _kinds(marks: Marks) -> Iterator[tuple[str, Integers, float]]:
    """Each kind's name, its held-out patches, and the most that sizes may differ by there.

    Patches are sorted by both detectors together. Sorted by one, the patches where that one was
    high by chance would gather at the top, and pass for a bias.
    """
    density = marks.counts.mean(1) / marks.area_m2
    size_m = marks.summed_size_m.sum(1) / marks.counts.sum(1).clip(1)
    held = marks.used_for(Use.CHECKING)
    headed = held & (density >= LEAST_HEADED_PER_M2)
    yield "ground that has not headed", np.flatnonzero(held & ~headed), math.inf
    young = headed & (density * size_m**2 < YOUNG_COVER)
    yield "ground that is heading", np.flatnonzero(young), IN_SIZE_IF_YOUNG
    red, green, _ = marks.colour.T
    traits = {
        "density": density,
        "panicle size": size_m,
        "greenness": green / (red + green).clip(1),
        "brightness": marks.colour.sum(1),
    }
    for trait, values in traits.items():
        order = np.flatnonzero(headed)[np.argsort(values[headed])]
        for quarter, patches in zip(QUARTERS, np.array_split(order, len(QUARTERS)), strict=True):
            yield f"the {quarter} quarter of the ground by {trait}", patches, IN_SIZE
