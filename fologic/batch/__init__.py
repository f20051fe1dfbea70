"""Evaluating many strings at once, with NumPy and without torch."""

from functools import lru_cache

import numpy as np

from fologic.batch.plan import Plan
from fologic.batch.rows import Rows
from fologic.batch.vocabulary import Array, Strings, Vocabulary
from fologic.dag import named_symbols
from fologic.syntax import Formula, expect

__all__ = ["evaluate_lines", "evaluate_many"]


def evaluate_many(sentence: Formula, strings: Strings) -> Array:
    """Whether the sentence holds of each string: a str of characters, or a list of tokens."""
    expect(Formula, sentence)
    return _plan(sentence).run_strings(strings)[:, 0]


def evaluate_lines(sentence: Formula, text: str) -> Array:
    """Whether the sentence holds of each line of characters. The last needs no newline."""
    expect(Formula, sentence)
    plan = _plan(sentence)
    flat = plan.vocabulary.of_text(text if text[-1:] in "\n" else text + "\n")
    ends = np.flatnonzero(flat == plan.vocabulary.index("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    return plan.run(Rows.within(flat, ends - lengths, lengths))[:, 0]


@lru_cache(maxsize=16)
def _plan(sentence: Formula) -> Plan:
    return Plan([sentence], Vocabulary(dict.fromkeys([*named_symbols(sentence), "\n"]), open=True))
