"""The process around a command: its standard streams and its signals."""

import os
import signal
import sys
import time
from contextlib import suppress
from functools import cache
from threading import Thread
from typing import NoReturn

from fologic.data.files import clear_scratch
from fologic.data.signals import STOPS, holding

_SECONDS_TO_UNWIND = 0.5
_SHOW_CURSOR = b"\x1b[?25h"

received: list[int] = []  # the signals that have asked this process to stop


@cache
def open_standard_streams() -> None:
    """Make standard output UTF-8, as files are, and make every failure to write it an error."""
    # A closed stream's number would go to the next file that is opened. In its place, reading
    # or printing a result fails, and remarks are dropped.
    streams = (sys.stdin, os.O_WRONLY), (sys.stdout, os.O_RDONLY), (sys.stderr, os.O_WRONLY)
    for number, (stream, mode) in enumerate(streams):
        if stream is None:
            os.dup2(os.open(os.devnull, mode), number)
    # Under PYTHONUNBUFFERED, Python's own stream ignores a write that was cut short.
    sys.stdout = open(1, "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    sys.stderr = sys.stderr or open(2, "w", encoding="utf-8", closefd=False)  # noqa: SIM115


def flush_or_discard() -> None:
    """After a failure, keep Python from failing again when it flushes at exit."""
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@cache
def watch_signals() -> None:
    """A signal unwinds the command, or ends it outright if it is inside a long native call."""
    listening, ringing = os.pipe()
    os.set_blocking(ringing, False)
    signal.set_wakeup_fd(ringing, warn_on_full_buffer=False)
    os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))
    for number in STOPS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _unwind)
    Thread(target=_end_if_stuck, args=[listening], daemon=True).start()


def _unwind(number: int, frame: object) -> None:
    received.append(number)
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


def _end_if_stuck(listening: int) -> None:
    while (number := os.read(listening, 1)[0]) not in STOPS:
        pass
    time.sleep(_SECONDS_TO_UNWIND)
    end_now(number)


def end_now(number: int) -> NoReturn:
    """Exit as stopped by a signal, without the seconds that freeing a large heap can take."""
    holding.acquire()
    clear_scratch()
    with suppress(OSError):
        if os.isatty(2):
            os.write(2, _SHOW_CURSOR)  # which a progress bar hides
        if number == signal.SIGINT:
            os.write(2, b"error: interrupted\n")
    os._exit(128 + number)
