"""Makes .venv for the other scripts, with nothing but Python."""

import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
# The Pythons that set-up gives the engine.
_computer = runpy.run_path(str(ROOT / "processing" / "computer.py"))
PYTHON, OLDEST_PYTHON = _computer["PYTHON"], _computer["OLDEST_PYTHON"]


def tool(name: str) -> Path:
    return VENV / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def run(*words: object, **variables: str) -> None:
    """Shows the command, and ends the script if it fails."""
    print("$", *words, flush=True)
    command = [str(word) for word in words]
    if status := subprocess.call(command, cwd=ROOT, env={**os.environ, **variables}):
        sys.exit(status)


@contextmanager
def meanwhile(*words: object) -> Iterator[None]:
    """Like `run`, but the command runs during the block, and its output is shown afterwards."""
    command = [str(word) for word in words]
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=output)
        try:
            yield
            print("$", *words, flush=True)
            process.wait()
        finally:
            process.kill()
        output.seek(0)
        sys.stdout.buffer.write(output.read())
        sys.stdout.flush()
    if process.returncode:
        sys.exit(process.returncode)


def install_uv() -> None:
    if not tool("uv").exists():
        run(sys.executable, "-m", "venv", VENV)
        run(tool("python"), "-m", "pip", "install", "--quiet", "uv")


def install(*requirements: str) -> None:
    install_uv()
    run(tool("uv"), "pip", "install", "--quiet", "--python", tool("python"), *requirements)
