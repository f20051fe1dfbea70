"""From an exception to a message and an exit status.

Left to click, each would exit 1, which means "the property does not hold".
"""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import click

from fologic.cli import process
from fologic.cli.output import note
from fologic.errors import FologicError

# Native libraries raise plain errors that only their words tell apart, and looking for their
# classes would import them. The first pattern to match "Class: message" gives the status.
_NATIVE_FAILURES = [
    (
        r"OutOfMemoryError|out of memory|can't allocate memory|bad_alloc|_ALLOC_FAILED",
        "out of memory",
        3,
    ),
    (
        r"AcceleratorError|CUDA (error|driver|unknown)|NVIDIA driver|CUBLAS_STATUS|cuDNN error"
        r"|NCCL error|Triton Error",
        "the device failed",
        2,
    ),
    (r"\(os error \d+\)|PytorchStreamWriter|unexpected pos \d", "cannot write a file", 2),
]


@contextmanager
def exit_statuses() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            if process.received:  # whatever a library has made of the interruption
                process.end_now(process.received[0])
            sys.stdout.flush()
    except click.exceptions.Exit:
        raise
    except click.ClickException as error:
        with suppress(OSError):
            error.show()
        _exit(error.exit_code)
    except FologicError as error:
        _fail(str(error), error.exit_status)
    except MemoryError:
        _fail("out of memory", 3)
    except KeyboardInterrupt:
        _fail("interrupted", 130)
    except BrokenPipeError:
        _exit(141)
    except OSError as error:
        _fail(_describe(error), 2)
    except Exception as error:
        for pattern, cause, status in _NATIVE_FAILURES:
            if re.search(pattern, f"{type(error).__name__}: {error}"):
                _fail(f"{cause}: " + str(error).strip().partition("\n")[0], status)
        sys.excepthook(*sys.exc_info())
        _fail("this is a fault in fologic, and no verdict", 70)


def _describe(error: OSError) -> str:
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    try:
        sys.stdout.flush()
    except OSError:  # what could not be written is still waiting
        return f"cannot write standard output: {error.strerror}"
    return str(error.strerror or error)


def _fail(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        note(f"error: {message}")
    _exit(status)


def _exit(status: int) -> NoReturn:
    process.flush_or_discard()
    sys.exit(status)
