"""Makes .venv for the other scripts, with nothing but Python."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"


def tool(name: str) -> Path:
    return VENV / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def run(*words: object, **variables: str) -> None:
    """Shows the command, and ends the script if it fails."""
    print("$", *words, flush=True)
    command = [str(word) for word in words]
    if status := subprocess.call(command, cwd=ROOT, env={**os.environ, **variables}):
        sys.exit(status)


def install(*requirements: str) -> None:
    if not tool("uv").exists():
        run(sys.executable, "-m", "venv", VENV)
        run(tool("python"), "-m", "pip", "install", "--quiet", "uv")
    run(tool("uv"), "pip", "install", "--quiet", "--python", tool("python"), *requirements)
