"""Z3 under a time limit. "Unknown" is always an error, so that it cannot be read as "no"."""

from collections.abc import Iterable
from itertools import islice

from fologic.checker.remote import Remote
from fologic.deadline import Deadline
from fologic.errors import LimitError, UndecidedError

_LINES_A_BATCH = 5000
_MOST_DIGITS = 4000  # Python reads and prints few more
_BRIEF, _UNLIMITED = 50_000, 2**32  # of Z3's steps


class Solver:
    """An SMT-LIB script of declarations and assertions, and questions about it."""

    def __init__(
        self, script: str | Iterable[str], deadline: Deadline, *, repeatable: bool = False
    ) -> None:
        """If `repeatable`, the models do not depend on what this thread has asked before."""
        self.deadline = deadline
        self._remote = Remote("Script", repeatable)
        self._batches: list[str] = []  # all are kept, as a child that is killed forgets them
        self._sent = 0
        self._model: dict[str, str] = {}
        self._reason = ""
        self.add(script)

    def add(self, script: str | Iterable[str]) -> None:
        """Add a script, or its lines."""
        lines = iter([script] if isinstance(script, str) else script)
        while batch := list(islice(lines, _LINES_A_BATCH)):
            self.deadline.check()
            self._batches.append("\n".join(batch))

    def satisfiable(self, condition: str = "true") -> bool:
        """Whether the assertions and the condition, a Boolean term that is not kept, can hold."""
        for effort in (_BRIEF, _UNLIMITED):
            if (answer := self.attempt(condition, effort)) is not None:
                return answer
        raise UndecidedError(f"undecided: Z3 gave up ({self._reason})")

    def attempt(self, condition: str, effort: int) -> bool | None:
        """`satisfiable`, or None after `effort` of Z3's steps. These repeat, unlike seconds."""
        if self._remote.connect():
            self._sent = 0
        steps = max(effort, 1) if effort < _UNLIMITED else 0
        answer, model, self._reason = self._remote.call(
            "check", self._batches[self._sent :], condition, steps, deadline=self.deadline
        )
        self._sent = len(self._batches)
        if answer:
            self._model = model
        return answer

    def values(self, names: Iterable[str]) -> list[int]:
        """Declared integer constants, in the model of the last question that had one."""
        numbers = [self._model.get(name, "0") for name in names]  # a model omits what is free
        if any(len(digits) > _MOST_DIGITS for digits in numbers):
            raise LimitError(f"a number in the answer has more than {_MOST_DIGITS:,} digits")
        return list(map(int, numbers))
