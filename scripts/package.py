"""Builds dist/panicle.zip with pb_tool, or the ZIP named on the command line."""

import shutil
import sys
import tempfile
from pathlib import Path

from environment import ROOT, install, run, tool

target = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist" / "panicle.zip"
if not tool("pb_tool").exists():
    install("pb_tool")
# pb_tool zips a deployed copy, which by default it would put in your QGIS profile.
with tempfile.TemporaryDirectory() as staging:
    run(tool("pb_tool"), "zip", "--quick", "--no-docs", "--plugin_path", staging)
target.parent.mkdir(parents=True, exist_ok=True)
shutil.move(ROOT / "panicle.zip", target)
print("Wrote", target)
