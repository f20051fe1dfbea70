"""A function in a user's file, named as `file.py:name`. To name it is to ask that it be run."""

import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from operator import attrgetter
from pathlib import Path
from typing import Any

from fologic.data.guard import declare_input
from fologic.errors import FologicError
from fologic.sampling.audit.queries import Model

_NAME = re.compile(r"(.+\.py):([\w.]+)", re.IGNORECASE | re.DOTALL)
_MODULE = "audited_script"  # and not __main__, so that the file's own program does not start


def is_script(model: object) -> bool:
    return isinstance(model, str | os.PathLike) and bool(_NAME.fullmatch(os.fspath(model)))


def script_model(given: str) -> Model:
    path, _, name = given.rpartition(":")
    if not os.path.isfile(path):
        raise FologicError(f"there is no file {path}")
    declare_input(path)
    loader = SourceFileLoader(_MODULE, path)
    spec: Any = spec_from_loader(_MODULE, loader)
    module = sys.modules[_MODULE] = module_from_spec(spec)
    with _theirs(path):
        exec(compile(loader.get_data(path), path, "exec", dont_inherit=True), vars(module))
    try:
        function = attrgetter(name)(module)
    except AttributeError:
        raise FologicError(f"{path} does not define {name}") from None
    if not callable(function):
        raise FologicError(f"{name} in {path} is not a function, but {function!r:.60}")

    def model(strings: list[str]) -> Any:
        with _theirs(path):
            verdicts = function(strings)
            return list(verdicts) if isinstance(verdicts, Iterator) else verdicts

    return model


@contextmanager
def _theirs(path: str) -> Iterator[None]:
    """Their code can import its neighbours. Its prints are no result, and its errors no verdict."""
    sys.path.insert(0, folder := str(Path(path).resolve().parent))
    try:
        with redirect_stdout(sys.stderr):
            yield
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}," for frame in frames if frame.filename == path]
        cause = f"{type(error).__name__}: {error}"
        raise FologicError(f"{path}{''.join(lines[-1:])} raised {cause:.500}") from error
    finally:
        sys.path.remove(folder)
