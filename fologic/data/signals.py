"""Holding off the signals that stop a process, while several files take their places."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

# A thread that would end the process outright takes this first.
holding = threading.RLock()


@contextmanager
def signals_held() -> Iterator[None]:
    """A signal that comes inside this block takes effect after it.

    A mask would not do: the signal would go to another thread, and its handler would still run.
    """
    waiting: list[int] = []
    try:
        with holding, ExitStack() as handlers:
            if threading.current_thread() is threading.main_thread():  # only it can set them
                for number in STOPS:
                    if (usual := signal.getsignal(number)) is not None:
                        handlers.callback(signal.signal, number, usual)
                        signal.signal(number, lambda came, frame: waiting.append(came))
            yield
    finally:
        for came in waiting:
            signal.raise_signal(came)
