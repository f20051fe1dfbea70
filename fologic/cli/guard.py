"""What every command gets for its files: `--encoding`, and a check of its outputs."""

from pathlib import Path
from typing import Any

import click

from fologic.cli.options import OUTPUT, OUTPUT_FILE, PATH, FormulaCommand
from fologic.data.files import text_encoding
from fologic.data.guard import check_file, declare_input, declare_output

# Options that name a pretrained model, which may be a folder.
_MODEL_OPTIONS = ("model", "after", "beside", "spacy")


def guard_files(command: click.Command) -> None:
    """Give a command `--encoding` if it reads files, and check its outputs before it starts."""
    if isinstance(command, click.Group):
        for member in command.commands.values():
            guard_files(member)
        return
    if isinstance(command, FormulaCommand) or any(param.type is PATH for param in command.params):
        _encoding_option(command)
    run: Any = command.callback

    def checked(**values: Any) -> None:
        _declare_files(command.params, values)
        run(**values)

    command.callback = checked


def _declare_files(params: list[click.Parameter], values: dict[str, Any]) -> None:
    given = [(param, value) for param in params if (value := values.get(param.name or ""))]
    for param, value in given:
        if param.type is PATH or param.name in _MODEL_OPTIONS:
            for path in value if isinstance(value, tuple) else [value]:
                declare_input(path)
    for param, value in given:
        if param.type is OUTPUT_FILE:
            check_file(value)
        if param.type in (OUTPUT, OUTPUT_FILE):
            for path in _parts(value, values.get("split")):
                declare_output(path)


def _parts(output: Path, shares: tuple[float, ...] | None) -> list[Path]:
    if not shares:
        return [output]
    from fologic.data.splits import part_paths

    return part_paths(output, shares)


def _use_encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> None:
    if name is not None:
        ctx.find_root().with_resource(text_encoding(name))


_encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=_use_encoding,
    expose_value=False,
    help="Of the text files that are read, such as cp1252 or utf-16.  [default: UTF-8]",
)
