"""panicle:countplots."""

from __future__ import annotations

from typing import Any

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..styles import density_style
from ..translation import tr
from .base import POINTS, POLYGONS, EngineAlgorithm


class CountPlots(EngineAlgorithm):
    NAME, TITLE, COMMAND = "countplots", "Count panicles in plots", commands.COUNT
    IMAGERY = "IMAGERY"

    def initAlgorithm(self, config: object = None) -> None:
        self.add_source(self.INPUT, tr("Panicles"), POINTS, commands.POINTS_HELP)
        self.add_plots()
        self.add_orthomosaic(self.IMAGERY, commands.IMAGERY_HELP, optional=True)
        self.add_options()
        self.add_output(self.OUTPUT, tr("Plot counts"), POLYGONS)

    def perform(self, job: Job) -> dict[str, Any]:
        points, ortho = job.vector(self.INPUT), job.raster(self.IMAGERY)
        plots = job.plots(self.PLOTS, job.crs(self.IMAGERY if ortho else self.INPUT))
        origin = ortho or job.original(self.INPUT, points)
        output = job.output(self.OUTPUT, "plots", density_style)
        return job.run(self.COMMAND, points, plots, output=output, imagery=origin)
