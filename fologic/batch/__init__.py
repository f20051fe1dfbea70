"""Evaluating many strings at once, without torch."""

from functools import lru_cache

from fologic.batch.engine import Engine
from fologic.batch.patterns import PatternEngine
from fologic.batch.rows import Array, Rows
from fologic.batch.strings import Strings, codes_of, to_indices
from fologic.errors import FologicError
from fologic.logic.alphabet import Alphabet
from fologic.logic.parser import as_formula
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import Formula, FormulaLike
from fologic.regular.sentences import without_patterns

__all__ = ["evaluate_lines", "evaluate_many", "evaluate_many_prefixes"]


def evaluate_many(sentence: FormulaLike, strings: Strings) -> Array:
    """Whether the sentence holds of each string: a str of characters, or a list of tokens."""
    return _engine(as_formula(sentence)).run_strings(strings)[:, 0]


def evaluate_many_prefixes(sentence: FormulaLike, strings: Strings) -> Array:
    """bool [strings, longest + 1]: the verdict on each prefix, and False past a string's end."""
    engine = _engine(as_formula(sentence))
    return engine.prefixes(Rows.end_to_end(*to_indices(engine.alphabet, strings)))[:, :, 0]


def evaluate_lines(sentence: FormulaLike, text: str) -> Array:
    """Whether the sentence holds of each line of characters. The last needs no newline."""
    engine = _engine(as_formula(sentence))
    if not isinstance(text, str):
        raise FologicError(f"expected one str of lines, but found a {type(text).__name__}")
    if not engine.on_text:
        return engine.run_strings(text.removesuffix("\n").split("\n") if text else [])[:, 0]
    lines = engine.on_text.split(codes_of(text), ord("\n"))
    return engine.on_text.run(lines[: -1 if text[-1:] in "\n" else None])[:, 0]


@lru_cache(maxsize=16)
def _engine(sentence: Formula) -> Engine | PatternEngine:
    alphabet = Alphabet(Alphabet.of(None, sentence).symbols, open=True)
    try:
        return Engine(without_patterns([sentence], alphabet), alphabet)
    except FologicError:
        if not patterns_in([sentence]):
            raise
        return PatternEngine(sentence, alphabet)
