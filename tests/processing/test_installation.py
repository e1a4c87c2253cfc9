"""The ZIP, the engine's set-up, and qgis_process."""

import configparser
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from qgis.core import QgsProcessingException, QgsSettings


def test_the_zip_meets_the_plugin_repositorys_rules(archive):
    with zipfile.ZipFile(archive) as contents:
        names = contents.namelist()
        metadata = configparser.ConfigParser()
        metadata.read_string(contents.read("panicle/metadata.txt").decode())
    required = "name qgisMinimumVersion description about version author email repository tracker"
    assert archive.stat().st_size <= 25_000_000
    assert {name.split("/")[0] for name in names} == {"panicle"}
    assert {"panicle/LICENSE", "panicle/__init__.py", "panicle/icon.svg"} <= set(names)
    assert not [n for n in names if n.endswith((".pyc", ".so", ".dll", ".exe")) or "/tests/" in n]
    assert all(metadata["general"][key] for key in required.split())


def test_setup_builds_an_engine_that_an_upgrade_outdates(
    run, trial, plots, plugin_folder, feedback, column, monkeypatch, tmp_path
):
    monkeypatch.delenv("PANICLE_PYTHON")
    # As QGIS's launchers set them on Windows and macOS.
    monkeypatch.setenv("PROJ_DATA", "/nowhere")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    job = {"INPUT": trial["PLOTS"], "OUTPUT": "TEMPORARY_OUTPUT"}
    with pytest.raises(QgsProcessingException, match=r"is missing.*Set up the engine"):
        run("predictyield", **job)
    interrupted = type(feedback)()
    interrupted.progressChanged.connect(lambda done: done >= 20 and interrupted.cancel())
    with pytest.raises(QgsProcessingException):
        run("setup", interrupted, ACTION=0)
    with pytest.raises(QgsProcessingException, match="Set up the engine"):
        run("predictyield", **job)
    python = Path(run("setup", feedback, ACTION=0)["PYTHON"])
    assert os.environ["QGIS_CUSTOM_CONFIG_PATH"] in str(python)
    assert "Device: cpu" in feedback.textLog()
    assert "torch: not installed" in feedback.textLog()
    assert column(run("predictyield", **job)["OUTPUT"], "status") == column(
        trial["PLOTS"], "status"
    )

    assert feedback.textLog().count("Fetching the detector's backbone") == 1
    plots.setSubsetString("plot_id = 1")
    default = plugin_folder / "models" / "rice-detector.onnx"
    inputs = {"INPUT": trial["ORTHOMOSAIC"], "PLOTS": plots, "DETECTOR": default}
    counted = run("estimateyield", feedback, OUTPUT="TEMPORARY_OUTPUT", **inputs)["OUTPUT"]
    assert column(counted, "panicles") == pytest.approx(column(counted, "true_count"), rel=0.15)
    assert column(counted, "status") == ["ok"]

    # As on a computer without internet, the backbone now comes with the wheels.
    wheels = shutil.move(python.parents[2] / "backbone", tmp_path)
    run("setup", feedback, ACTION=0, WHEELS=wheels)
    assert "up to date" in feedback.textLog()
    assert feedback.textLog().count("Fetching the detector's backbone") == 1

    with (plugin_folder / "qgis_panicle_plugin" / "__init__.py").open("a") as source:
        source.write("UPGRADED = True\n")
    with pytest.raises(QgsProcessingException, match="another version"):
        run("predictyield", **job)
    run("setup", ACTION=0)
    subprocess.run([python, "-I", "-c", "from qgis_panicle_plugin import UPGRADED"], check=True)
    run("setup", ACTION=3)
    assert not python.parents[2].exists()


def test_setup_goes_through_qgiss_proxy(run, monkeypatch):
    asked = []

    class Refusing(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            asked.append(self.headers["Proxy-Authorization"])
            self.send_error(403)

    for name in ("PANICLE_PYTHON", "HTTPS_PROXY", "https_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_RETRIES", "0")
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    with HTTPServer(("127.0.0.1", 0), Refusing) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        values = {"Enabled": True, "Host": "127.0.0.1", "Port": proxy.server_port}
        for name, value in {**values, "User": "a@b", "Password": "c:d"}.items():
            QgsSettings().setValue(f"proxy/proxy{name}", value)
        try:
            with pytest.raises(QgsProcessingException, match="the proxy"):
                run("setup", ACTION=0)
        finally:
            QgsSettings().remove("proxy")
            proxy.shutdown()
    assert asked[0] == "Basic YUBiOmM6ZA=="


def test_qgis_process(trial, plugin_folder, column, tmp_path):
    # Debian's wrapper script is broken, and its QGIS must find the system's Python first.
    folder = str(Path(sys.executable).parent)
    search = folder + os.pathsep + os.environ["PATH"]
    program = shutil.which("qgis_process.bin", path=folder) or shutil.which(
        "qgis_process", path=search
    )
    environment = {**os.environ, "PATH": search}
    plots = f"{trial['OUTPUT']}/trial-plots.gpkg"
    job = [f"INPUT={trial['ORTHOMOSAIC']}", f"PLOTS={plots}", "UNIT=kg_ha", "OUTPUT=out.gpkg"]
    job.append(f"DETECTOR={plugin_folder / 'models' / 'rice-small.onnx'}")
    for words in (["plugins", "enable", "panicle"], ["run", "panicle:estimateyield", "--", *job]):
        subprocess.run([program, *words], env=environment, cwd=tmp_path, check=True)
    result = str(tmp_path / "out.gpkg")
    assert column(result, "panicles") == column(trial["PLOTS"], "panicles")
    assert min(column(result, "yld_kg_ha")) > 1000
