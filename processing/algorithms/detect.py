"""panicle:detect."""

from __future__ import annotations

from typing import Any

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..styles import panicle_style
from ..translation import tr
from .base import POINTS, EngineAlgorithm


class Detect(EngineAlgorithm):
    NAME, TITLE, COMMAND = "detect", "Detect panicles", commands.DETECT

    def initAlgorithm(self, config: object = None) -> None:
        self.add_orthomosaic()
        self.add_plots(optional=True)
        self.add_options()
        self.add_output(self.OUTPUT, tr("Panicles"), POINTS)

    def perform(self, job: Job) -> dict[str, Any]:
        ortho, plots = job.raster(self.INPUT), job.plots(self.PLOTS, job.crs(self.INPUT))
        output = job.output(self.OUTPUT, "panicles", panicle_style)
        return job.run(self.COMMAND, ortho, plots=plots, output=output)
