"""The `fologic` command. A subcommand's module is imported only when it is needed."""

import sys
from functools import cache
from importlib import import_module
from typing import Any

import click

from fologic import __version__, progress
from fologic.cli.exits import exit_statuses
from fologic.cli.guard import guard_files
from fologic.cli.process import open_standard_streams, watch_signals
from fologic.data.guard import protecting

# Each command is the function `<name>_command` of its module.
_MODULES = {
    "theorem": "theorem",
    "prove": "prove",
    "eval": "evaluate",
    "normalize": "normalize",
    "typeset": "typeset",
    "sat": "decide",
    "valid": "decide",
    "equiv": "decide",
    "implies": "decide",
    "partition": "decide",
    "expressible": "expressible",
    "sample": "sample",
    "audit": "audit",
    "compile": "transformer",
    "run": "transformer",
    "train": "fixed_point",
    "extract": "fixed_point",
    "nli": "nli",
    "nlsat": "nlsat",
}


@cache
def _load(name: str) -> click.Command:
    command = getattr(import_module(f"fologic.cli.{_MODULES[name]}"), f"{name}_command")
    guard_files(command)
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _MODULES else None

    def main(self, *args: Any, **kwargs: Any) -> Any:
        if sys.stdout is sys.__stdout__:  # the process is ours, and not that of a caller
            open_standard_streams()
            watch_signals()
        return super().main(*args, **kwargs)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with exit_statuses():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        showing = progress.shown.set(True)
        ctx.call_on_close(lambda: progress.shown.reset(showing))
        with exit_statuses(), protecting():
            super().invoke(ctx)


@click.group(
    cls=_Commands,
    commands=[*map(click.Command, _MODULES)],  # by name alone, for click's "Did you mean"
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
def main() -> None:
    """Evaluate, decide and compile FOC[+;MOD], the counting logic of transformer encoders.

    Exit status: 0 yes or done, 1 the property does not hold, 2 bad input, 3 undecided or past a
    limit.

    \b
    Example:
      fologic eval '#a > #b' aab abb
    """
