"""The functions that the package exports. Each takes its command's options as keywords."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..commands.count import CountSettings
from ..commands.declaration import Settings
from ..commands.detect import DetectSettings
from ..commands.estimate import EstimateSettings
from ..commands.predict import PredictSettings
from ..errors import PanicleError
from ..ground import parse_crs
from ..layers.layer import Layer, joined
from ..layers.outputs import Drafts
from ..results.panicles import Panicles
from ..results.record import Record
from ..results.result import Result
from ..unfinished import notes_kept_until_done
from ..workflow import checking, counting, detecting, predicting, recounting
from ..workflow.season import count_season
from .frames import FilePath, LayerLike, as_frame, as_layer, as_raster

Imagery = FilePath | NDArray[Any]


@dataclass(frozen=True)
class Estimate:
    """The plots with their counts and yields, the panicles, and the record of the run."""

    plots: gpd.GeoDataFrame
    panicles: gpd.GeoDataFrame
    record: Record


@dataclass(frozen=True)
class Season:
    """The plots with their heading dates and yields, and their counts as long and wide tables."""

    plots: gpd.GeoDataFrame
    flights: gpd.GeoDataFrame
    wide: gpd.GeoDataFrame
    record: Record


def detect(
    ortho: Imagery,
    plots: LayerLike | None = None,
    *,
    transform: Any = None,
    save_detector: FilePath | None = None,
    **options: Any,
) -> gpd.GeoDataFrame:
    """Finds the panicles in an orthomosaic, or only in its plots, and gives a point for each.

    An array needs `gsd_mm`, or else its affine `transform` and its `crs`.
    """
    settings, batches = _settings(DetectSettings, options), list[Layer]()
    layer = None if plots is None else _plots(plots, settings.text.encoding)
    with notes_kept_until_done(), _detector_draft(save_detector, settings) as saved:
        raster = as_raster(ortho, transform, settings.imagery.crs)
        detecting.detect(raster, layer, settings, batches.append, saved)
    return as_frame(joined(batches))


def count(
    points: LayerLike,
    plots: LayerLike,
    imagery: Imagery | None = None,
    *,
    transform: Any = None,
    **options: Any,
) -> gpd.GeoDataFrame:
    """Counts panicle points in plots, and gives the plots with their densities.

    Points that `detect` did not give need their `imagery`, to tell empty plots from unseen ones.
    """
    settings = _settings(CountSettings, options)
    raster = None if imagery is None else as_raster(imagery, transform, settings.imagery.crs)
    layer = _plots(plots, settings.text.encoding)
    return _plot_frame(counting.count(_panicles(points), layer, raster, settings), plots)


def predict(plots: LayerLike, **options: Any) -> pd.DataFrame:
    """Gives plots their yields, from their densities. Plots with shapes stay a GeoDataFrame."""
    settings = _settings(PredictSettings, options)
    heading = settings.columns.density_field or "density"
    layer = as_layer(plots, "the plots", heading, "made_by", encoding=settings.text.encoding)
    is_file = isinstance(plots, str | os.PathLike)
    find_panicles = (lambda: Panicles.of_result(layer.name, None)) if is_file else None
    return _plot_frame(predicting.predict(layer, settings, find_panicles), plots)


def estimate(
    ortho: Imagery,
    plots: LayerLike,
    *,
    transform: Any = None,
    save_detector: FilePath | None = None,
    **options: Any,
) -> Estimate:
    """Finds the panicles in each plot, and gives the plot its density and yield."""
    settings, batches = _settings(EstimateSettings, options), list[Layer]()
    layer = _plots(plots, settings.text.encoding)
    with notes_kept_until_done(), _detector_draft(save_detector, settings) as saved:
        raster = as_raster(ortho, transform, settings.imagery.crs)
        result = detecting.estimate(raster, layer, settings, batches.append, saved)
    return Estimate(_plot_frame(result, plots), as_frame(joined(batches)), result.record)


def season(
    plots: LayerLike, orthos: Iterable[Imagery], *, transform: Any = None, **options: Any
) -> Season:
    """Gives each plot its heading date, and its density and yield once it has headed.

    `dates` may be a list, with a date for each orthomosaic. Arrays need it, and share `transform`.
    """
    if isinstance(orthos, str | os.PathLike):
        raise TypeError("season takes the plots first, and then a list of orthomosaics")
    if not isinstance(dates := options.get("dates"), str | None):
        options["dates"] = ",".join(str(date).split()[0] for date in dates)
    settings = _settings(EstimateSettings, options)
    layer = _plots(plots, settings.text.encoding)
    with notes_kept_until_done():
        rasters = [as_raster(ortho, transform, settings.imagery.crs) for ortho in orthos]
        result = count_season(layer, rasters, settings)
    tables = as_frame(result.long), as_frame(result.wide, plots)
    return Season(_plot_frame(result.plots, plots), *tables, result.plots.record)


def recount(result: Estimate | LayerLike, panicles: LayerLike | None = None) -> Estimate:
    """Counts a result's edited panicles again, with all of its settings.

    `result` is what `estimate` gave, or its plots, or a GeoPackage, which may hold the panicles.
    """
    plots = result.plots if isinstance(result, Estimate) else result
    if isinstance(result, Estimate) and isinstance(panicles, pd.DataFrame):
        # pandas drops the record in a join or a concatenation.
        recorded = panicles.copy()
        recorded.attrs, panicles = result.panicles.attrs, recorded
    if panicles is not None:
        points = _panicles(panicles)
    elif isinstance(plots, str | os.PathLike):
        points = Panicles.of_result(os.fspath(plots), None)
    else:
        raise TypeError("recount needs the panicles, unless the result is a file")
    batches: list[Layer] = []
    again = recounting.recount(_plots(plots, None), points, batches.append)
    return Estimate(_plot_frame(again, plots), as_frame(joined(batches)), again.record)


def check(plots: LayerLike, panicles: LayerLike, squares: LayerLike, marks: LayerLike) -> Estimate:
    """Corrects a result by `squares` in which every panicle has one of the `marks`."""
    checked, batches = as_layer(squares, "the squares"), list[Layer]()
    result = checking.apply_check(
        _plots(plots, None), _panicles(panicles), checked, _panicles(marks), batches.append
    )
    return Estimate(_plot_frame(result, plots), as_frame(joined(batches)), result.record)


def _settings[SomeSettings: Settings](
    kind: type[SomeSettings], options: dict[str, Any]
) -> SomeSettings:
    """Options as the command line would give them: paths and CRSs become text."""
    known = {name for group in kind.groups().values() for name, _, _ in group.specs()}
    if unknown := options.keys() - known:
        name = min(unknown)
        hint = "".join(f" Did you mean {each}?" for each in get_close_matches(name, known, 1, 0.8))
        raise TypeError(f"This function has no option {name}.{hint}")
    plain = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in options.items()}
    if plain.get("crs") is not None:
        plain["crs"] = parse_crs(plain["crs"]).to_wkt()
    for name, value in plain.items():
        if isinstance(value, np.generic):
            plain[name] = value.item()
        elif not isinstance(value, str | int | float | None):
            raise PanicleError(f"{name} is a {type(value).__name__}. Give a number, text or path.")
    return kind.of(**plain)


@contextmanager
def _detector_draft(target: FilePath | None, settings: Settings) -> Iterator[Path | None]:
    """Where to write a detector, which replaces any file at `target` if the work succeeds."""
    if target is not None and Path(target).suffix.lower() != ".onnx":
        raise PanicleError(f"{target} has the wrong suffix. End its name with .onnx.")
    with Drafts(settings.option_files(), overwrite=True) as drafts:
        yield None if target is None else drafts[Path(target)]


def _plots(plots: LayerLike, encoding: str | None) -> Layer:
    return as_layer(plots, "the plots", "plot", encoding=encoding)


def _panicles(points: LayerLike) -> Panicles:
    if isinstance(points, str | os.PathLike):
        return Panicles.open(os.fspath(points))
    return Panicles.open(as_layer(points, "the panicles"))


def _plot_frame(result: Result, given: object) -> pd.DataFrame:
    result.log_statuses()
    return as_frame(result.to_layer(), given)
