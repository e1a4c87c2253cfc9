"""Shows a command's inputs, outputs and options as Processing parameters."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameters,
    QgsProcessingParameterString,
)

from ..qgis_panicle_plugin.commands.declaration import Input, Output
from ..qgis_panicle_plugin.options.spec import Spec
from .translation import tr

_GEOMETRIES = {
    "points": QgsProcessing.SourceType.TypeVectorPoint,
    "polygons": QgsProcessing.SourceType.TypeVectorPolygon,
    "shapes": QgsProcessing.SourceType.TypeVectorAnyGeometry,
    "panicles": QgsProcessing.SourceType.TypeVectorAnyGeometry,  # Points, or else boxes.
    "table": QgsProcessing.SourceType.TypeVector,
}


def described(
    parameter: QgsProcessingParameterDefinition, help_text: str, advanced: bool = False
) -> QgsProcessingParameterDefinition:
    parameter.setHelp(tr(help_text))
    if advanced:
        parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    return parameter


def input_parameter(source: Input, advanced: bool = False) -> QgsProcessingParameterDefinition:
    names, optional = (source.parameter, tr(source.label)), not source.required
    if source.kind == "raster":
        parameter = QgsProcessingParameterRasterLayer(*names, optional=optional)
    elif source.kind == "rasters":
        rasters = QgsProcessing.SourceType.TypeRaster
        parameter = QgsProcessingParameterMultipleLayers(*names, rasters, optional=optional)
    elif source.kind == "folder":
        folder = QgsProcessingParameterFile.Behavior.Folder
        parameter = QgsProcessingParameterFile(*names, folder, optional=optional)
    else:
        kinds = [_GEOMETRIES[source.kind]]
        parameter = QgsProcessingParameterFeatureSource(*names, kinds, optional=optional)
    return described(parameter, source.help, advanced)


def output_parameter(output: Output) -> QgsProcessingParameterDefinition:
    names, optional = (output.parameter, tr(output.label)), not output.required
    if output.kind == "raster":
        return QgsProcessingParameterRasterDestination(*names, optional=optional)
    if output.kind == "folder":
        return QgsProcessingParameterFolderDestination(
            *names, optional=optional, createByDefault=output.required
        )
    if output.kind == "file":
        suffix = output.suffixes[0]
        kinds = f"{suffix[1:].upper()} files (*{suffix})"
        return QgsProcessingParameterFileDestination(
            *names, kinds, optional=optional, createByDefault=output.offered
        )
    # The panicles that come with plots are always points.
    kind = _GEOMETRIES["points" if output.companion and output.kind == "panicles" else output.kind]
    return QgsProcessingParameterFeatureSink(*names, kind, optional=optional)


def option_parameter(
    name: str, spec: Spec, default: object, plots: str
) -> QgsProcessingParameterDefinition:
    """An option's parameter, named in capitals. A column is picked from the fields of `plots`."""
    # The model designer rejects a saved model that lacks a mandatory one, whatever its default.
    common = {"defaultValue": default, "optional": True}
    names = name.upper(), tr(spec.label)
    if spec.limits:
        kinds = QgsProcessingParameterNumber.Type
        kind = kinds.Integer if spec.kind == "integer" else kinds.Double
        low, high = spec.limits
        parameter = QgsProcessingParameterNumber(
            *names, kind, minValue=low, maxValue=high, **common
        )
        # A frame of 25 by 25 cm is 0.0625 m², which two decimals would round by 4%.
        decimals = 4 if name.endswith("_m2") else 2 if kind == kinds.Double else 0
        parameter.setMetadata({"widget_wrapper": {"decimals": decimals}})
    elif spec.kind == "switch":
        parameter = QgsProcessingParameterBoolean(*names, **common)
    elif spec.choices:
        parameter = QgsProcessingParameterEnum(*names, list(spec.choices), **common)
        parameter.setUsesStaticStrings(True)
    elif spec.kind in ("column", "columns"):
        parameter = QgsProcessingParameterField(*names, parentLayerParameterName=plots, **common)
        parameter.setAllowMultiple(spec.kind == "columns")
    elif spec.polygons:
        parameter = QgsProcessingParameterFeatureSource(*names, [_GEOMETRIES["polygons"]], **common)
    elif spec.kind == "file":
        parameter = QgsProcessingParameterFile(*names, **common)
    elif spec.kind == "folder":
        folder = QgsProcessingParameterFile.Behavior.Folder
        parameter = QgsProcessingParameterFile(*names, folder, **common)
    else:
        parameter = QgsProcessingParameterString(*names, **common)
    return described(parameter, spec.help, spec.advanced)


def value_of(
    parameter: QgsProcessingParameterDefinition,
    spec: Spec,
    values: dict[str, Any],
    context: QgsProcessingContext,
) -> object:
    """An option's value; None if it was left empty."""
    if spec.kind == "switch":
        return QgsProcessingParameters.parameterAsBoolean(parameter, values, context)
    if spec.kind == "columns":
        fields = values.get(parameter.name()) or []
        # qgis_process and models give several fields as one text.
        return ",".join(fields.split(";") if isinstance(fields, str) else fields) or None
    text = QgsProcessingParameters.parameterAsString(parameter, values, context)
    if text and spec.kind == "number":
        return QgsProcessingParameters.parameterAsDouble(parameter, values, context)
    if text and spec.kind == "integer":
        return QgsProcessingParameters.parameterAsInt(parameter, values, context)
    return text or None
