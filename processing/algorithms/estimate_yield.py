"""panicle:estimateyield, the main job."""

from __future__ import annotations

from typing import Any

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..styles import panicle_style, yield_style
from ..translation import tr
from .base import HTML, POINTS, POLYGONS, EngineAlgorithm


class EstimateYield(EngineAlgorithm):
    NAME, TITLE, COMMAND = "estimateyield", "Estimate plot yields", commands.ESTIMATE
    PANICLES, REPORT = "PANICLES", "REPORT"

    def initAlgorithm(self, config: object = None) -> None:
        self.add_orthomosaic()
        self.add_plots()
        self.add_options()
        self.add_output(self.OUTPUT, tr("Plot yields"), POLYGONS)
        self.add_output(self.PANICLES, tr("Panicles"), POINTS, optional=True)
        self.add_file(self.REPORT, tr("Report"), HTML, optional=True)

    def perform(self, job: Job) -> dict[str, Any]:
        inputs = job.raster(self.INPUT), job.plots(self.PLOTS, job.crs(self.INPUT))
        plots = job.output(self.OUTPUT, "plots", yield_style(job.text("UNIT")))
        panicles = job.output(self.PANICLES, "panicles", panicle_style)
        skip = "" if panicles else "--no-panicles"
        report = job.file(self.REPORT)
        return job.run(self.COMMAND, *inputs, skip, output=plots, panicles=panicles, report=report)
