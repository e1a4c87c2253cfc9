"""From an orthomosaic to panicles, and on to the counts and yields of plots."""

from contextlib import AbstractContextManager, closing
from dataclasses import replace
from pathlib import Path

from ..commands.detect import DetectSettings
from ..commands.estimate import EstimateSettings
from ..counting.flight_date import stated_date
from ..counting.panicle_writer import PanicleWriter, Sink
from ..counting.survey import Wanted
from ..imagery.array_raster import Raster
from ..layers.layer import Layer
from ..options.counting import SamplingOptions
from ..plots.names import plot_names
from ..plots.outlines import Plots
from ..results.reading import own_plots
from ..results.record import Counting, Record
from ..results.result import Result
from ..yields.quadrats import QuadratCounter
from .plot_counts import count_plots
from .predicting import Predictor
from .surveying import Surveyor, detector_file, open_surveyor


def detect(
    ortho: Raster,
    plots: Layer | None,
    settings: DetectSettings,
    sink: Sink,
    save_detector: Path | None = None,
) -> None:
    """Passes the panicles in the plots, or else in the whole raster, to `sink`."""
    with _opened(ortho, settings, save_detector) as surveyor:
        wanted = None
        if plots:
            names = plot_names(plots, settings.naming.plot_field)
            wanted = Wanted(Plots.of(plots, surveyor.mosaic.ground), names, SamplingOptions())
        survey = surveyor.survey(wanted, as_boxes=settings.shapes.shape == "boxes")
        writer = PanicleWriter(sink, survey.no_panicles())
        with closing(survey.panicles()) as found:
            for panicles in found:
                writer.add(panicles)
        search = survey.search(settings.flight.dates)
        writer.finish(Record(search=search, ground=survey.searched_ground))


def estimate(
    ortho: Raster,
    plots: Layer,
    settings: EstimateSettings,
    sink: Sink,
    save_detector: Path | None = None,
) -> Result:
    """Gives each plot its count and yield, and passes the panicles to `sink`."""
    plots = own_plots(plots)
    # First, so that a mistake in the traits shows before a long detection.
    predictor = Predictor(
        plots, settings.yields, settings.text, has_panicles=settings.sampling.sample == 1
    )
    names = plot_names(plots, settings.naming.plot_field)
    counting = Counting(settings.counting, settings.quality, settings.naming, plots.control_point)
    with _opened(ortho, settings, save_detector) as surveyor:
        outlines = Plots.of(plots, surveyor.mosaic.ground, settings.counting.buffer_m)
        survey = surveyor.survey(Wanted(outlines, names, settings.sampling))
        writer = PanicleWriter(sink, survey.no_panicles())
        quadrats = QuadratCounter(predictor.quadrats, outlines) if predictor.quadrats else None
        takers = [writer.add, quadrats.tally.add] if quadrats else [writer.add]
        counted = count_plots(survey, outlines, counting, settings.flight.dates, *takers)
    ground = survey.searched_ground
    result = predictor.predict(counted, quadrats.measured(ground) if quadrats else None)
    writer.finish(replace(result.record, ground=ground, belongs_to="plots"))
    return result


def _opened(
    ortho: Raster, settings: DetectSettings | EstimateSettings, save_detector: Path | None
) -> AbstractContextManager[Surveyor]:
    """Opens the raster, once any date that was given has been found to be one."""
    if settings.flight.dates:
        stated_date(settings.flight.dates)
    return open_surveyor(ortho, detector_file(settings), settings, save_detector)
