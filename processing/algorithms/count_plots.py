"""panicle:countplots."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterFeatureSource, QgsProcessingParameterRasterLayer

from ...qgis_panicle_plugin import commands
from .. import sources
from ..job import Job
from ..parameters import described
from ..styles import density_style
from ..translation import tr
from .base import POINTS, POLYGONS, EngineAlgorithm


class CountPlots(EngineAlgorithm):
    NAME, TITLE, COMMAND = "countplots", "Count panicles in plots", commands.COUNT
    IMAGERY = "IMAGERY"

    def initAlgorithm(self, config: object = None) -> None:
        points = QgsProcessingParameterFeatureSource(self.INPUT, tr("Panicles"), [POINTS])
        self.addParameter(described(points, commands.POINTS_HELP))
        self.add_plots()
        imagery = QgsProcessingParameterRasterLayer(self.IMAGERY, tr("Orthomosaic"), optional=True)
        self.addParameter(described(imagery, commands.IMAGERY_HELP))
        self.add_options()
        self.add_output(self.OUTPUT, tr("Plot counts"), POLYGONS)

    def perform(self, job: Job) -> dict[str, Any]:
        points, plots = job.vector(self.INPUT), job.vector(self.PLOTS)
        origin = job.raster(self.IMAGERY) or self._original(job, points)
        output = job.output(self.OUTPUT, "plots", density_style)
        imagery = ["--imagery", origin] if origin else []
        return job.run(self.COMMAND, points, plots, "-o", output, *imagery)

    def _original(self, job: Job, points: str) -> str:
        """A copy of filtered or edited panicles lacks their record of the ground searched."""
        layer = job.layer(self.INPUT)
        path = sources.file_of(layer) if layer is not None else None
        if path is None or path.suffix.lower() != ".gpkg" or points.startswith(str(path)):
            return ""
        return f"{path}|layername={sources.layer_name_of(layer)}"
