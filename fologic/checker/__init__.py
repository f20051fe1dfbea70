"""Deciding sentences over all string lengths, with Z3."""

from typing import Any

from fologic.checker.found import Witness
from fologic.checker.search import Search
from fologic.deadline import TIMEOUT, Deadline
from fologic.logic.alphabet import AlphabetLike
from fologic.logic.classifier import SentencesLike, disagreement, mislabelled
from fologic.logic.parser import as_formula
from fologic.logic.syntax import Formula, FormulaLike

__all__ = ["Witness", "counterexample", "equivalent", "mislabelled", "witness"]


def witness(
    sentence: FormulaLike,
    alphabet: AlphabetLike = None,
    *,
    min_length: int = 0,
    max_length: int | None = None,
    timeout: float | None = TIMEOUT,
) -> Witness | None:
    """A shortest accepted string, or None if there is none.

    With no alphabet, strings may hold any symbol. Raises UndecidedError after `timeout` seconds.
    """
    sought = as_formula(sentence)
    return _search(sought, alphabet, timeout, min_length=min_length, max_length=max_length)


def counterexample(
    left: SentencesLike,
    right: SentencesLike,
    alphabet: AlphabetLike = None,
    *,
    min_length: int = 0,
    max_length: int | None = None,
    timeout: float | None = TIMEOUT,
) -> Witness | None:
    """A shortest string on which two sentences, or two classifiers, differ. See `witness`."""
    sought = disagreement(left, right)
    return _search(sought, alphabet, timeout, min_length=min_length, max_length=max_length)


def equivalent(
    left: SentencesLike,
    right: SentencesLike,
    alphabet: AlphabetLike = None,
    *,
    min_length: int = 0,
    max_length: int | None = None,
    timeout: float | None = TIMEOUT,
) -> bool:
    """Whether there is no `counterexample`. It spends no time on finding a shortest."""
    lengths = {"min_length": min_length, "max_length": max_length}
    return not _search(disagreement(left, right), alphabet, timeout, shortest=False, **lengths)


def _search(
    sought: Formula, alphabet: AlphabetLike, timeout: float | None, **options: Any
) -> Witness | None:
    with Deadline(timeout).enforced() as deadline:
        return Search(sought, alphabet, **options).run(deadline)
