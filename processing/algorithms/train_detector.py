"""panicle:traindetector."""

from __future__ import annotations

from typing import Any

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..translation import tr
from .base import HTML
from .labelled import LabelledAlgorithm


class TrainDetector(LabelledAlgorithm):
    NAME, TITLE, COMMAND = "traindetector", "Train a detector", commands.TRAIN_DETECTOR

    def initAlgorithm(self, config: object = None) -> None:
        self.add_labelled_images()
        self.add_options()
        self.add_file(self.OUTPUT, tr("New detector"), "ONNX files (*.onnx)")
        self.add_file(self.REPORT, tr("Scores and curves"), HTML, optional=True)

    def perform(self, job: Job) -> dict[str, Any]:
        output, report = job.file(self.OUTPUT), job.file(self.REPORT)
        return job.run(self.COMMAND, *self.labelled_images(job), output=output, report=report)
