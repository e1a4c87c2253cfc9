"""panicle:plotgrid."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessing, QgsProcessingException, QgsProcessingParameterPoint

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..sources import crs_text
from ..styles import outline_style
from ..translation import tr
from .base import POLYGONS, EngineAlgorithm


class PlotGrid(EngineAlgorithm):
    NAME, TITLE, COMMAND = "plotgrid", "Lay out a plot grid", commands.GRID
    CORNERS = ("CORNER_1", "CORNER_2", "CORNER_3", "CORNER_4")

    def initAlgorithm(self, config: object = None) -> None:
        shapes = QgsProcessing.SourceType.TypeVectorAnyGeometry
        self.add_source(self.INPUT, tr("Outline"), shapes, commands.OUTLINE_HELP, optional=True)
        for number, name in enumerate(self.CORNERS, 1):
            label = tr("Or corner {}").format(number)
            self.addParameter(QgsProcessingParameterPoint(name, label, optional=True))
        self.add_options()
        self.add_output(self.OUTPUT, tr("Plots"), POLYGONS)

    def perform(self, job: Job) -> dict[str, Any]:
        given = [name for name in self.CORNERS if job.values.get(name)]
        outline = job.vector(self.INPUT)
        output = job.output(self.OUTPUT, "plots", outline_style)
        if not given:
            return job.run(self.COMMAND, outline, output=output)
        if len(given) < len(self.CORNERS):
            raise QgsProcessingException(tr("Pick all four corners, or none."))
        crs = self.parameterAsPointCrs(job.values, given[0], job.context)
        points = (self.parameterAsPoint(job.values, name, job.context, crs) for name in given)
        corners = " ".join(f"{point.x():.10f},{point.y():.10f}" for point in points)
        return job.run(self.COMMAND, outline, corners=corners, crs=crs_text(crs), output=output)
