"""Passes the text that users see through Qt's translations."""

from qgis.PyQt.QtCore import QCoreApplication


def tr(text: str) -> str:
    return QCoreApplication.translate("Panicle", text)
