"""The error that users can put right."""

from __future__ import annotations


class PanicleError(Exception):
    """Names the input, what is wrong with it, and what to do."""

    @classmethod
    def output_is_input(cls, path: object) -> PanicleError:
        return cls(f"{path} is both an input and an output. Choose another output.")
