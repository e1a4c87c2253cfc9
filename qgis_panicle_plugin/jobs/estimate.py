"""`panicle estimate`: an orthomosaic and plots in, panicles, densities and yields out."""

from pathlib import Path

from ..counting.survey import survey_plots
from ..detection.detector import DetectorFile
from ..errors import PanicleError
from ..layers.outputs import drafts
from ..layers.reading import read_layer
from ..layers.results import COUNT_FIELDS, YIELD_FIELDS, log_statuses, with_results, without_results
from ..layers.writing import check_format, write_layer
from ..options import (
    UNITS,
    CountOptions,
    DetectionOptions,
    ImageryOptions,
    NamingOptions,
    YieldOptions,
)
from ..progress import log
from ..yields.prediction import YieldPredictor


def run(
    ortho: str,
    plots: str,
    output: Path,
    overwrite: bool,
    panicles: Path | None,
    no_panicles: bool,
    map_png: Path | None,
    counting: CountOptions,
    yields: YieldOptions,
    detection: DetectionOptions,
    imagery: ImageryOptions,
    naming: NamingOptions,
) -> None:
    check_format(output)
    points = None if no_panicles else _points_path(output, panicles)
    if map_png and map_png.suffix.lower() != ".png":
        raise PanicleError(f"The map {map_png} is a PNG picture. End its name with .png.")
    inputs = [ortho, plots, yields.varieties, yields.yield_model, detection.detector]
    with drafts([points, output, map_png], inputs, overwrite) as draft:
        layer = without_results(read_layer(plots), COUNT_FIELDS, YIELD_FIELDS)
        predictor = YieldPredictor(layer, yields)
        points_draft = draft[points] if points else None
        tally = survey_plots(
            ortho, imagery, DetectorFile(detection), points_draft, layer, naming, counting.buffer_m
        )
        counts = tally.counts()
        predicted = predictor.predict(counts.density, counts.notes)
        result = with_results(layer, counts.columns() | predicted.columns, predicted.notes)
        write_layer(result, draft[output])
        if map_png:
            from ..report.choropleth import draw_choropleth  # matplotlib is slow to import

            draw_choropleth(result, tally.plots.ground, UNITS[yields.unit], draft[map_png])
    log_statuses(predicted.notes)
    log.info("Wrote %s", ", ".join(map(str, draft)))


def _points_path(output: Path, chosen: Path | None) -> Path:
    holds_layers = output.suffix.lower() == ".gpkg"
    if chosen is None:
        return output if holds_layers else output.with_name(f"{output.stem}-panicles.gpkg")
    check_format(chosen, points=True)
    if chosen.resolve() != output.resolve():
        return chosen
    if not holds_layers:
        raise PanicleError(f"{output} cannot hold both plots and panicles. Name two files.")
    return output
