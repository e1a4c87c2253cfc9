"""The styles of results: a choropleth for plots, and close-up dots for panicles."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable, NamedTuple

from qgis.core import (
    QgsClassificationPrettyBreaks,
    QgsColorRampShader,
    QgsFillSymbol,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsGraduatedSymbolRenderer,
    QgsMapLayer,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRendererRange,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbolLayer,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ..qgis_panicle_plugin.options.quantities import UNITS
from . import records
from .translation import tr

Style = Callable[[QgsMapLayer], None]

# Viridis, which reads the same with any colour blindness and in grey.
RAMP = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
CLASSES = 5
# Closer than this, panicles show and plots are outlines. Further out, the dots run together.
PANICLE_SCALE = 25
NAME_POINTS = 8
SMALLEST_NAMED_MM = 3


class _Measure(NamedTuple):
    field: str
    factor: float
    unit: str
    title: str


_DENSITIES = (
    _Measure("dens_cal", 1, "panicles/m²", "Calibrated density"),
    _Measure("density", 1, "panicles/m²", "Density"),
)


def yield_style(unit: str = "") -> Style:
    """Colours plots by yield, in `unit` or else the result's own; by density if none has one."""
    return lambda layer: _plot_style(layer, _yield_measure(layer, unit))


def density_style(layer: QgsVectorLayer) -> None:
    _plot_style(layer, _first_with_values(layer, _DENSITIES))


def print_style(plots: QgsVectorLayer, unit: str) -> str:
    """As `yield_style`, but filled at any scale. Gives the title for the legend."""
    measure = _yield_measure(plots, unit)
    _choropleth(plots, measure, hollow_close_up=False)
    _name_plots(plots)
    return f"{tr(measure.title)} ({measure.unit})"


def panicle_style(layer: QgsVectorLayer) -> None:
    dot = {"color": "#ff2d95", "outline_color": "white", "outline_width": "0.2", "size": "1.6"}
    layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol.createSimple(dot)))
    _only_close_up(layer)


def box_style(layer: QgsVectorLayer) -> None:
    outline_style(layer)
    _only_close_up(layer)


def heat_style(layer: QgsRasterLayer) -> None:
    """Clear at 0, so that the imagery shows through."""
    colours = ((0, "#00b73779"), (0.5, "#a0b73779"), (1, "#e0fcfdbf"))
    ramp = QgsColorRampShader(0, 1)
    ramp.setColorRampItemList(
        [QgsColorRampShader.ColorRampItem(at, QColor(argb), f"{at:g}") for at, argb in colours]
    )
    shader = QgsRasterShader(0, 1)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setClassificationMin(0)
    renderer.setClassificationMax(1)
    layer.setRenderer(renderer)


def _only_close_up(layer: QgsVectorLayer) -> None:
    layer.setScaleBasedVisibility(True)
    layer.setMinimumScale(PANICLE_SCALE)
    layer.setMaximumScale(0)


def grid_style(layer: QgsVectorLayer) -> None:
    """Outlines with the plots' names."""
    outline_style(layer)
    _name_plots(layer)


def outline_style(layer: QgsVectorLayer) -> None:
    """Hollow, so that the imagery shows through."""
    if layer.isSpatial():
        hollow = {"style": "no", "outline_color": "#ff2d95", "outline_width": "0.25"}
        layer.setRenderer(QgsSingleSymbolRenderer(QgsFillSymbol.createSimple(hollow)))


def _yield_measure(layer: QgsVectorLayer, unit: str) -> _Measure:
    shown = UNITS[unit or records.unit_of(layer)]
    # A table of the user's own may hold harvests, which have no interval.
    title = "Predicted yield" if "yield_lo" in layer.fields().names() else "Yield"
    crop = _Measure("yield_t_ha", shown.per_t_ha, shown.label, title)
    return _first_with_values(layer, [crop, *_DENSITIES])


def _first_with_values(layer: QgsVectorLayer, choices: Sequence[_Measure]) -> _Measure:
    return next((each for each in choices if _values(layer, each)), choices[-1])


def _plot_style(layer: QgsVectorLayer, measure: _Measure) -> None:
    if layer.isSpatial():
        _choropleth(layer, measure, hollow_close_up=True)
        _name_plots(layer)


