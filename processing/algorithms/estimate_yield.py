"""panicle:estimateyield, the main job."""

from __future__ import annotations

from typing import Any

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..styles import panicle_style, yield_style
from ..translation import tr
from .base import POINTS, POLYGONS, EngineAlgorithm


class EstimateYield(EngineAlgorithm):
    NAME, TITLE, COMMAND = "estimateyield", "Estimate plot yields", commands.ESTIMATE
    PANICLES = "PANICLES"

    def initAlgorithm(self, config: object = None) -> None:
        self.add_orthomosaic()
        self.add_plots()
        self.add_options()
        self.add_output(self.OUTPUT, tr("Plot yields"), POLYGONS)
        self.add_output(self.PANICLES, tr("Panicles"), POINTS, optional=True)

    def perform(self, job: Job) -> dict[str, Any]:
        inputs = job.raster(self.INPUT), job.vector(self.PLOTS)
        plots = job.output(self.OUTPUT, "plots", yield_style(job.text("UNIT")))
        panicles = job.output(self.PANICLES, "panicles", panicle_style)
        points = ["--panicles", panicles] if panicles else ["--no-panicles"]
        return job.run(self.COMMAND, *inputs, "-o", plots, *points)
