"""From an orthomosaic of a field without plots to its cells, zones and total."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely
from affine import Affine

from ..arrays import Floats
from ..cards.detector import DetectorCard
from ..commands.field import FieldSettings
from ..counting.random_points import on_imagery
from ..counting.sampling import sample_tiling
from ..counting.survey import Wanted
from ..counting.tally import NONE
from ..fields.cells import Cells
from ..fields.sampling import Errors, FieldSample
from ..fields.totals import Adder
from ..fields.zones import find_zones, zone_layer
from ..ground import mapped
from ..imagery.array_raster import Raster
from ..imagery.orthomosaic import Orthomosaic
from ..layers.layer import Layer, nullable
from ..options.counting import CountOptions, SamplingOptions
from ..options.field import FieldOptions
from ..options.yields import YieldOptions
from ..plots.outlines import Plots
from ..progress import log
from ..results.reading import own_plots
from ..results.record import Counting, PixelGrid
from ..results.result import Result
from ..results.values import Counts, present
from .plot_counts import count_plots
from .predicting import Predictor
from .surveying import Surveyor, detector_file, open_surveyor

# A square of the raster with less counted ground than this share of the fullest one is left empty.
LEAST_SHOWN = 0.05


@dataclass(frozen=True)
class FieldMap:
    """`density` has a value for each square of the `grid` that the cells were cut by."""

    cells: Result
    zones: Layer
    fields: Result
    density: Floats
    grid: Cells


def map_field(
    ortho: Raster, outline: Layer | None, settings: FieldSettings, save_detector: Path | None = None
) -> FieldMap:
    """Counts the cells of each polygon of `outline`, or else of all the imagery, and adds them."""
    file, options = detector_file(settings), YieldOptions(**asdict(settings.yields))
    with open_surveyor(ortho, file, settings, save_detector) as surveyor:
        mosaic = surveyor.mosaic
        layer = own_plots(outline) if outline else _whole_raster(mosaic)
        # First, so that a mistake in the traits shows before a long detection.
        predictor = Predictor(layer, options, settings.text)
        fields = Plots.of(layer, mosaic.ground)
        fields.require_overlap(mosaic.outline().buffer(-_pixel(mosaic)), mosaic.name)
        grid = Cells.over(fields.shapes, mosaic.grid, settings.field.cell_m)
        log.info("Cells: %d, of %g m", len(grid.shapes), grid.side_m)
        counted, errors = _count_cells(grid, layer, surveyor, settings)
    area_m2, counts = fields.ground.areas_m2(fields.shapes), present(counted.counts)
    if outline is None:
        imaged = counts.coverage > NONE
        grid, errors, counts = grid.only(imaged), errors.only(imaged), counts.rows(imaged)
        counted = replace(counted, plots=counted.plots.rows(imaged), counts=counts)
        layer = replace(layer, shapes=np.array([shapely.union_all(grid.shapes)]))
    cells = Predictor(counted.plots, options, settings.text).predict(counted)
    yields = present(cells.yields)
    adder = Adder(grid.field, counts, errors, area_m2 if outline else None)
    whole = predictor.predict(replace(counted, plots=layer, counts=adder.counts()))
    field_yields, totals = adder.totals(yields.yield_t_ha, present(whole.yields))
    zones = find_zones(grid, counts, errors.density, settings.field.zones)
    places = {
        "cell": pa.array(range(1, len(zones) + 1)),
        "zone": nullable(np.where(zones, zones, np.nan), 0),
    }
    return FieldMap(
        replace(cells, plots=cells.plots.with_fields(places)),
        zone_layer(grid, zones, counts, yields.yield_t_ha, fields.ground.crs),
        replace(whole, yields=field_yields, derived=totals),
        _density_by_square(grid, counts),
        grid,
    )


def _whole_raster(mosaic: Orthomosaic) -> Layer:
    shapes = np.array([mosaic.outline()])
    return Layer(mosaic.name, pa.table({"field": [1]}), shapes, mosaic.ground.crs)


def _pixel(mosaic: Orthomosaic) -> float:
    """The side of a working pixel on the map."""
    return float(abs(mosaic.grid.transform.determinant) ** 0.5)


def _count_cells(
    grid: Cells, fields: Layer, surveyor: Surveyor, settings: FieldSettings
) -> tuple[Result, Errors]:
    """Counts the cells, each with the attributes of its field, in full or by a sample."""
    ground = surveyor.mosaic.ground
    layer = Layer(fields.name, fields.table.take(grid.field), grid.shapes, ground.crs)
    cells = Plots(layer, grid.shapes, ground, buffer_m=0)
    wanted = Wanted(cells, pa.array(range(len(grid.shapes))), SamplingOptions())
    survey = surveyor.survey(wanted, draw=partial(_throw_sample, cells, settings.field))
    counted = count_plots(survey, cells, Counting(CountOptions(), settings.quality), None)
    sample = survey.sample
    if not isinstance(sample, FieldSample):
        return counted, Errors.none(len(grid.shapes))
    cores = shapely.box(*np.array([(x, y, x + 1, y + 1) for y, x in sample.tiles]).reshape(-1, 4).T)
    searched_m2 = ground.areas_m2(mapped(cores, survey.to_map @ Affine.scale(sample.cell_px))).sum()
    remarks = {"Sample": f"{searched_m2:,.0f} m² of the field, with seed {settings.field.seed}"}
    log.info("Sample: %s", remarks["Sample"])
    return replace(counted, record=replace(counted.record, remarks=remarks)), sample.errors


def _throw_sample(
    cells: Plots, options: FieldOptions, mosaic: Orthomosaic, card: DetectorCard
) -> FieldSample | None:
    tile_px = sample_tiling(card.tiling, max(mosaic.grid.pixel_mm)).core_px
    pixels = PixelGrid(mosaic.grid.transform[:6], mosaic.grid.size)
    return FieldSample.throw(cells, pixels, tile_px, options, partial(on_imagery, mosaic))


def _density_by_square(grid: Cells, counts: Counts) -> Floats:
    counted_m2 = grid.summed(counts.counted_m2)
    shown_m2 = np.where(counted_m2 > LEAST_SHOWN * counted_m2.max(), counted_m2, np.nan)
    return grid.summed(counts.counted_m2 * counts.density) / shown_m2
