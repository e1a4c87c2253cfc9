"""The small detector as a student: the shipped weights, under its teacher's rules."""

from dataclasses import replace
from pathlib import PureWindowsPath

from .. import shipped
from ..cards.detector import FORMAT_VERSION
from ..detection.detector import DetectorFile
from ..options.detection import DetectionOptions

# In the student's coarser pixels, this is about as much ground as the default detector's halo.
HALO_PX = 32


def student_of(teacher: DetectorFile, ortho: str) -> DetectorFile:
    """The untaught student, with its teacher's limits on imagery and rules for merging boxes."""
    options = DetectionOptions(str(shipped.SMALL_DETECTOR), device=teacher.options.device)
    student, rules = DetectorFile(options), teacher.card
    labels = f"Patches of {PureWindowsPath(ortho).name}, model-labelled by {rules.describe()}"
    student.card = replace(
        student.card,
        format_version=FORMAT_VERSION,
        name=f"REU-YOLO taught on {PureWindowsPath(ortho).name}",
        halo_px=HALO_PX,
        coarsest_mm=rules.coarsest_mm,
        coarsest_detail_mm=rules.coarsest_detail_mm,
        overlap=rules.overlap,
        containment=rules.containment,
        training_data=(*student.card.training_data, labels),
        scores={},
    )
    return student
