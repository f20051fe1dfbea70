"""Deciding sentences over all string lengths, with Z3."""

from collections.abc import Iterable

from fologic.checker.found import Witness
from fologic.checker.search import Search
from fologic.checker.solver import TIMEOUT, Deadline
from fologic.logic.classifier import Classifier
from fologic.logic.syntax import Formula, Iff, Not, any_of

__all__ = ["Witness", "equivalent", "mislabelled", "witness"]


def witness(
    sentence: Formula,
    alphabet: Iterable[str] | None = None,
    *,
    min_length: int = 0,
    max_length: int | None = None,
    timeout: float | None = TIMEOUT,
) -> Witness | None:
    """A shortest accepted string, or None if there is none.

    With no alphabet, strings may hold any symbol. Raises UndecidedError after `timeout` seconds.
    """
    deadline = Deadline(timeout)
    return Search(sentence, alphabet, min_length=min_length, max_length=max_length).run(deadline)


def equivalent(
    left: Formula,
    right: Formula,
    alphabet: Iterable[str] | None = None,
    *,
    min_length: int = 0,
    max_length: int | None = None,
    timeout: float | None = TIMEOUT,
) -> bool:
    """Whether the sentences accept the same strings. The options are those of `witness`."""
    deadline, differ = Deadline(timeout), Not(Iff(left, right))
    search = Search(differ, alphabet, min_length=min_length, max_length=max_length, shortest=False)
    return search.run(deadline) is None


def mislabelled(classifier: Classifier) -> Formula:
    """A sentence that holds of the strings to which a classifier gives no label, or several."""
    a, b, c = classifier
    return any_of([~any_of(classifier), a & b, a & c, b & c])
