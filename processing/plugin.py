"""Adds the provider to QGIS, and takes it away again."""

from qgis.core import QgsApplication

from .provider import PanicleProvider


class PaniclePlugin:
    def __init__(self) -> None:
        self.provider = PanicleProvider()

    def initProcessing(self) -> None:
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self.provider)
