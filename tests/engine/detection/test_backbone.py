"""The backbone is fetched once, from a hub on this machine's loopback, and is always checked."""

import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import onnx
import pytest

from qgis_panicle_plugin import shipped
from qgis_panicle_plugin.detection.backbone import REPOSITORY, REVISION, SHA256
from qgis_panicle_plugin.options.detection import BACKBONE_FILE, BACKBONE_VARIABLE

ONLY_THE_WEIGHTS = """
import logging
from qgis_panicle_plugin.detection.backbone import published_weights
logging.basicConfig(level=logging.INFO)
assert published_weights()
"""


@pytest.fixture
def hub(backbone):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append((self.command, self.path, self.headers["Authorization"]))
            found = server.content is not None and self.path.endswith(BACKBONE_FILE)
            self.send_response(200 if found else 403)
            self.send_header("ETag", f'"{SHA256}"')
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("Content-Length", str(len(server.content) if found else 0))
            self.end_headers()
            return found

        def do_GET(self):
            if self.do_HEAD():
                self.wfile.write(server.content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.content, server.asked = (backbone / BACKBONE_FILE).read_bytes(), []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def detect(files, canopy, hub):
    """Runs a count as a new user, and gives its exit status and log.

    With `code`, it runs that in place of the count, whose compiling takes seconds.
    """
    settings = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(files.folder / "hub"),
        # As for a slow mirror. No socket can wait so long.
        "HF_HUB_ETAG_TIMEOUT": "2000000000",
        "HF_TOKEN": "the-users-own",
        BACKBONE_VARIABLE: str(files.folder / "kept"),
    }
    job = "detect", files.raster(canopy[:200, :200]), "-o", files.folder / "out.gpkg", "--overwrite"

    def run(*options, code=None):
        program = ("-c", code) if code else ("-m", "qgis_panicle_plugin", *job, *options)
        words = sys.executable, "-I", *program
        result = subprocess.run(words, env=os.environ | settings, capture_output=True, text=True)
        return result.returncode, result.stderr

    return run


def test_the_first_count_fetches_it_once_and_says_so(detect, hub, files):
    status, log = detect()
    assert (status, "Fetching the detector's backbone" in log) == (0, True)
    path = f"/{REPOSITORY}/resolve/{REVISION}/{BACKBONE_FILE}"
    assert set(hub.asked) == {("HEAD", path, None), ("GET", path, None)}
    hub.asked.clear()
    status, log = detect(code=ONLY_THE_WEIGHTS)
    assert (status, "Fetching" in log, hub.asked) == (0, False, [])

    with (files.folder / "kept" / BACKBONE_FILE).open("r+b") as kept:
        kept.seek(10**7)
        kept.write(b"damaged")
    status, log = detect(code=ONLY_THE_WEIGHTS)
    assert (status, "Fetching" in log) == (0, True)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"other weights", "not the published one"), (None, "not be fetched")]
)
def test_a_fetch_that_fails_names_the_way_round(detect, hub, files, content, cause):
    hub.content = content
    status, log = detect()
    assert (status, cause in log, "--backbone" in log, "Traceback" in log) == (2, True, True, False)
    assert not (files.folder / "out.gpkg").exists()


def test_a_folder_that_the_user_names_needs_no_network(detect, hub, files, backbone):
    folder = files.folder / "usb stick"
    folder.mkdir()
    status, log = detect("--backbone", folder)
    assert (status, "usb stick does not hold" in log) == (2, True)
    shutil.copy(backbone / BACKBONE_FILE, folder)
    assert (detect("--backbone", folder)[0], hub.asked) == (0, [])


def test_a_detector_cannot_ask_for_weights_that_are_not_published(
    files, canopy, refused, default_detector
):
    graph = onnx.load(shipped.DETECTOR)
    graph.graph.input[1].type.tensor_type.shape.dim[0].dim_value = 1
    graph.graph.input.append(onnx.helper.make_tensor_value_info("extra", 1, [1]))
    onnx.save(graph, files.folder / "odd.onnx")
    message = refused("detect", files.raster(canopy), "--detector", files.folder / "odd.onnx")
    assert "odd.onnx" in message
