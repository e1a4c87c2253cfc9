"""`panicle check`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from . import usual
from .declaration import Command, Input, Output, declared
from .recount import RESULT

_SQUARES_HELP = (
    "Small random areas in which every panicle has a mark. By default, the layer squares that "
    "Check the count keeps in the result."
)
_MARKS_HELP = "A point or a box on each panicle in the squares. By default, the layer marks."
_DETECTOR_HELP = "Save the detector, as adapted, for the next flight."


@dataclass(frozen=True)
class Check(Command):
    NAME = "check"
    SUMMARY = "Corrects a result by the squares in which you have checked its count."
    DETAILS = (
        "It adapts the detector to your marks if that helps on squares that were held out, "
        "corrects the bias that is left, and gives each density a 95% interval. Without an "
        "output, the result is updated in place."
    )
    result: str = declared(RESULT)
    points: str | None = declared(usual.RESULT_PANICLES)
    squares: str | None = declared(
        Input(
            "polygons",
            _SQUARES_HELP,
            "SQUARES",
            "Checked squares",
            flag="--squares",
            required=False,
            lies_on=("POINTS", "INPUT"),
        )
    )
    marks: str | None = declared(
        Input(
            "shapes",
            _MARKS_HELP,
            "MARKS",
            "Marks",
            flag="--marks",
            required=False,
            lies_on=("POINTS", "INPUT"),
        )
    )
    output: Path | None = declared(
        replace(usual.PLOT_YIELDS, label="Checked plot yields", required=False)
    )
    panicles: Path | None = declared(
        replace(usual.PANICLES, label="Checked panicles", skipped_by="")
    )
    detector: Path | None = declared(
        Output(
            "file",
            _DETECTOR_HELP,
            "DETECTOR",
            "Adapted detector",
            "--save-detector",
            required=False,
            suffixes=(".onnx",),
            offered=False,
        )
    )
    report: Path | None = declared(usual.REPORT)