def _name_plots(layer: QgsVectorLayer) -> None:
    lettering, names = QgsTextFormat(), QgsPalLayerSettings()
    lettering.setSize(NAME_POINTS)
    lettering.buffer().setEnabled(True)
    lettering.buffer().setSize(0.6)
    names.setFormat(lettering)
    names.fieldName, names.centroidInside = records.name_field(layer), True
    # Finding room for the names of a hundred thousand specks takes minutes.
    names.thinningSettings().setMinimumFeatureSize(SMALLEST_NAMED_MM)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(names))
    # The row number of a field's cell, or of a plot on one of its dates, is no plot's name.
    is_row_number = names.fieldName == "fid" and records.stored_name(layer) != "plots"
    layer.setLabelsEnabled(bool(names.fieldName) and not is_row_number)


def _hollow_close_up(fill: QgsFillSymbol) -> None:
    """Turns the fill into an outline of its colour at the scales where panicles show."""
    own, parts = fill.symbolLayer(0).properties(), QgsSymbolLayer.Property
    near_and_far = {
        parts.PropertyFillStyle: ("no", own["style"]),
        parts.PropertyStrokeColor: (fill.color().name(), fill.symbolLayer(0).strokeColor().name()),
        parts.PropertyStrokeWidth: ("0.8", own["outline_width"]),
    }
    for part, (near, far) in near_and_far.items():
        by_scale = f"if(@map_scale < {PANICLE_SCALE}, '{near}', '{far}')"
        fill.symbolLayer(0).setDataDefinedProperty(part, QgsProperty.fromExpression(by_scale))


def colour_ramp() -> QgsGradientColorRamp:
    stops = [QgsGradientStop(i / 4, QColor(colour)) for i, colour in enumerate(RAMP)][1:-1]
    return QgsGradientColorRamp(QColor(RAMP[0]), QColor(RAMP[-1]), False, stops)


def _choropleth(layer: QgsVectorLayer, measure: _Measure, hollow_close_up: bool) -> None:
    ramp = colour_ramp()
    bounds = _class_bounds(_values(layer, measure))
    ranges = []
    for index, (low, high) in enumerate(bounds):
        fill = QgsFillSymbol.createSimple({"outline_color": "white", "outline_width": "0.2"})
        fill.setColor(ramp.color(index / max(1, len(bounds) - 1)))
        ranges.append(QgsRendererRange(low, high, fill, f"{low:.5g} – {high:.5g} {measure.unit}"))
    # A graduated renderer leaves NULL undrawn, so it gets a class of its own below zero.
    hatch = {"style": "b_diagonal", "color": "#808080", "outline_color": "#808080"}
    ranges.append(QgsRendererRange(-1, -1, QgsFillSymbol.createSimple(hatch), tr("No data")))
    if hollow_close_up:
        for each in ranges:
            _hollow_close_up(each.symbol())
    scaled = "" if measure.factor == 1 else f" * {measure.factor!r}"
    renderer = QgsGraduatedSymbolRenderer(f'coalesce("{measure.field}"{scaled}, -1)', ranges)
    renderer.setSourceColorRamp(ramp)
    layer.setRenderer(renderer)


def _values(layer: QgsVectorLayer, measure: _Measure) -> list[float]:
    found = layer.uniqueValues(layer.fields().lookupField(measure.field))
    return [value * measure.factor for value in found if isinstance(value, (int, float))]


def _class_bounds(values: Sequence[float]) -> list[tuple[float, float]]:
    if len(set(values)) < 2:
        return [(value, value) for value in set(values)]
    classes = QgsClassificationPrettyBreaks().classes(min(values), max(values), CLASSES)
    inner = [each.upperBound() for each in classes[:-1]]
    # The outer classes are as wide as the others, so that the legend has round numbers only.
    step = inner[1] - inner[0] if len(inner) > 1 else 0
    low = min(*values, max(0, inner[0] - step)) if step else min(values)
    edges = [low, *inner, max(*values, inner[-1] + step) if step else max(values)]
    return list(zip(edges, edges[1:]))
