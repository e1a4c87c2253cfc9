"""Runs the `panicle` command as `python -m qgis_panicle_plugin`."""

from .cli import main

raise SystemExit(main())
