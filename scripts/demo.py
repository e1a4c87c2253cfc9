"""Installs the engine in .venv, and runs it on a simulated trial in demo/."""

from environment import install, run, tool

install("--editable", ".")
run(tool("panicle"), "demo", "demo", "--overwrite")
