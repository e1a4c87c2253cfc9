"""`panicle estimate`, the main job."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..options.counting import (
    CountOptions,
    DateOptions,
    NamingOptions,
    QualityOptions,
    SamplingOptions,
)
from ..options.detection import ClusterOptions, DetectionOptions, QuickOptions
from ..options.files import TextOptions
from ..options.imagery import ImageryOptions
from ..options.trials import DesignOptions
from ..options.yields import YieldOptions
from . import usual
from .declaration import Command, Output, Settings, declared, group


@dataclass(frozen=True)
class EstimateSettings(Settings):
    counting: CountOptions = group(CountOptions)
    yields: YieldOptions = group(YieldOptions)
    detection: DetectionOptions = group(DetectionOptions)
    teaching: QuickOptions = group(QuickOptions)
    imagery: ImageryOptions = group(ImageryOptions)
    naming: NamingOptions = group(NamingOptions)
    quality: QualityOptions = group(QualityOptions)
    sampling: SamplingOptions = group(SamplingOptions)
    flight: DateOptions = group(DateOptions)
    cluster: ClusterOptions = group(ClusterOptions)
    text: TextOptions = group(TextOptions)


@dataclass(frozen=True)
class Estimate(EstimateSettings, Command):
    NAME = "estimate"
    SUMMARY = "Finds the panicles in each plot, and gives the plot its density and yield."
    DETAILS = (
        "A plot whose imagery is missing, blurred or doubled gets NULL, never zero. One that has "
        f"not headed gets no yield. {usual.TRAITS_HELP}"
    )
    ortho: str = declared(usual.ORTHO)
    plots: str = declared(usual.PLOTS)
    no_panicles: bool = declared(usual.NO_PANICLES)
    output: Path = declared(usual.PLOT_YIELDS)
    panicles: Path | None = declared(usual.PANICLES)
    report: Path | None = declared(usual.REPORT)
    map_png: Path | None = declared(
        Output(
            "file",
            "Also draw a PNG map.",
            parameter="",
            flag="--map",
            required=False,
            suffixes=(".png",),
        )
    )
    save_detector: Path | None = declared(usual.SAVED_DETECTOR)
    design: DesignOptions = group(DesignOptions)
