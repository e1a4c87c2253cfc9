"""`panicle field`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..options.counting import QualityOptions
from ..options.detection import ClusterOptions, DetectionOptions, QuickOptions
from ..options.field import FieldOptions, FieldYieldOptions
from ..options.files import TextOptions
from ..options.imagery import ImageryOptions
from . import usual
from .declaration import Command, Input, Output, Settings, declared, group


@dataclass(frozen=True)
class FieldSettings(Settings):
    field: FieldOptions = group(FieldOptions)
    yields: FieldYieldOptions = group(FieldYieldOptions)
    detection: DetectionOptions = group(DetectionOptions)
    teaching: QuickOptions = group(QuickOptions)
    imagery: ImageryOptions = group(ImageryOptions)
    quality: QualityOptions = group(QualityOptions)
    cluster: ClusterOptions = group(ClusterOptions)
    text: TextOptions = group(TextOptions)


@dataclass(frozen=True)
class Field(FieldSettings, Command):
    NAME = "field"
    SUMMARY = "Maps the panicles of a field that has no plots, and gives the field's total."
    DETAILS = (
        "Gives square cells, a density raster, a few management zones, and the total with its "
        f"interval. A large field is sampled. {usual.TRAITS_HELP}"
    )
    ortho: str = declared(usual.ORTHO)
    outline: str | None = declared(
        Input(
            "polygons",
            "The field's edge; each polygon gets a total of its own. By default, all the imagery.",
            "PLOTS",
            "Field outline",
            "OUTLINE",
            required=False,
            lies_on=("INPUT",),
        )
    )
    output: Path = declared(
        Output(
            "polygons",
            "The cells; a GeoPackage takes the zones and the total too.",
            label="Cells",
            layer="cells",
        )
    )
    zone_layer: Path = declared(
        Output(
            "polygons",
            "Write the zones to this file instead.",
            "ZONE_LAYER",
            "Management zones",
            "--zone-layer",
            required=False,
            layer="zones",
            companion=True,
        )
    )
    total: Path = declared(
        Output(
            "polygons",
            "Write the field and its total to this file instead.",
            "TOTAL",
            "Field total",
            "--total",
            required=False,
            layer="field",
            companion=True,
        )
    )
    raster: Path | None = declared(
        Output(
            "raster",
            "The density raster. By default it goes beside the output, as NAME-density.tif.",
            "RASTER",
            "Density raster",
            "--raster",
            required=False,
            suffixes=(".tif", ".tiff"),
        )
    )
    save_detector: Path | None = declared(usual.SAVED_DETECTOR)
