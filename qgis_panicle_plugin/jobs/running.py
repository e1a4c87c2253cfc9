"""What surrounds every job: its outputs are checked first, and put in place last."""

from dataclasses import replace
from pathlib import Path

from ..commands.declaration import Command, Output
from ..errors import PanicleError
from ..layers.outputs import Drafts, companion_path
from ..layers.writing import check_format
from ..progress import log
from ..unfinished import notes_kept_until_done
from .startup import import_for_good

MOST_NAMED = 5


def run_job(command: Command, overwrite: bool) -> None:
    command = _with_companions(command)
    with notes_kept_until_done(), Drafts(_input_files(command), overwrite) as drafts:
        owners: dict[Path, Output] = {}
        for name, output in command.outputs().items():
            if (path := getattr(command, name)) and output.kind != "folder":
                _check_suffix(path, output)
                if owners.setdefault(path.resolve(), output) is not output and not output.companion:
                    raise PanicleError(f"{path} is named for two outputs. Name two files.")
                drafts[path]
        import_for_good(f"{__package__}.{command.NAME.replace('-', '_')}").run(command, drafts)
    if written := drafts.targets:
        more = f" and {len(written) - MOST_NAMED} more" if len(written) > MOST_NAMED else ""
        log.info("Wrote %s%s", ", ".join(map(str, written[:MOST_NAMED])), more)


def _with_companions[SomeCommand: Command](command: SomeCommand) -> SomeCommand:
    """The command with a path for each output that goes in or beside the main one."""
    paths = {}
    for name, output in command.outputs().items():
        chosen, skipped = getattr(command, name), getattr(command, output.skipped_by, False)
        if skipped and chosen:
            switch = command.inputs()[output.skipped_by].flag
            raise PanicleError(f"Give either {output.flag} or {switch}.")
        if output.companion and not skipped and (main := vars(command)["output"]):
            paths[name] = companion_path(main, chosen, output.layer)
    return replace(command, **paths)


def _input_files(command: Command) -> list[str]:
    named = []
    for name, source in command.inputs().items():
        if source.kind == "rasters":
            named += getattr(command, name)
        elif source.kind not in ("text", "switch"):
            named.append(getattr(command, name))
    return [*filter(None, named), *command.option_files()]


def _check_suffix(path: Path, output: Output) -> None:
    if not output.suffixes:
        check_format(path, points=output.kind == "panicles")
    elif path.suffix.lower() not in output.suffixes:
        raise PanicleError(f"{path} has the wrong suffix. End its name with {output.suffixes[0]}.")
