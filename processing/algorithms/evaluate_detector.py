"""panicle:evaluatedetector."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingOutputNumber

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..translation import tr
from .base import HTML
from .labelled import LabelledAlgorithm


class EvaluateDetector(LabelledAlgorithm):
    NAME, TITLE, COMMAND = "evaluatedetector", "Evaluate a detector", commands.EVALUATE

    def initAlgorithm(self, config: object = None) -> None:
        self.add_labelled_images()
        self.add_options()
        self.add_file(self.OUTPUT, tr("Scores"), "JSON files (*.json)")
        self.add_file(self.REPORT, tr("Scatter plot and misses"), HTML, optional=True)
        for name, label in commands.SCORES.items():
            self.addOutput(QgsProcessingOutputNumber(name.upper(), tr(label)))

    def perform(self, job: Job) -> dict[str, Any]:
        output, report = job.file(self.OUTPUT), job.file(self.REPORT)
        files = job.run(self.COMMAND, *self.labelled_images(job), output=output, report=report)
        scores = json.loads(Path(output).read_bytes())
        return {**files, **{name.upper(): value for name, value in scores.items()}}
