"""One pass over an orthomosaic that writes its panicles and tallies them by plot."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely

from ..detection.boxes import centres, sizes
from ..detection.detector import Detector, DetectorFile
from ..detection.sweep import sweep
from ..errors import PanicleError
from ..imagery.orthomosaic import Orthomosaic, open_orthomosaic
from ..layers.layer import Layer
from ..options import ImageryOptions, NamingOptions
from ..progress import log
from .plots import Plots, plot_names
from .points import SEARCHED_KEY, UNIT_KEY, PointWriter
from .tally import Tally


def survey_plots(
    ortho: str,
    imagery: ImageryOptions,
    detector: DetectorFile,
    path: Path | None,
    layer: Layer,
    naming: NamingOptions,
    buffer_m: float = 0,
) -> tuple[Tally, dict[str, str]]:
    """Searches the plots alone, and writes their panicles to `path` if there is one.

    Gives their tally, and the facts of the run.
    """
    card = detector.card
    with open_orthomosaic(ortho, imagery, card.gsd_mm, card.coarsest_mm) as mosaic:
        tally = Tally(Plots.of(layer, mosaic.ground, buffer_m))
        tally.plots.require_overlap(mosaic.outline(), ortho)
        names = plot_names(layer, naming.plot_field)
        return tally, _survey(mosaic, detector.load(), path, tally, names)


def survey_raster(ortho: str, imagery: ImageryOptions, detector: DetectorFile, path: Path) -> None:
    card = detector.card
    with open_orthomosaic(ortho, imagery, card.gsd_mm, card.coarsest_mm) as mosaic:
        _survey(mosaic, detector.load(), path, None, pa.array([], pa.string()))


def _survey(
    mosaic: Orthomosaic, detector: Detector, path: Path | None, tally: Tally | None, names: pa.Array
) -> dict[str, str]:
    imagery = f"{Path(mosaic.name).name}, with {max(mosaic.pixel_mm):.2f} mm pixels"
    facts = {"Orthomosaic": imagery, **detector.facts()}
    for name, fact in facts.items():
        log.info("%s: %s", name, fact)
    plots = tally.plots if tally else None
    writer = PointWriter(path, mosaic.ground.crs, names.type) if path else None
    imaged: list[shapely.Geometry] = []
    total = 0
    for finding in sweep(mosaic, detector, mosaic.to_pixels(plots.shapes) if plots else None):
        boxes = finding.boxes
        xy = np.column_stack(mosaic.grid.transform @ tuple(centres(boxes).T))
        imaged.extend(finding.imaged)
        labels = pa.nulls(len(xy), names.type)
        if tally:
            point, plot = tally.plots.locate(xy)
            tally.add_panicles(plot)
            tally.add_imaged(mosaic.to_map(finding.imaged))
            # Where plots overlap, a panicle is written once, under the first.
            order = np.lexsort((plot, point))
            inside, first = np.unique(point[order], return_index=True)
            boxes, xy, labels = boxes[inside], xy[inside], names.take(plot[order][first])
        total += len(xy)
        if writer:
            writer.add(xy, boxes[:, 4], sizes(boxes) * mosaic.grid.pixel_mm / 10, labels)
    searched = _searched(mosaic, imaged, plots)
    if not searched.area:
        raise PanicleError(
            f"{mosaic.name} is masked or blank {'in every plot' if plots else 'throughout'}. "
            "Check its alpha band and nodata value, and that it shows this field."
        )
    if writer:
        unit = {} if mosaic.ground.crs else {UNIT_KEY: repr(mosaic.ground.unit_m)}
        writer.flush({SEARCHED_KEY: shapely.to_wkt(searched, rounding_precision=-1), **unit})
    log.info("Found %s panicles.", f"{total:,}")
    return facts


def _searched(
    mosaic: Orthomosaic, imaged: list[shapely.Geometry], plots: Plots | None
) -> shapely.Geometry:
    # Simplifying takes out the corners of tiles and the steps of pixels.
    whole = mosaic.to_map(shapely.simplify(shapely.union_all(imaged), 0.75))
    if plots is None:
        return whole
    return shapely.intersection(whole, shapely.disjoint_subset_union_all(plots.shapes))
