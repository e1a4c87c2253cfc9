"""The command as a process of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
WATCHED = """
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("NETWORK", flush=True)
        raise OSError("no network")
sys.addaudithook(watch)
from qgis_panicle_plugin.cli import main
try:
    main(sys.argv[1:])
finally:
    print(*{name.split(".")[0] for name in sys.modules})
"""


def run(*words, **settings):
    return subprocess.run(words, capture_output=True, text=True, check=True, **settings).stdout


def test_help_loads_nothing_heavy():
    modules = run(sys.executable, "-I", "-c", WATCHED, "estimate", "--help").split()
    assert "--buffer-m" in modules
    assert "numpy" not in modules


def test_counting_needs_no_torch_and_sends_nothing(files, canopy):
    words = "detect", files.raster(canopy), "-o", files.folder / "out.gpkg", "--device", "cpu"
    # OpenVINO's telemetry would keep quiet on seeing CI.
    environment = {name: value for name, value in os.environ.items() if name != "CI"}
    printed = set(run(sys.executable, "-I", "-c", WATCHED, *words, env=environment).split())
    assert "openvino" in printed
    assert not printed & {"NETWORK", "torch", "openvino_telemetry"}


def test_closing_the_pipe_stops_a_supervised_job_and_removes_its_drafts(tmp_path):
    words = [sys.executable, "-I", "-m", "qgis_panicle_plugin", "--supervised", "demo", tmp_path]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        while not json.loads(process.stdout.readline()).get("progress"):
            pass
        assert list(tmp_path.iterdir())
        process.stdout.close()
        assert process.wait() == 130
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job_outside_the_checkout(files, canopy, read, route):
    folder, uv = files.folder, Path(sys.executable).with_name("uv")
    source = folder / "source"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "demo", "dist")
    )
    if route == "wheel":
        run(uv, "build", "--wheel", "--out-dir", folder, source)
        [package] = folder.glob("*.whl")
    else:
        git = "git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"
        for step in (["init"], ["add", "."], ["commit", "-m", "test"]):
            run(*git, *step)
        package = f"git+{source.as_uri()}"
    run(uv, "venv", "--python", sys.executable, folder / "env")
    run(uv, "pip", "install", "--python", folder / "env", package)
    shutil.rmtree(source)
    plots = files.layer([files.box(0, 0, 1, 1)], variety=["Suijin773"])
    command = folder / "env" / Path(sys.executable).parent.name / "panicle"
    run(command, "estimate", files.raster(canopy), plots, "-o", "out.gpkg", cwd=folder)
    assert 3 < read(folder / "out.gpkg", "plots")["yield_t_ha"][0] < 10
    assert "torch: not installed" in run(command, "doctor")
