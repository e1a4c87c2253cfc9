"""panicle:detect."""

from __future__ import annotations

from typing import Any

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..styles import box_style, panicle_style
from ..translation import tr
from .base import SHAPES, EngineAlgorithm


class Detect(EngineAlgorithm):
    NAME, TITLE, COMMAND = "detect", "Detect panicles", commands.DETECT

    def initAlgorithm(self, config: object = None) -> None:
        self.add_orthomosaic()
        self.add_plots(optional=True)
        self.add_options()
        self.add_output(self.OUTPUT, tr("Panicles"), SHAPES)

    def perform(self, job: Job) -> dict[str, Any]:
        ortho, plots = job.raster(self.INPUT), job.plots(self.PLOTS, job.crs(self.INPUT))
        as_boxes = job.text("SHAPE") == "boxes"
        layer, style = ("boxes", box_style) if as_boxes else ("panicles", panicle_style)
        output = job.output(self.OUTPUT, layer, style)
        return job.run(self.COMMAND, ortho, plots=plots, output=output)
