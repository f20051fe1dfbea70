"""Evaluating many strings at once, with NumPy and without torch."""

from functools import lru_cache

import numpy as np

from fologic.batch.costed import Plan
from fologic.batch.rows import Array, Rows
from fologic.batch.strings import Strings, text_indices
from fologic.errors import FologicError
from fologic.logic.alphabet import Alphabet, named_symbols
from fologic.logic.parser import as_formula
from fologic.logic.syntax import Formula, FormulaLike

__all__ = ["evaluate_lines", "evaluate_many"]


def evaluate_many(sentence: FormulaLike, strings: Strings) -> Array:
    """Whether the sentence holds of each string: a str of characters, or a list of tokens."""
    return _plan(as_formula(sentence)).run_strings(strings)[:, 0]


def evaluate_lines(sentence: FormulaLike, text: str) -> Array:
    """Whether the sentence holds of each line of characters. The last needs no newline."""
    sentence = as_formula(sentence)
    if not isinstance(text, str):
        raise FologicError(f"expected one str of lines, but found a {type(text).__name__}")
    if text and not text.endswith("\n"):
        text += "\n"
    if text.isascii():
        plan, flat = _ascii_plan(sentence), np.frombuffer(text.encode(), np.uint8)
    else:
        plan = _plan(sentence)
        flat = text_indices(plan.alphabet, text)
    ends = np.flatnonzero(flat == plan.alphabet.index("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    return plan.run(Rows.within(flat, ends - lengths, lengths))[:, 0]


@lru_cache(maxsize=16)
def _plan(sentence: Formula) -> Plan:
    return Plan([sentence], Alphabet([*named_symbols(sentence), "\n"], open=True))


@lru_cache(maxsize=16)
def _ascii_plan(sentence: Formula) -> Plan:
    """Its indices are the characters' codes, so text needs no translating."""
    return Plan([sentence], Alphabet(map(chr, range(128))))
