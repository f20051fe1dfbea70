"""Evaluating many strings at once, with NumPy and without torch."""

from collections.abc import Sequence

import numpy as np

from fologic.batch.vocabulary import Array, Strings, as_rows
from fologic.syntax import Formula

__all__ = ["evaluate_lines", "evaluate_many"]


def evaluate_many(sentence: Formula, strings: Strings) -> Array:
    """Whether the sentence holds of each string: a str of characters, or a list of tokens."""
    rows: Sequence[Sequence[str]] = as_rows(strings)
    return np.fromiter(map(sentence.decide, rows), bool, len(rows))


def evaluate_lines(sentence: Formula, text: str) -> Array:
    """Whether the sentence holds of each line of characters. The last needs no newline."""
    return evaluate_many(sentence, text.removesuffix("\n").split("\n") if text else [])
