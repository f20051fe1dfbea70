"""Z3 under a time limit. "Unknown" is always an error, so that it cannot be read as "no"."""

import math
import threading
import time
from collections.abc import Iterable
from typing import Any

from fologic.errors import FologicError, UndecidedError

TIMEOUT = 60.0  # seconds
_MEGABYTES = 4096
_FOREVER = 2**32 - 1  # milliseconds, to Z3

_thread = threading.local()  # a context is not thread-safe, and costs more than an easy question


class Deadline:
    """A time limit that all the steps of a question share. None is no limit."""

    def __init__(self, seconds: float | None = TIMEOUT) -> None:
        if seconds is not None and not seconds > 0:
            raise FologicError(f"the time limit is a positive number of seconds, not {seconds}")
        self.seconds = math.inf if seconds is None else seconds
        self._end = time.monotonic() + self.seconds

    def check(self) -> float:
        """The seconds that are left. Raises UndecidedError if there are none."""
        left = self._end - time.monotonic()
        if left <= 0:
            raise UndecidedError(f"undecided after the time limit of {self.seconds:g} s")
        return left


class Solver:
    """An SMT-LIB script of declarations and assertions, and questions about it."""

    def __init__(self, script: str, deadline: Deadline) -> None:
        import z3

        self._deadline = deadline
        if not hasattr(_thread, "context"):
            _thread.context = z3.Context()
        self._solver = z3.SimpleSolver(ctx=_thread.context)
        self._solver.set(max_memory=_MEGABYTES)
        self._model: Any = None
        self.add(script)

    def add(self, script: str) -> None:
        self._solver.from_string(script)

    def satisfiable(self, condition: str = "true") -> bool:
        """Whether the assertions and the condition, a Boolean term that is not kept, can hold."""
        solver = self._solver
        solver.push()
        try:
            self.add(f"(assert {condition})")
            solver.set(timeout=int(min(self._deadline.check() * 1000 + 2, _FOREVER)))
            answer = str(solver.check())
            if answer == "unknown":
                self._give_up(solver.reason_unknown())
            if answer == "sat":
                self._model = solver.model()
            return answer == "sat"
        finally:
            solver.pop()

    def _give_up(self, reason: str) -> None:
        self._deadline.check()
        if "interrupted" in reason or "canceled" in reason:  # Z3 swallows Ctrl-C
            raise KeyboardInterrupt
        raise UndecidedError(f"undecided: Z3 gave up ({reason})")

    def values(self, names: Iterable[str]) -> list[int]:
        """Declared integer constants, in the model of the last question that had one."""
        import z3

        model = self._model
        return [model.eval(z3.Int(name, model.ctx), True).as_long() for name in names]
