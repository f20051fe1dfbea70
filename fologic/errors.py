"""The errors that input can cause, each with the exit status that the commands give it."""

from importlib.util import find_spec
from numbers import Integral


class FologicError(Exception):
    """Bad input. The message names the cause and the place."""

    exit_status = 2


class LimitError(FologicError):
    """The input is past a stated limit."""

    exit_status = 3


class UndecidedError(LimitError):
    """The time for a question ran out, so its answer is neither yes nor no."""


def check_integer(name: str, value: object, least: int = 0) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise FologicError(f"expected an integer from {least} for {name}, not {value!r:.60}")


def require(module: str, *, extra: str) -> None:
    """Stop with the install command unless an optional dependency can be imported."""
    if find_spec(module) is None:
        raise FologicError(
            f'this needs {module}: in your clone of fologic, run pip install ".[{extra}]"'
        )
