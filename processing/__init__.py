"""The Processing provider. It runs in QGIS's Python, and leaves the work to the engine."""
