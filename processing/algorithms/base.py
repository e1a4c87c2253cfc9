"""What Panicle's algorithms have in common."""

from __future__ import annotations

import html
import tempfile
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingUtils,
)
from qgis.PyQt.QtGui import QIcon

from ...qgis_panicle_plugin import commands
from ..engine import engine_python
from ..job import Job
from ..parameters import described, parameter_for
from ..translation import tr

POINTS = QgsProcessing.SourceType.TypeVectorPoint
POLYGONS = QgsProcessing.SourceType.TypeVectorPolygon
SHAPES = QgsProcessing.SourceType.TypeVectorAnyGeometry
HTML = "HTML files (*.html)"
TABLES = QgsProcessing.SourceType.TypeVector


class PanicleAlgorithm(QgsProcessingAlgorithm):
    NAME: str
    TITLE: str

    def name(self) -> str:
        return self.NAME

    def displayName(self) -> str:
        return tr(self.TITLE)

    def tags(self) -> list[str]:
        return tr("rice,panicle,ear,yield,drone,plot,trial").split(",")

    def icon(self) -> QIcon:
        return self.provider().icon()

    def createInstance(self) -> PanicleAlgorithm:
        return type(self)()

    def add_folder(
        self, name: str, label: str, help_text: str, optional: bool = False, advanced: bool = False
    ) -> None:
        kind = QgsProcessingParameterFile.Behavior.Folder
        parameter = QgsProcessingParameterFile(name, label, kind, optional=optional)
        self.addParameter(described(parameter, help_text, advanced))


class EngineAlgorithm(PanicleAlgorithm):
    """An algorithm that is one `panicle` command."""

    INPUT, PLOTS, OUTPUT = "INPUT", "PLOTS", "OUTPUT"
    COMMAND: commands.Command

    def shortDescription(self) -> str:
        return tr(self.COMMAND.summary)

    def shortHelpString(self) -> str:
        paragraphs = [
            html.escape(tr(text)) for text in (self.COMMAND.summary, self.COMMAND.details)
        ]
        paragraphs += [
            f"<b>{html.escape(each.description())}</b>: {html.escape(each.help())}"
            for each in self.parameterDefinitions()
            if each.help()
        ]
        return "\n".join(paragraphs)

    def add_orthomosaic(
        self, name: str = INPUT, help_text: str = commands.ORTHO_HELP, optional: bool = False
    ) -> None:
        parameter = QgsProcessingParameterRasterLayer(name, tr("Orthomosaic"), optional=optional)
        self.addParameter(described(parameter, help_text))

    def add_plots(self, optional: bool = False) -> None:
        self.add_source(self.PLOTS, tr("Plots"), POLYGONS, commands.PLOTS_HELP, optional)

    def add_options(self, plots: str = PLOTS) -> None:
        for group in self.COMMAND.groups.values():
            for name, spec, default in group.specs():
                self.addParameter(parameter_for(name, spec, default, plots))

    def add_output(self, name: str, label: str, kind: object, optional: bool = False) -> None:
        self.addParameter(QgsProcessingParameterFeatureSink(name, label, kind, optional=optional))

    def add_file(self, name: str, label: str, kinds: str, optional: bool = False) -> None:
        self.addParameter(
            QgsProcessingParameterFileDestination(name, label, kinds, optional=optional)
        )

    def add_source(
        self, name: str, label: str, kind: object, help_text: str, optional: bool = False
    ) -> None:
        parameter = QgsProcessingParameterFeatureSource(name, label, [kind], optional=optional)
        self.addParameter(described(parameter, help_text))

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        engine_python()  # Says that set-up is needed before anything is copied.
        # QGIS empties its own folder on exit, so the logged command can be repeated until then.
        scratch = Path(tempfile.mkdtemp(dir=QgsProcessingUtils.tempFolder()))
        return self.perform(Job(self, parameters, context, feedback, scratch))

    def perform(self, job: Job) -> dict[str, Any]:
        raise NotImplementedError
