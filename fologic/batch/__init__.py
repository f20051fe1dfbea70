"""Evaluating many strings at once, without torch."""

from fologic.batch.lines import Lines
from fologic.batch.patterns import engine_for
from fologic.batch.rows import Array, Rows
from fologic.batch.strings import Strings, to_indices
from fologic.errors import FologicError
from fologic.logic.parser import as_formula
from fologic.logic.syntax import FormulaLike

__all__ = ["evaluate_lines", "evaluate_many", "evaluate_many_prefixes"]


def evaluate_many(sentence: FormulaLike, strings: Strings) -> Array:
    """Whether the sentence holds of each string: a str of characters, or a list of tokens."""
    return engine_for(as_formula(sentence)).run_strings(strings)[:, 0]


def evaluate_many_prefixes(sentence: FormulaLike, strings: Strings) -> Array:
    """bool [strings, longest + 1]: the verdict on each prefix, and False past a string's end."""
    engine = engine_for(as_formula(sentence))
    return engine.prefixes(Rows.end_to_end(*to_indices(engine.alphabet, strings)))[:, :, 0]


def evaluate_lines(sentence: FormulaLike, text: str, *, words: bool = False) -> Array:
    """The verdict on each line of characters, or of `words`. The last needs no newline."""
    lines = Lines([as_formula(sentence)], words=words)
    if not isinstance(text, str):
        raise FologicError(f"expected one str of lines, but found a {type(text).__name__}")
    return lines.verdicts(text if text[-1:] in "\n" else text + "\n")[:, 0]
