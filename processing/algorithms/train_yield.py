"""panicle:trainyield."""

from __future__ import annotations

from typing import Any

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..translation import tr
from .base import TABLES, EngineAlgorithm


class TrainYield(EngineAlgorithm):
    NAME, TITLE, COMMAND = "trainyield", "Train a yield model", commands.TRAIN_YIELD
    SCORES = "SCORES"

    def initAlgorithm(self, config: object = None) -> None:
        self.add_source(self.INPUT, tr("Harvested plots"), TABLES, commands.HARVEST_HELP)
        self.add_options(plots=self.INPUT)
        self.add_file(self.OUTPUT, tr("Yield model"), "JSON files (*.json)")
        self.add_output(self.SCORES, tr("Scores"), TABLES, optional=True)

    def perform(self, job: Job) -> dict[str, Any]:
        table, scores = job.vector(self.INPUT), job.output(self.SCORES, "scores")
        return job.run(self.COMMAND, table, output=job.file(self.OUTPUT), scores=scores)
