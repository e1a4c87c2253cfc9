"""Builds the engine's environment with uv, inside the QGIS profile."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingException, QgsProcessingFeedback

from ..qgis_panicle_plugin.options.detection import BACKBONE_FILE, BACKBONE_VARIABLE
from . import computer, site_packages
from .child_process import clean_environment, command_line, run_child
from .connection import mirror_variables, proxy_variables
from .socks_support import socks_variables
from .translation import tr

PLUGIN_FOLDER = Path(__file__).resolve().parents[1]
PACKAGE = "qgis-panicle-plugin"


def folder() -> Path:
    """Where all that set-up makes is kept: outside the plugin, which an upgrade replaces."""
    return Path(QgsApplication.qgisSettingsDirPath()) / "panicle"


def python() -> Path:
    return folder() / "engine" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def backbone_folder() -> Path:
    return folder() / "backbone"


def engine_environment(users_own: bool) -> dict[str, str]:
    """The variables for a run of the engine. They hold QGIS's proxy, for fetching the backbone."""
    kept = {} if users_own else {BACKBONE_VARIABLE: str(backbone_folder())}
    # Set-up deletes Hugging Face's Xet client, so the backbone comes by plain HTTPS.
    return {**proxy_variables(), **kept, **clean_environment(), "HF_HUB_DISABLE_XET": "1"}


def is_current() -> bool:
    """Whether the engine was built, to the end, from this version of the plugin."""
    return python().exists() and _read_stamp("installed") == _plugin_fingerprint()


def remove() -> None:
    if folder().exists():
        shutil.rmtree(folder())


def install(with_torch: bool, wheels: str, feedback: QgsProcessingFeedback) -> None:
    """Builds or updates the engine, from the folder `wheels` if one is named.

    It is safe to interrupt: each stamp is removed before the work that it vouches for, and
    written after. An upgrade that needs the same packages downloads none of them again.
    """
    if wheels and Path(wheels, BACKBONE_FILE).is_file():
        backbone_folder().mkdir(parents=True, exist_ok=True)
        shutil.copyfile(Path(wheels, BACKBONE_FILE), backbone_folder() / BACKBONE_FILE)
    extras = "cluster,torch" if with_torch else "cluster"
    packages = f"{_fingerprint([PLUGIN_FOLDER / 'pyproject.toml'])} {extras}"
    has_packages = python().exists() and _read_stamp("packages") == packages
    if has_packages and is_current():
        feedback.pushInfo(tr("The engine is up to date."))
        return
    for stamp in ("installed", "packages"):
        (folder() / stamp).unlink(missing_ok=True)

    # Paths go as URLs, since pip and uv would read a # or [ in them as more than a name.
    source = ["--no-index", "--find-links", Path(wheels).resolve().as_uri()] if wheels else []
    source += ["--only-binary", ":all:"]
    environment = _uv_environment(feedback)
    uv = _fetch_uv(source, {} if wheels else environment, feedback)
    feedback.setProgress(10)
    if with_torch and not wheels and sys.platform != "darwin":
        environment.setdefault("UV_TORCH_BACKEND", computer.torch_backend(_nvidia_cards(feedback)))
    if not has_packages:
        request = computer.python_request(bool(wheels), environment.get("UV_TORCH_BACKEND"))
        venv = [uv, "venv", "--clear", "--no-project", *request, str(folder() / "engine")]
        _step(venv, environment, feedback)
    feedback.setProgress(20)
    # Our own package is the one that is built here. It is pure Python.
    ours = ["--no-binary", PACKAGE, "--reinstall-package", PACKAGE]
    ours.append(f"{PACKAGE}[{extras}] @ {PLUGIN_FOLDER.as_uri()}")
    _step([uv, "pip", "install", "--python", str(python()), *source, *ours], environment, feedback)
    _step([uv, "cache", "clean"], environment, feedback)
    shutil.rmtree(_tools_folder(), ignore_errors=True)
    _finish_packages()
    (folder() / "packages").write_text(packages)
    (folder() / "installed").write_text(_plugin_fingerprint())
    feedback.setProgress(90)


def _read_stamp(name: str) -> str:
    stamp = folder() / name
    return stamp.read_text() if stamp.exists() else ""


def _plugin_fingerprint() -> str:
    """A hash that changes with anything in the plugin that the engine is built from."""
    patterns = "pyproject.toml", "models/rice-*", "qgis_panicle_plugin/**/[!.]*.*"
    paths = (path for pattern in patterns for path in sorted(PLUGIN_FOLDER.glob(pattern)))
    return _fingerprint(path for path in paths if path.parent.name != "__pycache__")


