"""The only way to the model: in batches, within the budget, and never with a string twice."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from fologic.sampling.audit.target import TargetLanguage
from fologic.sampling.audit.verdicts import as_labels

Model = Callable[[list[str]], Any]


class Answer(NamedTuple):
    expected: int
    given: int

    @property
    def is_wrong(self) -> bool:
        return self.expected != self.given


class Queries:
    def __init__(
        self,
        model: Model,
        target: TargetLanguage,
        *,
        budget: int,
        batch_size: int,
        threshold: float | None,
        advance: Callable[[int], None],
    ) -> None:
        self._model, self._target, self._threshold = model, target, threshold
        self._budget, self._batch_size, self._advance = budget, batch_size, advance
        self.answers: dict[str, Answer] = {}  # by code, in the order of asking
        self.failure: str | None = None  # the simplest

    @property
    def left(self) -> int:
        return self._budget - len(self.answers)

    def ask(self, codes: Iterable[str]) -> None:
        """Ask about those that are new, as far as the budget goes."""
        new = [code for code in dict.fromkeys(codes) if code not in self.answers][: self.left]
        for start in range(0, len(new), self._batch_size):
            batch = new[start : start + self._batch_size]
            strings = [*map(self._target.spell, batch)]
            returned = self._model(strings.copy())  # the model may change its argument
            labels = as_labels(returned, strings, self._target.verdicts, self._threshold)
            for code, given in zip(batch, labels, strict=True):
                self.answers[code] = answer = Answer(self._target.label(code), given)
                if answer.is_wrong:
                    rival = code if self.failure is None else self.failure
                    self.failure = min(code, rival, key=complexity)
            self._advance(len(batch))


def complexity(code: str) -> tuple[int, int]:
    """Shorter is simpler, and then fewer runs of one symbol, which are easier to read."""
    return len(code), sum(map(str.__ne__, code, code[1:]))
