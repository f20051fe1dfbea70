"""Limits on work: the time for a question, which Z3 honours too, and budgets of steps."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from fologic.errors import FologicError, LimitError, UndecidedError

TIMEOUT = 60.0  # seconds


class Deadline:
    """A time limit that all the steps of a question share. None is no limit."""

    def __init__(self, seconds: float | None = TIMEOUT) -> None:
        if seconds is not None and (
            isinstance(seconds, bool) or not (isinstance(seconds, int | float) and seconds > 0)
        ):
            raise FologicError(f"the time limit is a positive number of seconds, not {seconds!r}")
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

    @contextmanager
    def enforced(self) -> Iterator["Deadline"]:
        """Inside this block, `check_deadline` checks this deadline, and any that surround it."""
        token = _enforced.set((*_enforced.get(), self))
        try:
            yield self
        finally:
            _enforced.reset(token)


_enforced: ContextVar[tuple[Deadline, ...]] = ContextVar("enforced", default=())


def check_deadline() -> None:
    """Raise UndecidedError if an enforced deadline has passed. Long loops call it at each step."""
    for deadline in _enforced.get():
        deadline.check()


class Budget:
    """Turns an explosion into a quick refusal, which names the work and ends with any advice."""

    def __init__(self, steps: int, work: str = "this", advice: str = "") -> None:
        self._left = steps
        self._refusal = f"{work} takes more than {steps:,} steps{advice}"

    def spend(self, steps: int) -> None:
        check_deadline()
        self._left -= steps
        if self._left < 0:
            raise LimitError(self._refusal)

    def foresee(self, steps: int) -> None:
        """Refuse now if the work that is still to come, at least so many steps, cannot fit."""
        if steps > self._left:
            raise LimitError(self._refusal)
