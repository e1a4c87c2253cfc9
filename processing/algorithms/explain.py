"""panicle:explain."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterExtent, QgsProcessingParameterRasterDestination

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..parameters import described
from ..styles import heat_style
from ..translation import tr
from .base import EngineAlgorithm


class Explain(EngineAlgorithm):
    NAME, TITLE, COMMAND = "explain", "Explain detections (Grad-CAM)", commands.EXPLAIN
    EXTENT = "EXTENT"

    def initAlgorithm(self, config: object = None) -> None:
        self.add_orthomosaic()
        extent = QgsProcessingParameterExtent(self.EXTENT, tr("Extent"), optional=True)
        self.addParameter(described(extent, commands.EXTENT_HELP))
        self.add_options()
        self.addParameter(QgsProcessingParameterRasterDestination(self.OUTPUT, tr("Grad-CAM")))

    def perform(self, job: Job) -> dict[str, Any]:
        box = self.parameterAsExtent(job.values, self.EXTENT, job.context, job.crs(self.INPUT))
        edges = box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()
        extent = "" if box.isNull() else ",".join(map(repr, edges))
        output = job.raster_output(self.OUTPUT, heat_style)
        return job.run(self.COMMAND, job.raster(self.INPUT), extent=extent, output=output)
