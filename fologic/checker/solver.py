"""Z3 under a time limit. "Unknown" is always an error, so that it cannot be read as "no"."""

import math
import threading
import time
from collections.abc import Iterable
from itertools import islice
from typing import Any

from fologic.errors import FologicError, LimitError, UndecidedError

TIMEOUT = 60.0  # seconds
_MEGABYTES = 4096
_LINES_A_BATCH = 5000
_MOST_DIGITS = 4000  # Python reads and prints few more
_UNLIMITED = 2**32 - 1

_thread = threading.local()  # a context is not thread-safe, and costs more than an easy question


class Deadline:
    """A time limit that all the steps of a question share. None is no limit."""

    def __init__(self, seconds: float | None = TIMEOUT) -> None:
        if seconds is not None and not seconds > 0:
            raise FologicError(f"the time limit is a positive number of seconds, not {seconds}")
        self.seconds = math.inf if seconds is None else seconds
        self._end = time.monotonic() + self.seconds

    def within(self, seconds: float) -> "Deadline":
        return Deadline(min(seconds, self.check()))

    def check(self) -> float:
        """The seconds that are left. Raises UndecidedError if there are none."""
        left = self._end - time.monotonic()
        if left <= 0:
            raise UndecidedError(f"undecided after the time limit of {self.seconds:g} s")
        return left


class Solver:
    """An SMT-LIB script of declarations and assertions, and questions about it."""

    def __init__(
        self, script: str | Iterable[str], deadline: Deadline, *, repeatable: bool = False
    ) -> None:
        """If `repeatable`, the models do not depend on what this thread has asked before."""
        import z3

        self.deadline = deadline
        if not hasattr(_thread, "context"):
            _thread.context = z3.Context()
        self._solver = z3.SimpleSolver(ctx=z3.Context() if repeatable else _thread.context)
        self._solver.set(max_memory=_MEGABYTES, ctrl_c=False)
        self._model: Any = None
        self.add(script)

    def add(self, script: str | Iterable[str]) -> None:
        """Add a script, or its lines."""
        lines = iter([script] if isinstance(script, str) else script)
        while batch := list(islice(lines, _LINES_A_BATCH)):
            self.deadline.check()
            self._solver.from_string("\n".join(batch))

    def satisfiable(self, condition: str = "true") -> bool:
        """Whether the assertions and the condition, a Boolean term that is not kept, can hold."""
        answer = self.attempt(condition, 0)
        if answer is None:
            raise UndecidedError("undecided: Z3 gave up")
        return answer

    def attempt(self, condition: str, effort: int) -> bool | None:
        """`satisfiable`, or None after `effort` of Z3's steps. These repeat, unlike seconds."""
        solver = self._solver
        solver.push()
        try:
            self.add(f"(assert {condition})")
            milliseconds = min(self.deadline.check() * 1000 + 2, _UNLIMITED)
            solver.set(timeout=int(milliseconds), rlimit=min(effort, _UNLIMITED))
            answer = self._check()
            if answer == "sat":
                self._model = solver.model()
            elif answer != "unsat":
                if "memory" in answer:
                    raise UndecidedError(f"undecided within {_MEGABYTES:,} MB of memory")
                self.deadline.check()
                return None
            return answer == "sat"
        finally:
            solver.pop()

    def _check(self) -> str:
        """One of sat and unsat, or the reason for neither.

        Z3 would swallow Ctrl-C, so it runs in another thread while this one takes the signal.
        """
        import z3

        solver, answer, done = self._solver, "", threading.Event()

        def check() -> None:
            nonlocal answer
            try:
                answer = str(solver.check())
                answer = solver.reason_unknown() if answer == "unknown" else answer
            except z3.Z3Exception as error:
                answer = str(error)
            finally:
                done.set()

        worker = threading.Thread(target=check, daemon=True)
        try:
            worker.start()
            while not done.wait(0.05):  # an endless wait can sleep through a signal
                pass
        except BaseException:
            while not done.wait(0.01) and worker.ident:
                solver.interrupt()
            raise
        return answer

    def values(self, names: Iterable[str]) -> list[int]:
        """Declared integer constants, in the model of the last question that had one."""
        import z3

        model = self._model
        numbers = [model.eval(z3.Int(name, model.ctx), True).as_string() for name in names]
        if any(len(digits) > _MOST_DIGITS for digits in numbers):
            raise LimitError(f"a number in the answer has more than {_MOST_DIGITS:,} digits")
        return list(map(int, numbers))
