"""The ZIP, the engine's set-up, and qgis_process."""

import configparser
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module
from pathlib import Path

import pytest
from qgis.core import QgsProcessingException, QgsSettings

WHAT_WAS_LEFT = """
from qgis_panicle_plugin import UPGRADED
import distributed, geopandas, onnx, pyarrow.feather, scipy.stats, sklearn.ensemble, xgboost
import fontTools.subset, matplotlib.backends.backend_svg
"""
NO_TORCH = """error: No solution found when resolving dependencies
  cause: Because torch>=2.9.0 has no wheels with a matching platform tag (e.g.,
         `macosx_13_0_x86_64`) and qgis-panicle-plugin depends on torch>=2.9, we can conclude"""
NO_OPENCV = """error: No solution found when resolving dependencies
  cause: Because all of:
             opencv-python-headless>=4.14.0.94
          have no usable
          wheels and only the following versions of opencv-python-headless are available:"""


@pytest.fixture
def module(run):
    return lambda name: import_module(f"panicle.processing.{name}")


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
    upgrade = type(feedback)()
    run("setup", upgrade, ACTION=0)
    assert "Installed 1 package " in upgrade.textLog()
    subprocess.run([python, "-I", "-c", WHAT_WAS_LEFT], check=True)
    assert not list(python.parents[2].glob("engine/**/openvino/libs/*gpu*"))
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


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (NO_TORCH, "install for the CPU"),
        (NO_OPENCV, "macOS 13 or later"),
        ("ERROR: Missing dependencies for SOCKS support.", "SOCKS5 proxy"),
        ("invalid peer certificate: UnknownIssuer", "system's store"),
    ],
)
def test_a_failed_setup_names_its_remedy(module, output, message):
    assert message in module("installation").explain_failure(output.splitlines())


def test_uv_gets_pips_mirror_and_the_systems_certificates(module, feedback, monkeypatch, tmp_path):
    (tmp_path / "pip.ini").write_text(
        "[global]\nindex-url = https://old.example.org\nproxy = http://proxy.example.org\n"
        "trusted-host =\n  a.example.org\n  b.example.org\n"
        "[install]\nindex-url = https://mirror.example.org/simple\ncert = C:\\new\\ca.pem\n"
    )
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "UV_", "HTTPS_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.ini"))
    monkeypatch.setenv("OSGEO4W_ROOT", str(tmp_path / "QGIS"))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "QGIS" / "bin" / "curl-ca-bundle.crt"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "the user's"))
    expected = {
        "UV_DEFAULT_INDEX": "https://mirror.example.org/simple",
        "UV_INSECURE_HOST": "a.example.org b.example.org",
        "HTTPS_PROXY": "http://proxy.example.org",
        "SSL_CERT_FILE": "C:\\new\\ca.pem",
        "SSL_CERT_DIR": str(tmp_path / "the user's"),
    }
    found = module("installation")._uv_environment(feedback)
    assert {name: found.get(name) for name in expected} == expected
    assert "SSL_CERT_FILE" not in module("installation").engine_environment(True)


@pytest.mark.parametrize(
    ("cards", "build"),
    [(None, "cpu"), ([3.5], "cpu"), ([5.2], "cu126"), ([6.1], "cu126"), ([6.1, 12.0], "auto")],
)
def test_torch_is_chosen_by_the_card(module, cards, build):
    assert module("computer").torch_backend(cards) == build


@pytest.mark.parametrize(
    ("system", "release", "kernel", "python"),
    [
        ("darwin", "22.6.0", "root:xnu-8796.141.3~6/RELEASE_ARM64_T6000", "3.12-macos-aarch64"),
        ("darwin", "23.0.0", "root:xnu-10002.1.13~1/RELEASE_ARM64_T6000", "3.15-macos-aarch64"),
        ("darwin", "24.1.0", "root:xnu-11215.41.3~2/RELEASE_X86_64", "3.12-macos-x86_64"),
        ("win32", "11", "10.0.22631", "3.15-windows-x86_64"),
    ],
)
def test_the_python_suits_the_computer_and_not_qgis(
    module, monkeypatch, system, release, kernel, python
):
    computer = module("computer")
    monkeypatch.setattr(computer.platform, "release", lambda: release)
    monkeypatch.setattr(computer.platform, "version", lambda: kernel)
    monkeypatch.setattr(computer.sys, "platform", system)
    assert computer.python_request(False, "cpu")[-1] == f"cpython-{python}-none"
    assert computer.python_request(False, "cu126")[-1].startswith("cpython-3.12-")


def test_linux_gets_the_python_that_the_checks_run_on(module, monkeypatch):
    computer = module("computer")
    monkeypatch.setattr(computer.sys, "platform", "linux")
    checked = (Path(__file__).parents[2] / ".python-version").read_text().strip()
    assert computer.python_request(False, None) == ["--python", checked]


def test_qgiss_cpp_runtime_is_lent_only_where_windows_has_none(module, tmp_path):
    lend = module("site_packages").lend_cpp_runtime
    qgis, bare, packages = (tmp_path / name for name in ("qgis", "bare", "水稻's"))
    for folder in (qgis, bare, packages):
        folder.mkdir()
    for name in ("msvcp140.dll", "gdal.dll"):
        (qgis / name).touch()
    lend(packages, qgis, [qgis])
    assert not list(packages.iterdir())
    lend(packages, bare, [bare, qgis])
    assert [path.name for path in packages.rglob("*.dll")] == ["msvcp140.dll"]
    assert ascii(str(packages / "cpp_runtime")) in (packages / "cpp_runtime.pth").read_text()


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
