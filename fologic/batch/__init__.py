"""Evaluating many strings at once, with NumPy and without torch."""

from functools import lru_cache

import numpy as np

from fologic.batch.plan import Plan
from fologic.batch.rows import Rows
from fologic.batch.vocabulary import Array, Strings, Vocabulary
from fologic.logic.alphabet import named_symbols
from fologic.logic.syntax import Formula, expect

__all__ = ["evaluate_lines", "evaluate_many"]

# Until it has seen one large block freed, glibc hands every tile's scratch memory back to the
# system, and faulting it in again costs as much as the counting. This block is never touched.
np.empty(1 << 24, np.uint8)


def evaluate_many(sentence: Formula, strings: Strings) -> Array:
    """Whether the sentence holds of each string: a str of characters, or a list of tokens."""
    expect(Formula, sentence)
    return _plan(sentence).run_strings(strings)[:, 0]


def evaluate_lines(sentence: Formula, text: str) -> Array:
    """Whether the sentence holds of each line of characters. The last needs no newline."""
    expect(Formula, sentence)
    if text and not text.endswith("\n"):
        text += "\n"
    if text.isascii():
        plan, flat = _ascii_plan(sentence), np.frombuffer(text.encode(), np.uint8)
    else:
        plan = _plan(sentence)
        flat = plan.vocabulary.of_text(text)
    ends = np.flatnonzero(flat == plan.vocabulary.index("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    return plan.run(Rows.within(flat, ends - lengths, lengths))[:, 0]


@lru_cache(maxsize=16)
def _plan(sentence: Formula) -> Plan:
    return Plan([sentence], Vocabulary(dict.fromkeys([*named_symbols(sentence), "\n"]), open=True))


@lru_cache(maxsize=16)
def _ascii_plan(sentence: Formula) -> Plan:
    """Its indices are the characters' codes, so text needs no translating."""
    return Plan([sentence], Vocabulary(map(chr, range(128))))
