"""panicle:setup."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputString,
    QgsProcessingParameterEnum,
)

from .. import computer, installation
from ..engine import engine_python, named_python, run_engine
from ..translation import tr
from .base import PanicleAlgorithm

SUMMARY = "Downloads the engine that finds panicles, and says which device it will use."
DETAILS = (
    "Run it once, and again after upgrading the plugin. The engine gets a Python environment of "
    "its own in your QGIS profile; QGIS's Python is left untouched. It is safe to cancel or "
    "repeat.\nNo imagery or result ever leaves your computer."
)
WHEELS_HELP = (
    "For a computer without internet: a folder with the wheels of every package needed, and with "
    "the backbone's model.safetensors."
)


class Setup(PanicleAlgorithm):
    NAME, TITLE = "setup", "Set up the engine"
    ACTION, WHEELS, PYTHON = "ACTION", "WHEELS", "PYTHON"
    CPU, GPU, CHECK, REMOVE = range(4)

    def shortDescription(self) -> str:
        return tr(SUMMARY)

    def shortHelpString(self) -> str:
        return f"{tr(SUMMARY)}\n{tr(DETAILS)}"

    def initAlgorithm(self, config: object = None) -> None:
        actions = [
            tr("Install for the CPU (about 500 MB to download, 1.1 GB on disk)"),
            tr("Install for a GPU or for training (up to 3.5 GB to download, 7 GB on disk)"),
            tr("Only check the engine"),
            tr("Remove the engine"),
        ]
        default = self.GPU if computer.has_gpu() else self.CPU
        self.addParameter(
            QgsProcessingParameterEnum(self.ACTION, tr("Action"), actions, False, default)
        )
        self.add_folder(self.WHEELS, tr("Wheels"), WHEELS_HELP, optional=True, advanced=True)
        self.addOutput(QgsProcessingOutputString(self.PYTHON, tr("The engine's Python")))

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        action = self.parameterAsEnum(parameters, self.ACTION, context)
        if action == self.REMOVE:
            installation.remove()
            feedback.pushInfo(tr("Removed {}").format(installation.folder()))
            return {self.PYTHON: ""}
        if named_python():
            feedback.pushInfo(tr("PANICLE_PYTHON names an engine, so none is installed."))
        elif action != self.CHECK:
            wheels = self.parameterAsFile(parameters, self.WHEELS, context)
            installation.install(action == self.GPU, wheels, feedback)
        run_engine(["doctor"], feedback)
        return {self.PYTHON: engine_python()}
