"""Finds DINOv2's published weights, or fetches them once, and checks their hash."""

import hashlib
import os
import sys
from pathlib import Path

import safetensors.numpy
from platformdirs import user_data_path

from ..arrays import Floats
from ..errors import PanicleError
from ..options.detection import BACKBONE_FILE, BACKBONE_VARIABLE
from ..progress import log

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
SIZE_BYTES = 88_249_960
URL = f"https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{BACKBONE_FILE}"
# Users of slow mirrors set a huge wait to mean no limit, and sockets refuse one of over 24 days.
LONGEST_WAIT_S = 24 * 3600


def published_weights(folder: str | None = None) -> dict[str, Floats]:
    """The weights by name, from the user's `folder`, or else from where Panicle keeps them."""
    if folder and not Path(folder).exists():
        raise PanicleError(f"{folder} does not exist. Check the path given with --backbone.")
    content = _checked(Path(folder)) if folder else _kept()
    if content is None:
        raise PanicleError(
            f"{folder} does not hold the detector's backbone, or holds a damaged or different "
            f"one. Download {URL} into that folder."
        )
    return safetensors.numpy.load(content)


def kept_folder() -> Path:
    named = os.environ.get(BACKBONE_VARIABLE)
    return Path(named) if named else user_data_path("panicle", appauthor=False) / "dinov2-small"


def _checked(folder: Path) -> bytes | None:
    """The backbone's file in `folder`, or None if it is missing or is not the published one."""
    path = folder if folder.is_file() else folder / BACKBONE_FILE
    if not path.is_file() or path.stat().st_size != SIZE_BYTES:
        return None
    content = path.read_bytes()
    return content if hashlib.sha256(content).hexdigest() == SHA256 else None


def _kept() -> bytes:
    """The file that Panicle keeps, fetched now if it is missing or damaged."""
    folder = kept_folder()
    if content := _checked(folder):
        return content
    log.info(
        "Fetching the detector's backbone, %s (88 MB), into %s. This is done once.",
        REPOSITORY,
        folder,
    )
    remedy = (
        f"Check the connection and the proxy. Or download {URL} on another computer, and put it "
        f"into {folder}, or name its folder with --backbone."
    )
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    if int(os.environ.get("HF_HUB_ETAG_TIMEOUT") or 0) > LONGEST_WAIT_S:
        os.environ["HF_HUB_ETAG_TIMEOUT"] = str(LONGEST_WAIT_S)
    if not sys.stderr.isatty():
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(
            REPOSITORY,
            BACKBONE_FILE,
            revision=REVISION,
            local_dir=folder,
            token=False,
            force_download=(folder / BACKBONE_FILE).exists(),
        )
    # Its errors come from several HTTP libraries, and share no narrower class.
    except Exception as error:
        cause = str(error.__cause__ or error).splitlines()[0]
        raise PanicleError(
            f"The detector's backbone could not be fetched ({cause}). {remedy}"
        ) from error
    if content := _checked(folder):
        return content
    raise PanicleError(f"The backbone that was fetched is not the published one. {remedy}")
