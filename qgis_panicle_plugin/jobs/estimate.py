"""`panicle estimate`: an orthomosaic and plots in, panicles, densities and yields out."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from ..commands.estimate import Estimate
from ..commands.season import Season
from ..layers.layer import Layer
from ..layers.outputs import Drafts
from ..layers.reading import read_layer
from ..options.trials import ReportOptions
from ..results.result import Result
from ..workflow.detecting import estimate
from .writing import panicle_file, require_writable, write_plots


def run(job: Estimate, drafts: Drafts) -> None:
    plots = read_layer(job.plots, encoding=job.text.encoding)
    require_writable(plots, job.output)
    if job.report or job.map_png:
        # What the report would refuse must not show only after the detection.
        require_reportable(job, plots)
    with TemporaryDirectory() as scratch:
        # The report's chips need the points, even if the user does not.
        spare = Path(scratch, "panicles.gpkg") if job.report else None
        points = drafts[job.panicles] if job.panicles else spare
        saved = job.save_detector and drafts[job.save_detector]
        result = estimate(job.ortho, plots, job, panicle_file(points), saved)
        write_plots(result, job.output, drafts, job.panicles)
        if job.report or job.map_png:
            _write_report(job, result, str(points), drafts)


def report_options(job: Estimate | Season) -> ReportOptions:
    return ReportOptions(
        **asdict(job.design), variety_field=job.yields.variety_field, unit=job.yields.unit
    )


# The report's libraries are slow to import, so these two import them only when they are wanted.
def require_reportable(job: Estimate | Season, plots: Layer) -> None:
    from ..trials.trial import require_sound

    require_sound(plots, report_options(job), job.naming.plot_field)


def _write_report(job: Estimate, result: Result, points: str, drafts: Drafts) -> None:
    from ..report.chips import ChipSources
    from ..report.choropleth import choropleth
    from ..report.contents import Contents
    from ..report.trial_page import write_page
    from ..trials.trial import Trial

    trial = Trial.of(result, report_options(job), job.naming.plot_field)
    if job.map_png:
        part = trial.parts[0]
        figure = choropleth(result.plots, part.plots, part.measures[0])
        figure.savefig(drafts[job.map_png], bbox_inches="tight")
    if job.report:
        sources = ChipSources(job.ortho, job.imagery, points)
        write_page(Contents.of(trial, report_options(job)), sources, drafts[job.report])
