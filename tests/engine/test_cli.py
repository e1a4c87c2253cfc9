"""The command as a process of its own."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import rasterio

from qgis_panicle_plugin import shipped
from qgis_panicle_plugin.cli import main

ROOT = Path(__file__).resolve().parents[2]
PANICLE = sys.executable, "-I", "-m", "qgis_panicle_plugin"
LIST_MODULES = """
try:
    main(sys.argv[1:])
finally:
    print(*{name.split(".")[0] for name in sys.modules})
"""


def run(*words, **settings):
    return subprocess.run(words, capture_output=True, text=True, check=True, **settings).stdout


def test_help_loads_nothing_heavy(watched):
    modules = watched(LIST_MODULES, "estimate", "--help").split()
    assert "--buffer-m" in modules
    assert "numpy" not in modules


def test_counting_needs_no_torch_and_sends_nothing(files, canopy, watched):
    words = "detect", files.raster(canopy), "-o", files.folder / "out.gpkg", "--device", "cpu"
    printed = set(watched(LIST_MODULES, *words).split())
    assert "openvino" in printed
    assert not printed & {"NETWORK", "torch", "openvino_telemetry"}


def test_only_a_report_loads_pandas(files, canopy, watched):
    plots = files.layer([files.box(0, 0, 0.6, 0.6)], variety=["Lianyu124"])
    words = "estimate", files.raster(canopy), plots, "--detector", shipped.SMALL_DETECTOR
    plain = set(watched(LIST_MODULES, *words, "-o", files.folder / "plain.gpkg").split())
    assert "pyogrio" in plain
    assert not plain & {"pandas", "geopandas", "sklearn", "matplotlib", "xgboost"}
    page = files.folder / "page.html"
    watched(LIST_MODULES, *words, "-o", files.folder / "reported.gpkg", "--report", page)
    assert "Lianyu124" in page.read_text("utf-8")


def test_closing_the_pipe_stops_a_supervised_job_and_removes_its_drafts(tmp_path):
    words = [*PANICLE, "--supervised", "demo", tmp_path]
    # As when QGIS was started in the background of a shell.
    deaf = None if os.name == "nt" else lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)
    with subprocess.Popen(words, stdout=subprocess.PIPE, preexec_fn=deaf) as process:
        while not json.loads(process.stdout.readline()).get("progress"):
            pass
        assert list(tmp_path.iterdir())
        process.stdout.close()
        assert process.wait() == 130
    assert not list(tmp_path.iterdir())


def limited(name, size):
    resource = pytest.importorskip("resource")
    return lambda: resource.setrlimit(getattr(resource, name), (size, size))


@pytest.mark.parametrize("name", ["out.gpkg", "out.csv", "out.shp", "out.geojson", "out.xlsx"])
def test_a_full_disk_leaves_the_earlier_result(files, name):
    rows = range(3000)
    plots = files.layer([files.box(x, 0, x + 1, 1) for x in rows], density=[x / 7 for x in rows])
    output = files.text("earlier", name)
    words = *PANICLE, "predict", plots, "-o", output, "--overwrite"
    full = limited("RLIMIT_FSIZE", 20_000)
    result = subprocess.run(words, capture_output=True, text=True, preexec_fn=full, check=False)
    assert (result.returncode, output.read_text()) == (2, "earlier")
    assert "free space" in result.stderr
    assert "Traceback" not in result.stderr
    assert set(files.folder.iterdir()) == {plots, output}


def test_a_cache_without_room_does_not_stop_a_count(files, canopy):
    cache = {**os.environ, "XDG_CACHE_HOME": str(files.folder)}
    words = *PANICLE, "detect", files.raster(canopy), "-o", files.folder / "out.gpkg", "--overwrite"
    # The second run meets the part of a compiled detector that the first left.
    for _ in range(2):
        run(*words, env=cache, preexec_fn=limited("RLIMIT_FSIZE", 2**20))


def test_two_runs_at_once_share_a_geopackage_and_a_cache(files, canopy, read):
    ortho, plots = files.raster(canopy), files.layer([files.box(0, 0, 1, 1)])
    output = files.layer([files.box(0, 0, 1, 1)], "farm.gpkg", layer="roads", lanes=[2])
    environment = {**os.environ, "XDG_CACHE_HOME": str(files.folder / "cache")}
    jobs = ("detect", ortho, "--plots", plots), ("estimate", ortho, plots, "--no-panicles")
    processes = [
        subprocess.Popen([*PANICLE, *job, "-o", output, "--overwrite"], env=environment)
        for job in jobs
    ]
    assert [process.wait() for process in processes] == [0, 0]
    assert read(output, "plots")["panicles"] == [len(read(output, "panicles").shapes)]
    assert read(output, "roads")["lanes"] == [2]


def test_killing_the_engine_leaves_the_earlier_result(files):
    output = files.text("earlier", "trial.tif")
    words = *PANICLE, "--supervised", "demo", files.folder, "--overwrite"
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        while not json.loads(process.stdout.readline()).get("progress"):
            pass
        process.kill()
    assert output.read_text() == "earlier"


def test_a_header_that_claims_too_much_is_refused_under_a_memory_cap(files, canopy):
    # One strip of 15 GB, none of it in the file.
    shape = {"width": 50_000, "height": 50_000, "count": 3, "dtype": "int16", "blockysize": 50_000}
    place = {"crs": files.crs, "transform": files.transform}
    path = files.folder / "huge.tif"
    rasterio.open(path, "w", "GTiff", sparse_ok=True, compress="zstd", **shape, **place).close()
    words = *PANICLE, "detect", path, "-o", files.folder / "out.gpkg"
    capped = limited("RLIMIT_DATA", 2 * 2**30)
    result = subprocess.run(words, capture_output=True, text=True, preexec_fn=capped, check=False)
    assert result.returncode == 2
    assert "over 4 GB" in result.stderr


def test_a_number_typed_otherwise_is_answered_with_the_options_help(capsys):
    with pytest.raises(SystemExit):
        main(["flight", "mini2", "--shutter", "1/60"])
    assert "1/60 is not a plain number, such as 0.5. Give 500 for" in capsys.readouterr().err


def test_help_survives_a_console_that_lacks_its_characters():
    words = sys.executable, "-P", "-m", "qgis_panicle_plugin", "predict", "--help"
    assert "panicles per m" in " ".join(
        run(*words, env={**os.environ, "PYTHONIOENCODING": "ascii"}).split()
    )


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


STUCK = """
import os, signal, threading
from qgis_panicle_plugin import stopping
stopping.TIDYING_S = 0.1
with stopping.stopped_by_signals():
    # As inside a library, the main thread never hears of the signal.
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGTERM)).start()
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    threading.Event().wait()
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process outright")
def test_an_engine_that_is_stuck_still_ends_on_sigterm():
    assert subprocess.run([sys.executable, "-c", STUCK], timeout=60, check=False).returncode == 130
