"""Z3 in a child process, which is killed when a time limit passes or a signal arrives.

Z3 can go for minutes without looking at its own limits, so nothing in this process could stop it.
Each thread starts one child on first use, and keeps it until the thread ends.
"""

import os
import pickle
import select
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from itertools import count
from typing import IO, Any, cast

from fologic.deadline import Deadline, check_deadline
from fologic.errors import UndecidedError

_SERVER = os.path.join(os.path.dirname(__file__), "z3_server.py")
_POLL_SECONDS = 0.1  # a signal that another thread receives does not end this one's wait

_thread = threading.local()
_keys = count()


class Remote:
    """An object in the child, of one of the kinds in `z3_server.py`."""

    def __init__(self, kind: str, *settings: object) -> None:
        self._making = kind, *settings
        self._child: _Child | None = None

    def connect(self) -> bool:
        """Have a child ready. True if the object is new there, and so knows of no earlier call."""
        child = getattr(_thread, "child", None)
        if child is None or not child.is_usable():
            child = _Child()
            _thread.child, _thread.life = child, _Life(child)
        if child is self._child:
            return False
        self._child, self._key = child, next(_keys)
        weakref.finalize(self, child.dropped.append, self._key)
        return True

    def call(self, method: str, *arguments: object, deadline: Deadline) -> Any:
        """Run a method, after `connect`. Raises UndecidedError if Z3 gives no result in time."""
        assert self._child is not None
        deadline.check()
        return self._child.ask((self._key, self._making, method, arguments), deadline)


class _Child:
    def __init__(self) -> None:
        self.dropped: list[int] = []  # the keys of objects that are no longer wanted
        self._owner = os.getpid()
        # The child looks for z3 where this process would, and runs no start-up file.
        path = os.pathsep.join(entry for entry in map(str, sys.path) if os.path.isabs(entry))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-S", _SERVER, str(self._owner)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": path},
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._arrivals = select.poll()
        self._arrivals.register(self._replies, select.POLLIN)
        # If a short limit ended the start, every later question would start over and fail too.
        self.ask(None, None)

    def is_usable(self) -> bool:
        """A fork inherits the child of its parent, and must leave it alone."""
        return self._owner == os.getpid() and self._process.poll() is None

    def ask(self, request: tuple[object, ...] | None, deadline: Deadline | None) -> Any:
        try:
            if request:
                dropped = [self.dropped.pop() for _ in range(len(self.dropped))]
                pickle.dump((dropped, *request), self._requests)
                self._requests.flush()
            while not self._arrivals.poll(1000 * _patience(deadline)):
                pass
            result, failure = pickle.load(self._replies)
            if failure:
                raise UndecidedError(f"undecided: Z3 gave up ({failure})")
            return result
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            self.stop()
            status = self._process.returncode
            cause = f"signal {-status}" if status < 0 else f"exit status {status}"
            raise UndecidedError(f"undecided: Z3's process ended, with {cause}") from None
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        if self._owner == os.getpid():
            self._process.kill()
            self._process.wait()
            self._replies.close()
            with suppress(BrokenPipeError):
                self._requests.close()


class _Life:
    """Only a thread holds this, so its child is stopped when the thread or the program ends."""

    def __init__(self, child: _Child) -> None:
        weakref.finalize(self, child.stop)


def _patience(deadline: Deadline | None) -> float:
    """The seconds to wait before looking at the time again."""
    if deadline is None:
        return _POLL_SECONDS
    check_deadline()
    return min(_POLL_SECONDS, deadline.check())
