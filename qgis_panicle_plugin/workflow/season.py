"""From a season's orthomosaics to each plot's heading date, and its yield at the plateau."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ..commands.estimate import EstimateSettings
from ..counting.flight_date import season_dates
from ..detection.detector import DetectorFile
from ..errors import PanicleError
from ..imagery.array_raster import Raster
from ..layers.layer import Layer, nullable
from ..phenology.series import Series
from ..plots.names import plot_names
from ..plots.outlines import Plots
from ..progress import log
from ..results.reading import own_plots
from ..results.record import Counting, Record
from ..results.result import Result
from ..results.values import present
from .flight_counts import count_flight
from .predicting import Predictor
from .surveying import detector_file, open_mosaic, open_surveyor


@dataclass(frozen=True)
class SeasonResult:
    """The plots; a `long` table with a row for each plot and date; and a `wide` one."""

    plots: Result
    long: Layer
    wide: Layer


@dataclass(frozen=True)
class _Flight:
    ortho: Raster
    date: datetime.date
    plots: Plots


def count_season(
    plots: Layer, orthos: Sequence[Raster], settings: EstimateSettings
) -> SeasonResult:
    """Counts the plots on each orthomosaic that is new, and fits each plot's curve."""
    if len(orthos) < 2:
        raise PanicleError("A season needs two orthomosaics or more. For one, use estimate.")
    plots = own_plots(plots)
    # All that can be refused comes first, before a long detection.
    predictor = Predictor(plots, settings.yields, settings.text)
    names = plot_names(plots, settings.naming.plot_field)
    file = detector_file(settings)
    flights = _checked_flights(plots, orthos, file, settings)
    counted = []
    for number, flight in enumerate(flights, 1):
        log.info("Flight %d of %d: %s", number, len(flights), flight.date)
        with open_surveyor(flight.ortho, file, settings) as surveyor:
            counted.append(count_flight(surveyor, flight.plots, settings))
    series = Series([each.date for each in flights], [present(each.counts) for each in counted])
    searches = tuple(
        replace(each.record.search, flown=flight.date)
        for each, flight in zip(counted, flights, strict=True)
        if each.record.search
    )
    counting = Counting(settings.counting, settings.quality, settings.naming, plots.control_point)
    record = Record(search=searches[-1], counting=counting, flights=searches)
    at_plateau = Result(
        plots, series.at_plateau(), record=record, by_camera=True, headings=series.headings()
    )
    named = _named(plots, names)
    return SeasonResult(
        predictor.predict(at_plateau), _long(named, series, record), _wide(named, series)
    )


def _checked_flights(
    plots: Layer, orthos: Sequence[Raster], file: DetectorFile, settings: EstimateSettings
) -> list[_Flight]:
    """Opens every orthomosaic, finds its date and lays the plots on it. Gives them by date."""
    tags, outlines = [], []
    for ortho in orthos:
        with open_mosaic(ortho, file, settings.imagery) as mosaic:
            if plots.control_point:
                # It ties the plots to the first orthomosaic's CRS, and the others may differ.
                shapes = Plots.of(plots, mosaic.ground).shapes
                plots = replace(plots, shapes=shapes, crs=mosaic.ground.crs, control_point=())
            tags.append(mosaic.tags)
            outlines.append(Plots.of(plots, mosaic.ground, settings.counting.buffer_m))
            outlines[-1].require_overlap(mosaic.outline(), mosaic.name)
    dates = season_dates(list(map(str, orthos)), tags, settings.flight.dates)
    return sorted(map(_Flight, orthos, dates, outlines), key=lambda flight: flight.date)


def _named(plots: Layer, names: pa.Array) -> Layer:
    """The plots with their names in a field `plot`, by which the tables can be joined."""
    own = plots.table.column_names
    if "plot" in own and plots.table["plot"].combine_chunks().equals(names):
        return plots
    return plots.with_fields({"plot": names})


def _long(plots: Layer, series: Series, record: Record) -> Layer:
    counts, fits = series.by_plot_and_date()
    rows = plots.rows(np.repeat(np.arange(plots.table.num_rows), len(series.dates)))
    table = Result(rows, counts, record=record, by_camera=True, derived=fits).to_layer()
    return replace(table, name="flights")


def _wide(plots: Layer, series: Series) -> Layer:
    densities = {
        f"d{date:%Y%m%d}": nullable(counts.density, 3)
        for date, counts in zip(series.dates, series.counts, strict=True)
    }
    own = plots.with_fields(densities).table
    order = [*own.column_names[len(densities) :], *densities]
    return replace(plots, name="wide", table=own.select(order))
