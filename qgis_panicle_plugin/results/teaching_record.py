"""Which detector counted under --quick, and on what evidence."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    """Only with the first does the student count."""

    AGREED = "agreed"
    DIFFERED = "differed"
    BIASED = "biased"
    TOO_FEW_PANICLES = "too_few_panicles"
    NO_SAVING = "no_saving"


@dataclass(frozen=True)
class Exam:
    """Both detectors' counts on ground that had no part in the student's training or threshold.

    `bias` tells of the kind of canopy on which they were furthest apart, if that was too far.
    """

    learnt_m2: float
    checked_m2: float
    by_teacher: int
    by_student: int
    bias: str | None = None

    @property
    def difference(self) -> float:
        return self.by_student / self.by_teacher - 1


@dataclass(frozen=True)
class Teaching:
    """`teacher` describes the detector that was chosen. There is an `exam` if it taught."""

    teacher: str
    outcome: Outcome
    exam: Exam | None = None

    @property
    def student_counted(self) -> bool:
        return self.outcome is Outcome.AGREED

    def describe(self) -> str:
        exam = self.exam
        if exam is None:
            cause = (
                "that would have taken longer than it saved"
                if self.outcome is Outcome.NO_SAVING
                else "too few panicles were found to examine one on"
            )
            return f"No small detector was taught, since {cause}."
        verdicts = {
            Outcome.AGREED: "They agreed on each kind of canopy too, so the small one counted.",
            Outcome.DIFFERED: "That is too far apart, so the teacher counted.",
            Outcome.BIASED: f"But {exam.bias}, so the teacher counted.",
        }
        return (
            f"A small REU-YOLO was taught on {exam.learnt_m2:.0f} m² of the imagery by the "
            f"detector {self.teacher}. On {exam.checked_m2:.0f} m² that was held out, it found "
            f"{exam.by_student:,} panicles and its teacher {exam.by_teacher:,} "
            f"({exam.difference:+.1%}). {verdicts[self.outcome]}"
        )
