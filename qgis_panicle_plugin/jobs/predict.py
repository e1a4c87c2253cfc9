"""`panicle predict`: densities in, yields out."""

from pathlib import Path

from ..errors import PanicleError
from ..layers.layer import Layer
from ..layers.outputs import drafts
from ..layers.reading import read_table
from ..layers.results import (
    COUNT_FIELDS,
    OK,
    YIELD_FIELDS,
    is_result,
    log_statuses,
    with_results,
    without_results,
)
from ..layers.writing import check_format, write_layer
from ..options import DensityOptions, YieldOptions
from ..progress import log
from ..yields.prediction import YieldPredictor, is_yield_note


def run(
    plots: str, output: Path, overwrite: bool, yields: YieldOptions, columns: DensityOptions
) -> None:
    check_format(output)
    with drafts([output], [plots, yields.varieties, yields.yield_model], overwrite) as draft:
        heading = columns.density_field or "density"
        layer = read_table(plots, heading)
        if not layer.table.num_rows:
            raise PanicleError(f"{plots} has no rows. Give a layer or table of plots.")
        density = layer.numbers(layer.column(heading), "density")
        notes = _count_notes(layer)
        own_status = ["status"] if is_result(layer, COUNT_FIELDS) else []
        layer = without_results(layer, YIELD_FIELDS, own_status)
        predicted = YieldPredictor(layer, yields).predict(density, notes)
        write_layer(with_results(layer, predicted.columns, predicted.notes), draft[output])
    log_statuses(predicted.notes)
    log.info("Wrote %s", output)


def _count_notes(layer: Layer) -> list[list[str]]:
    """What counting said of each plot still holds. It is the first note, if there is one."""
    if not is_result(layer, COUNT_FIELDS):
        return [[] for _ in range(layer.table.num_rows)]
    firsts = (status.split("; ")[0] for status in layer.texts("status"))
    return [[] if note in ("", OK) or is_yield_note(note) else [note] for note in firsts]
