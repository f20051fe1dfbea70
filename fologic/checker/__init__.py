"""Deciding sentences over all string lengths, with Z3."""

from collections.abc import Iterable

from fologic.checker.found import Witness
from fologic.checker.search import ever_shorter
from fologic.checker.solver import TIMEOUT, Deadline
from fologic.syntax import Formula, Iff, Not

__all__ = ["Witness", "equivalent", "witness"]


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
    found = list(ever_shorter(sentence, alphabet, Deadline(timeout), min_length, max_length))
    return found[-1] if found else None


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
    differ = Not(Iff(left, right))
    return not any(ever_shorter(differ, alphabet, Deadline(timeout), min_length, max_length))
