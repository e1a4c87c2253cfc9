"""panicle:countphotos."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingParameterFolderDestination,
)

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..styles import outline_style, yield_style
from ..translation import tr
from .base import TABLES, EngineAlgorithm


class CountPhotos(EngineAlgorithm):
    NAME, TITLE, COMMAND = "countphotos", "Count panicles in photos", commands.PHOTOS
    PHOTOS, ANNOTATED = "PHOTOS", "ANNOTATED"

    def initAlgorithm(self, config: object = None) -> None:
        self.add_folder(self.INPUT, tr("Folder of photos"), commands.FOLDER_HELP)
        self.add_source(self.PLOTS, tr("Plots"), TABLES, commands.PHOTO_PLOTS_HELP, optional=True)
        self.add_options()
        self.add_output(self.OUTPUT, tr("Plot yields"), TABLES)
        self.add_output(self.PHOTOS, tr("Photos"), TABLES, optional=True)
        self.addParameter(
            QgsProcessingParameterFolderDestination(
                self.ANNOTATED, tr("Photos with boxes"), optional=True, createByDefault=False
            )
        )

    def perform(self, job: Job) -> dict[str, Any]:
        return job.run(
            self.COMMAND,
            job.text(self.INPUT),
            job.plots(self.PLOTS, QgsCoordinateReferenceSystem("EPSG:4326")),
            output=job.output(self.OUTPUT, "plots", yield_style(job.text("UNIT"))),
            photos=job.output(self.PHOTOS, "photos", outline_style)
            or str(job.scratch / "photos.csv"),
            annotated=job.file(self.ANNOTATED),
        )
