"""Reads the JSON that describes a model, refusing what is damaged or too new."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..errors import PanicleError

LARGEST_MODEL_BYTES = 500_000_000


@dataclass(frozen=True)
class _Versioned:
    format_version: int


def read_model_file(path: Path) -> bytes:
    """The file's content, unless it is far too large for a model or is a pickle."""
    if not path.is_file():
        raise PanicleError(f"{path} does not exist. Check the model's path.")
    if path.stat().st_size > LARGEST_MODEL_BYTES:
        raise PanicleError(f"{path} is over 500 MB, which no Panicle model is. Check the path.")
    content = path.read_bytes()
    if content.startswith((b"\x80", b"PK")):
        raise PanicleError(
            f"{path} is a pickle or a torch checkpoint. Panicle never opens those, since they can "
            "run code. Give a Panicle detector (.onnx) or yield model (.json)."
        )
    return content


def parse_card[Card](text: str | bytes, kind: type[Card], newest: int, path: Path) -> Card:
    """Reads JSON as a `kind` of card, whose format is at most `newest`. Errors name `path`."""
    try:
        version = msgspec.json.decode(text, type=_Versioned).format_version
        if version > newest:
            raise PanicleError(
                f"{path} has format {version}; this Panicle reads up to {newest}. Update Panicle."
            )
        return msgspec.json.decode(text, type=kind)
    # JSON that is nested too deeply raises RecursionError.
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise PanicleError(
            f"{path} is damaged, or is not this kind of model ({error}). Get a fresh copy."
        ) from error
