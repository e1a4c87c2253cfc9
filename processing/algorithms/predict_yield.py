"""panicle:predictyield."""

from __future__ import annotations

from typing import Any

from ...qgis_panicle_plugin import commands
from ..job import Job
from ..styles import yield_style
from ..translation import tr
from .base import TABLES, EngineAlgorithm


class PredictYield(EngineAlgorithm):
    NAME, TITLE, COMMAND = "predictyield", "Predict yield from density", commands.PREDICT

    def initAlgorithm(self, config: object = None) -> None:
        self.add_source(self.INPUT, tr("Plots"), TABLES, commands.TABLE_HELP)
        self.add_options(plots=self.INPUT)
        self.add_output(self.OUTPUT, tr("Plot yields"), TABLES)

    def perform(self, job: Job) -> dict[str, Any]:
        plots = job.vector(self.INPUT)
        output = job.output(self.OUTPUT, "plots", yield_style(job.text("UNIT")))
        return job.run(self.COMMAND, plots, output=output)
