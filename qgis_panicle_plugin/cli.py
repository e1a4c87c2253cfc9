"""The `panicle` command. Nothing heavy is imported until a job runs."""

import argparse
import io
import logging
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from .commands import COMMANDS
from .commands.declaration import Command, Input, Output
from .errors import PanicleError
from .options.spec import Options, Spec, flag
from .progress import Supervisor, log
from .stopping import CANCELLED, stopped_by_signals

BAD_INPUT = 2


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="panicle",
        description="Rice panicle counts and plot yields from drone orthomosaics.",
        epilog='Name one layer of a file as "FILE|layername=NAME".',
    )
    parser.add_argument(
        "--supervised",
        action="store_true",
        help="Report as JSON lines on standard output, and stop when that is closed.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        own = commands.add_parser(
            command.NAME,
            help=_literal(command.SUMMARY),
            description=f"{command.SUMMARY} {command.DETAILS}",
        )
        own.set_defaults(command=command)
        for name, source in command.inputs().items():
            _add_input(own, name, source)
        for name, target in command.outputs().items():
            _add_output(own, name, target)
        if command.outputs():
            own.add_argument("--overwrite", action="store_true", help="Replace existing outputs.")
        for options in command.groups().values():
            _add_options(own, options)
    return parser


def _literal(text: str) -> str:
    """Help text in which argparse leaves a per cent sign alone."""
    return text.replace("%", "%%")


def _add_input(parser: argparse.ArgumentParser, name: str, source: Input) -> None:
    shown: dict[str, Any] = {"help": _literal(source.help), "metavar": source.metavar or None}
    if source.kind == "switch":
        parser.add_argument(source.flag, dest=name, action="store_true", help=shown["help"])
    elif source.kind == "rasters":
        parser.add_argument(name, nargs="+", **shown)
    elif source.flag:
        parser.add_argument(source.flag, dest=name, required=source.required, **shown)
    else:
        parser.add_argument(name, nargs=None if source.required else "?", **shown)


def _add_output(parser: argparse.ArgumentParser, name: str, target: Output) -> None:
    shown: dict[str, Any] = {"type": Path, "help": _literal(target.help)}
    if target.flag:
        flags = ["-o", target.flag] if target.flag == "--output" else [target.flag]
        parser.add_argument(*flags, dest=name, required=target.required, **shown)
    else:
        parser.add_argument(name, metavar=name.upper(), **shown)


def _add_options(parser: argparse.ArgumentParser, options: type[Options]) -> None:
    for name, spec, default in options.specs():
        if spec.kind == "switch":
            parser.add_argument(flag(name), action="store_true", help=_literal(spec.help))
            continue
        usual = f" Default: {default}." if default is not None else ""
        parser.add_argument(
            flag(name),
            type=partial(_number, spec) if spec.kind in ("number", "integer") else str,
            default=default,
            choices=spec.choices or None,
            metavar=None if spec.choices else spec.kind.upper(),
            help=_literal(f"{spec.label}. {spec.help}{usual}"),
        )


def _number(spec: Spec, text: str) -> float:
    try:
        return float(text) if spec.kind == "number" else int(text)
    except ValueError:
        wanted = "a plain number, such as 0.5" if spec.kind == "number" else "a whole number"
        raise argparse.ArgumentTypeError(f"{text} is not {wanted}. {spec.help}") from None


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command, and gives its exit status."""
    # A Windows pipe may have an encoding without ² or the user's own file names.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = vars(build_parser().parse_args(argv))
    command: type[Command] = arguments.pop("command")
    overwrite = arguments.pop("overwrite", False)
    with stopped_by_signals():
        handler = Supervisor() if arguments.pop("supervised") else logging.StreamHandler()
        return _run(command, arguments, overwrite, handler)


def _run(
    command: type[Command], arguments: dict[str, Any], overwrite: bool, handler: logging.Handler
) -> int:
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            from .jobs.running import run_job

            warnings.showwarning = lambda message, *_, **__: log.warning("%s", message)
            run_job(command.of(**arguments), overwrite)
    except (PanicleError, OSError) as error:
        log.error("%s", error)
        return BAD_INPUT
    except KeyboardInterrupt:
        log.error("Cancelled.")
        return CANCELLED
    finally:
        log.removeHandler(handler)
    return 0
