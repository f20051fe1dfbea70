"""Z3 under a time limit. "Unknown" is always an error, so that it cannot be read as "no"."""

import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

from fologic.deadline import TIMEOUT, Deadline
from fologic.errors import LimitError, UndecidedError

__all__ = ["TIMEOUT", "Deadline", "Solver"]

_MEGABYTES = 4096
_LINES_A_BATCH = 5000
_MOST_DIGITS = 4000  # Python reads and prints few more
_BRIEF, _UNLIMITED = 50_000, 2**32  # of Z3's steps; a brief check is not worth a thread
_POLL_SECONDS = 0.02

_thread = threading.local()  # a context is not thread-safe, and costs more than an easy question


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
        self._solver.set(max_memory=_MEGABYTES, ctrl_c=False)  # or Z3 would swallow it
        self._effort = _UNLIMITED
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
        for effort in (_BRIEF, _UNLIMITED):
            if (answer := self.attempt(condition, effort)) is not None:
                return answer
        raise UndecidedError(f"undecided: Z3 gave up ({self._solver.reason_unknown()})")

    def attempt(self, condition: str, effort: int) -> bool | None:
        """`satisfiable`, or None after `effort` of Z3's steps. These repeat, unlike seconds."""
        solver = self._solver
        solver.push()
        try:
            self.add(f"(assert {condition})")
            if effort != self._effort:
                self._effort = effort
                solver.set(rlimit=max(effort, 1) if effort < _UNLIMITED else 0)
            answer = self._check() if effort <= _BRIEF else self._check_interruptibly()
            if answer:
                self._model = solver.model()
            return answer
        finally:
            solver.pop()

    def _check(self) -> bool | None:
        import z3

        try:
            answer = self._solver.check()
        except z3.Z3Exception as error:
            raise UndecidedError(f"undecided: Z3 gave up ({error})") from None
        return None if answer == z3.unknown else answer == z3.sat

    def _check_interruptibly(self) -> bool | None:
        """Z3 runs in another thread, while this one watches for the deadline and for Ctrl-C."""
        with ThreadPoolExecutor(1) as pool:
            check = pool.submit(self._check)
            try:
                while not wait([check], min(_POLL_SECONDS, self.deadline.check())).done:
                    pass
            finally:
                while not check.done():
                    self._solver.interrupt()
                    wait([check], _POLL_SECONDS)
            return check.result()

    def values(self, names: Iterable[str]) -> list[int]:
        """Declared integer constants, in the model of the last question that had one."""
        import z3

        model = self._model
        numbers = [model.eval(z3.Int(name, model.ctx), True).as_string() for name in names]
        if any(len(digits) > _MOST_DIGITS for digits in numbers):
            raise LimitError(f"a number in the answer has more than {_MOST_DIGITS:,} digits")
        return list(map(int, numbers))
