"""`panicle detect`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from ..options.counting import DateOptions, NamingOptions, ShapeOptions
from ..options.detection import ClusterOptions, DetectionOptions, QuickOptions
from ..options.files import TextOptions
from ..options.imagery import ImageryOptions
from . import usual
from .declaration import Command, Output, Settings, declared, group


@dataclass(frozen=True)
class DetectSettings(Settings):
    shapes: ShapeOptions = group(ShapeOptions)
    detection: DetectionOptions = group(DetectionOptions)
    teaching: QuickOptions = group(QuickOptions)
    imagery: ImageryOptions = group(ImageryOptions)
    naming: NamingOptions = group(NamingOptions)
    flight: DateOptions = group(DateOptions)
    cluster: ClusterOptions = group(ClusterOptions)
    text: TextOptions = group(TextOptions)


@dataclass(frozen=True)
class Detect(DetectSettings, Command):
    NAME = "detect"
    SUMMARY = "Writes a point for each panicle in an orthomosaic."
    DETAILS = "Each point has a score and the size of its box. Given plots, only they are searched."
    ortho: str = declared(usual.ORTHO)
    plots: str | None = declared(
        replace(usual.PLOTS, help="Search only these polygons.", flag="--plots", required=False)
    )
    output: Path = declared(
        Output("panicles", "The panicle points.", label="Panicles", layer="panicles")
    )
    save_detector: Path | None = declared(usual.SAVED_DETECTOR)
