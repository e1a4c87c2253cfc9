"""`panicle check`: a result and checked squares in, the corrected result out."""

from pathlib import Path

from ..commands.check import Check
from ..errors import PanicleError
from ..layers.large_layer import layer_names
from ..layers.outputs import Drafts
from ..layers.reading import read_layer
from ..layers.source import Source
from ..options.trials import ReportOptions
from ..options.yields import YieldOptions
from ..results.panicles import Panicles
from ..results.result import Result
from ..workflow.checking import apply_check
from .writing import carry_check, panicle_file, write_plots


def run(job: Check, drafts: Drafts) -> None:
    plots, panicles = read_layer(job.result), Panicles.of_result(job.result, job.points)
    squares = read_layer(job.squares or _kept_in_result(job, "squares"), "squares")
    marks = Panicles.open(job.marks or _kept_in_result(job, "marks"), "marks")
    output = job.output or drafts.in_place(job.result, "plots")
    points = job.panicles or drafts.in_place(job.points or panicles.layer.name, "panicles")
    result = apply_check(plots, panicles, squares, marks, panicle_file(drafts[points]))
    write_plots(result, output, drafts, points)
    carry_check(job.result, output, drafts)
    search, check = result.record.search, result.record.check
    if job.detector and search and check:
        if search.teaching and search.teaching.student_counted:
            raise PanicleError(
                f"{job.result} was counted with --quick, by a detector that knows this flight "
                "alone. Apply the check without saving the detector."
            )
        from ..checking.adapted_detector import adapted_detector

        drafts[job.detector].write_bytes(
            adapted_detector(search.detector, check, job.detector.stem)
        )
    if job.report:
        _write_report(result, drafts[points], drafts[job.report])


def _write_report(result: Result, points: Path, path: Path) -> None:
    """The usual page, with chips if the orthomosaic is still where it was."""
    from ..report.chips import ChipSources
    from ..report.trial_page import write_report

    search, counting, prediction = (
        result.record.search,
        result.record.counting,
        result.record.prediction,
    )
    yields = prediction.options if prediction else YieldOptions()
    chips = None
    if search and Path(search.ortho).exists():
        chips = ChipSources(search.ortho, search.imagery, str(points))
    shown = ReportOptions(variety_field=yields.variety_field, unit=yields.unit)
    write_report(result, shown, counting.naming.plot_field if counting else None, chips, path)


def _kept_in_result(job: Check, layer: str) -> str:
    path = Source.parse(job.result).path
    if layer not in layer_names(path):
        raise PanicleError(
            f"{path} has no layer of {layer}. Use Check the count in QGIS, or give --{layer}."
        )
    return f"{path}|layername={layer}"
