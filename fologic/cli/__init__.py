"""The `fologic` command. A subcommand's module is imported only when it is needed."""

import atexit
import gc
import io
import os
import signal
import sys
from importlib import import_module

import click

from fologic import progress
from fologic.cli.output import printable
from fologic.errors import FologicError

# Each command is the function `<name>_command` of its module.
_MODULES = {
    "theorem": "theorem",
    "prove": "prove",
    "eval": "evaluate",
    "normalize": "normalize",
    "sat": "decide",
    "valid": "decide",
    "equiv": "decide",
    "implies": "decide",
    "partition": "decide",
    "sample": "sample",
    "compile": "transformer",
    "run": "transformer",
    "train": "fixed_point",
    "extract": "fixed_point",
    "nli": "nli",
    "nlsat": "nlsat",
}

# The process is about to end, so a last collection of garbage would only cost time: with torch
# loaded, a good part of a second.
atexit.register(gc.freeze)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        return getattr(import_module(f"fologic.cli.{_MODULES[cmd_name]}"), f"{cmd_name}_command")

    def invoke(self, ctx: click.Context) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # as in files, so that output reads back
        showing = progress.shown.set(True)
        # A job that a scheduler ends should clear its scratch files too.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
        # Left to click, each error below would exit 1, which means "the property does not hold".
        try:
            try:
                super().invoke(ctx)
            finally:
                progress.shown.reset(showing)
                sys.stdout.flush()
        except FologicError as error:
            _fail(str(error), error.exit_status)
        except MemoryError:
            _fail("out of memory", 3)
        except KeyboardInterrupt:
            _fail("interrupted", 130)
        except BrokenPipeError:
            _discard_output()
            sys.exit(141)
        except OSError as error:
            _discard_output()
            place = f"{error.filename}: " if error.filename else ""
            _fail(f"{place}{error.strerror or error}", 2)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception:
            sys.excepthook(*sys.exc_info())
            _fail("this is a fault in fologic, and no verdict", 70)


def _discard_output() -> None:
    """Keep Python from failing again when it flushes standard output at exit."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _fail(message: str, status: int) -> None:
    click.echo(f"error: {printable(message)}", err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fologic")
def main() -> None:
    """Evaluate, decide and compile FOC[+;MOD], the counting logic of transformer encoders.

    Exit status: 0 yes or done, 1 the property does not hold, 2 bad input, 3 undecided or past a
    limit.

    \b
    Example:
      fologic eval '#a > #b' aab abb
    """