def _fingerprint(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _finish_packages() -> None:
    inside = "Lib/site-packages" if os.name == "nt" else "lib/python3*/site-packages"
    packages = next((folder() / "engine").glob(inside))
    site_packages.trim(packages)
    if os.name == "nt":
        system = Path(os.environ["SYSTEMROOT"], "System32")
        # OSGeo4W keeps the runtime beside QGIS's program, and conda beside its Python.
        qgis_folders = Path(sys.executable).parent, Path(sys.prefix)
        site_packages.lend_cpp_runtime(packages, system, qgis_folders)


def _tools_folder() -> Path:
    return folder() / "tools"


def _fetch_uv(
    source: Sequence[str], network: Mapping[str, str], feedback: QgsProcessingFeedback
) -> str:
    """Gives uv's path. QGIS's pip fetches it into our folder, and installs nothing into QGIS."""
    tools = _tools_folder()
    places = os.pathsep.join(str(tools / name) for name in ("bin", "Scripts"))
    if not shutil.which("uv", path=places):
        pip = [_qgis_python(), "-m", "pip", "install", "--no-cache-dir", "--upgrade", *source]
        environment = {**_pip_environment(), **socks_variables(network, tools, feedback)}
        _step([*pip, "--target", str(tools), "uv>=0.11"], environment, feedback)
    return str(shutil.which("uv", path=places))


def _pip_environment() -> dict[str, str]:
    # The Python in a macOS bundle cannot find its own library without this.
    home = {"PYTHONHOME": sys.base_prefix} if sys.platform == "darwin" else {}
    return {**proxy_variables(), **home, **os.environ}


def _uv_environment(feedback: QgsProcessingFeedback) -> dict[str, str]:
    """The variables for uv. The user's own outrank those that we take from QGIS and pip."""
    pip_settings: list[str] = []
    listing = [_qgis_python(), "-m", "pip", "config", "list"]
    run_child(listing, _pip_environment(), feedback, pip_settings.append)
    return {
        "UV_SYSTEM_CERTS": "1",
        **proxy_variables(),
        **mirror_variables(pip_settings),
        **clean_environment(),
        # All that is downloaded stays in the one folder that `remove` deletes.
        "UV_CACHE_DIR": str(folder() / "cache"),
        "UV_PYTHON_INSTALL_DIR": str(folder() / "python"),
    }


def _nvidia_cards(feedback: QgsProcessingFeedback) -> list[float] | None:
    """The compute capability of each NVIDIA card, or None without NVIDIA's driver."""
    program = shutil.which("nvidia-smi")
    if not program:
        return None
    lines: list[str] = []
    query = [program, "--query-gpu=compute_cap", "--format=csv,noheader"]
    run_child(query, clean_environment(), feedback, lines.append)
    return [float(line) for line in lines if re.fullmatch(r"\d+\.\d+", line)]


def _qgis_python() -> str:
    """The path of QGIS's Python. On Windows and macOS, sys.executable is QGIS itself."""
    prefix, beside = Path(sys.prefix), Path(sys.executable).parent
    places = (prefix, prefix / "bin", beside / "bin", beside)
    for name in (f"python3.{sys.version_info.minor}", "python3", "python"):
        if found := shutil.which(name, path=os.pathsep.join(map(str, places))):
            return found
    raise QgsProcessingException(
        tr(
            "QGIS's Python was not found under {}. Install the engine by hand, and name its "
            "Python under Settings > Options > Processing > Providers > Panicle."
        ).format(prefix)
    )


def _step(
    words: Sequence[str], environment: Mapping[str, str], feedback: QgsProcessingFeedback
) -> None:
    """Runs pip or uv, with its output in the log. A failure raises an error with the remedy."""
    feedback.pushCommandInfo(command_line(words))
    lines: list[str] = []

    def relay(line: str) -> None:
        feedback.pushConsoleInfo(line)
        lines.append(line)

    if run_child(words, environment, feedback, relay):
        raise QgsProcessingException(explain_failure(lines))


def explain_failure(lines: Sequence[str]) -> str:
    """A plain message for the output of a pip or uv that failed."""
    output = " ".join(" ".join(lines).split())
    lacking = re.findall(r"([A-Za-z][\w.-]*)\S* (?:has|have) no (?:usable )?wheels", output)
    if lacking and lacking[-1] in ("torch", "torchvision"):
        return tr(
            "Torch has no ready-made package (wheel) for this computer; Intel Macs have none. Run "
            "set-up again, and install for the CPU. That does all but training and Grad-CAM."
        )
    if re.search("no (usable )?wheels", output):
        return tr(
            "A library that the engine needs has no ready-made package (wheel) for this computer; "
            "the log names it. Panicle needs 64-bit Windows, macOS 13 or later, or a Linux such "
            "as Debian 12 or Ubuntu 22.04."
        )
    if "No module named pip" in output:
        remedy = tr("Install your system's python3-pip package")
    elif "SOCKS support" in output:
        remedy = tr("Choose an HTTP or SOCKS5 proxy in QGIS's network options")
    elif "provided package locations" in output:
        remedy = tr("Add the package that the log names to the folder of wheels")
    elif "certificate" in output.lower():
        remedy = tr("Have your network's certificate added to the system's store")
    else:
        remedy = tr("Check the connection, the proxy and the free space")
    last = next((line.strip() for line in reversed(lines) if line.strip()), "")
    return tr("Set-up failed: {}\n{}, then run it again.").format(last, remedy)
