"""Set-up behind a SOCKS proxy. The proxy, and the index behind it, are on this machine."""

import os
import select
import socket
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest
from qgis.core import QgsProcessingException, QgsSettings

# No name server knows it, so it can be reached only through the proxy.
HOST = "mirror.invalid"
LOGIN = b"a@b", b"c:d"
FETCH = "from qgis_panicle_plugin.detection.backbone import *; published_weights()"
UV_WHEEL = {
    "uv-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: uv\nVersion: 1.0\n",
    "uv-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
    "uv-1.0.dist-info/RECORD": "",
    "uv-1.0.dist-info/entry_points.txt": "[console_scripts]\nuv = os:getcwd\n",
}


class Socks5(BaseRequestHandler):
    """Asks for a password, and takes every connection to the server's `target`."""

    def take(self, count):
        return self.request.recv(count, socket.MSG_WAITALL)

    def take_counted(self):
        return self.take(self.take(1)[0])

    def handle(self):
        self.take(1), self.take_counted()
        self.request.sendall(b"\5\2")
        self.take(1)
        if (self.take_counted(), self.take_counted()) != LOGIN:
            self.request.sendall(b"\1\1")
            return
        self.request.sendall(b"\1\0")
        self.take(4), self.take_counted(), self.take(2)
        self.request.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(self.server.target) as far:
            other = {self.request: far, far: self.request}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)


class Files(SimpleHTTPRequestHandler):
    """Serves a folder as an index of packages, and with the headers of Hugging Face's hub."""

    def translate_path(self, path):
        return super().translate_path("/weights" if path.endswith(".safetensors") else path)

    def end_headers(self):
        self.send_header("ETag", '"1"')
        self.send_header("X-Repo-Commit", 40 * "0")
        super().end_headers()


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    """PySocks, and files that stand for uv's wheel and for the backbone."""
    folder = tmp_path_factory.mktemp("mirror")
    download = sys.executable, "-m", "pip", "download", "--no-deps", "PySocks==1.7.1"
    subprocess.run([*download, "--dest", folder / "pysocks"], check=True)
    (folder / "weights").write_bytes(b"the mirror's weights")
    (folder / "uv").mkdir()
    with zipfile.ZipFile(folder / "uv" / "uv-1.0-py3-none-any.whl", "w") as wheel:
        for name, text in UV_WHEEL.items():
            wheel.writestr(name, text)
    return folder


@pytest.fixture
def proxy_port(mirror, monkeypatch):
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "UV_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", f"http://{HOST}")
    monkeypatch.setenv("PIP_TRUSTED_HOST", HOST)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    files = partial(Files, directory=mirror)
    index = ThreadingHTTPServer(("127.0.0.1", 0), files)
    proxy = ThreadingTCPServer(("127.0.0.1", 0), Socks5)
    proxy.target, proxy.daemon_threads = index.server_address, True
    for server in (index, proxy):
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    yield proxy.server_address[1]
    QgsSettings().remove("proxy")
    for server in (index, proxy):
        server.shutdown()
        server.server_close()


@pytest.fixture
def fetch_uv(run, feedback, monkeypatch, tmp_path):
    installation = import_module("panicle.processing.installation")
    monkeypatch.setattr(installation, "folder", lambda: tmp_path / "profile #1")
    return lambda: installation._fetch_uv([], installation._uv_environment(feedback), feedback)


def choose_in_qgis(port, password):
    values = {"Enabled": True, "Type": "Socks5Proxy", "Host": "127.0.0.1", "Port": port}
    for name, value in {**values, "User": "a@b", "Password": password}.items():
        QgsSettings().setValue(f"proxy/proxy{name}", value)


def test_pip_goes_through_qgiss_socks_proxy(fetch_uv, proxy_port):
    choose_in_qgis(proxy_port, "c:d")
    assert os.access(fetch_uv(), os.X_OK)


def test_pip_goes_through_a_socks_proxy_of_the_environment(fetch_uv, proxy_port, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5h://a%40b:c%3Ad@127.0.0.1:{proxy_port}")
    assert os.access(fetch_uv(), os.X_OK)


def test_the_backbone_comes_through_it_too(run, proxy_port, monkeypatch, tmp_path):
    choose_in_qgis(proxy_port, "c:d")
    monkeypatch.setenv("HF_ENDPOINT", f"http://{HOST}")
    monkeypatch.setenv("PANICLE_BACKBONE", str(tmp_path))
    environment = import_module("panicle.processing.installation").engine_environment(True)
    subprocess.run([os.environ["PANICLE_PYTHON"], "-I", "-c", FETCH], env=environment, check=False)
    assert (tmp_path / "model.safetensors").read_bytes() == b"the mirror's weights"


def test_a_proxy_that_refuses_is_named_as_the_cause(fetch_uv, proxy_port):
    choose_in_qgis(proxy_port, "wrong")
    with pytest.raises(QgsProcessingException, match="the proxy"):
        fetch_uv()
