"""The inputs of the algorithms that read labelled panicles."""

from __future__ import annotations

from qgis.core import QgsProcessingException

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..translation import tr
from .base import POINTS, POLYGONS, EngineAlgorithm

ORTHO_HELP = "The imagery that the labels were drawn on."
LABELS_HELP = "A box or a point on every panicle in the checked areas."
FOLDER_HELP = "In place of those three: pictures labelled for YOLO, COCO or Pascal VOC."
ELSEWHERE_HELP = "Only if the labels are not in the dataset's folder or beside it."


class LabelledAlgorithm(EngineAlgorithm):
    """Takes an orthomosaic with two layers, or else a dataset's folder."""

    LABELS, AREAS, FOLDER, LABEL_FOLDER = "LABELS", "AREAS", "FOLDER", "LABEL_FOLDER"
    REPORT = "REPORT"

    def add_labelled_images(self) -> None:
        self.add_orthomosaic(self.INPUT, ORTHO_HELP, optional=True)
        self.add_source(self.LABELS, tr("Labelled panicles"), POINTS, LABELS_HELP, optional=True)
        self.parameterDefinition(self.LABELS).setDataTypes([POINTS, POLYGONS])
        self.add_source(self.AREAS, tr("Checked areas"), POLYGONS, commands.AREAS_HELP, True)
        self.add_folder(self.FOLDER, tr("Folder of a dataset"), FOLDER_HELP, optional=True)
        self.add_folder(
            self.LABEL_FOLDER,
            tr("Folder of its labels"),
            ELSEWHERE_HELP,
            optional=True,
            advanced=True,
        )

    def labelled_images(self, job: Job) -> list[str]:
        """The command's arguments for them."""
        labels, areas = (job.plots(name, job.crs(self.INPUT)) for name in (self.LABELS, self.AREAS))
        ortho = job.raster(self.INPUT)
        given = ortho, labels, areas
        if job.text(self.FOLDER) and not any(given):
            return [job.text(self.FOLDER), job.text(self.LABEL_FOLDER)]
        if job.text(self.FOLDER) or not all(given):
            raise QgsProcessingException(
                tr(
                    "Give either an orthomosaic with its labelled panicles and checked areas, or "
                    "only the folder of a dataset."
                )
            )
        return [ortho, labels, f"--areas={areas}"]
