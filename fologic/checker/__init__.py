"""Deciding sentences over all string lengths, by their counts or as counter machines."""

from fologic.checker.search import Search
from fologic.checker.witnesses import Witness
from fologic.deadline import TIMEOUT, Deadline
from fologic.logic.alphabet import AlphabetLike
from fologic.logic.classifier import SentencesLike, disagreement, mislabelled
from fologic.logic.parser import as_formula
from fologic.logic.syntax import FormulaLike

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

    With no alphabet, strings may hold any symbol, or if there is a pattern, those that the
    question names. Raises UndecidedError after `timeout` seconds.
    """
    search = Search(as_formula(sentence), alphabet, min_length=min_length, max_length=max_length)
    return search.run(Deadline(timeout))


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
    differ = disagreement(left, right)
    return witness(differ, alphabet, min_length=min_length, max_length=max_length, timeout=timeout)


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
    differ = disagreement(left, right)
    search = Search(differ, alphabet, min_length=min_length, max_length=max_length, shortest=False)
    return search.run(Deadline(timeout)) is None
