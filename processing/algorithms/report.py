"""panicle:report."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsVectorLayer,
)

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..print_layout import export_map
from ..translation import tr
from .base import HTML, POINTS, TABLES, EngineAlgorithm


class Report(EngineAlgorithm):
    NAME, TITLE, COMMAND = "report", "Report and map of a trial", commands.REPORT
    IMAGERY, PANICLES, PDF, PNG = "IMAGERY", "PANICLES", "PDF", "PNG"

    def initAlgorithm(self, config: object = None) -> None:
        self.add_source(self.INPUT, tr("Plot yields"), TABLES, commands.RESULTS_HELP)
        self.add_orthomosaic(self.IMAGERY, commands.CHIPS_HELP, optional=True)
        self.add_source(self.PANICLES, tr("Panicles"), POINTS, commands.POINTS_HELP, optional=True)
        self.add_options(plots=self.INPUT)
        self.add_file(self.OUTPUT, tr("Report"), HTML)
        self.add_file(self.PDF, tr("Map as PDF"), "PDF files (*.pdf)", optional=True)
        self.add_file(self.PNG, tr("Map as PNG"), "PNG files (*.png)", optional=True)

    def perform(self, job: Job) -> dict[str, Any]:
        self._plots, self._title, self._unit = (
            job.vector(self.INPUT),
            *map(job.text, ("TITLE", "UNIT")),
        )
        self._maps = job.file(self.PDF), job.file(self.PNG)
        self._results = job.run(
            self.COMMAND,
            self._plots,
            ortho=job.raster(self.IMAGERY),
            panicles=job.vector(self.PANICLES),
            origin=job.original(self.INPUT, self._plots),
            output=job.file(self.OUTPUT),
        )
        return self._results

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        """Layouts can be drawn only on the main thread, where this runs."""
        if any(self._maps):
            plots = QgsVectorLayer(self._plots, tr("Plots"), "ogr")
            if not plots.isSpatial():
                feedback.pushWarning(
                    tr("The plots are a table without shapes, so there is no map.")
                )
                return {self.OUTPUT: self._results[self.OUTPUT]}
            export_map(plots, self._title, self._unit, *self._maps)
        return self._results
