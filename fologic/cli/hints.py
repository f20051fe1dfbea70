"""Remarks, on standard error, about input that is valid but seldom means what its writer did."""

import re
from collections.abc import Iterable, Sequence

from fologic.circuit.normalise.divisibility import fractional_variable
from fologic.cli.output import note
from fologic.logic.alphabet import named_symbols
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import Formula


def note_fractions(*sentences: Formula) -> None:
    """Tell whoever writes `exists x. #a = 2x` that it does not test for parity."""
    if found := fractional_variable(sentences):
        name, divisor = found
        note(
            f"note: count variables range over the rationals, so {name} can be a "
            f"fraction such as 1/{divisor}, and this is no test of divisibility.\n"
            "MOD can test the length, but no sentence tests a count such as #a."
        )


def note_absent_symbols(sentence: Formula, alphabet: Sequence[str] | None) -> None:
    if alphabet is None:
        if patterns_in([sentence]) and (symbols := named_symbols(sentence)):
            _note_pattern_alphabet(symbols)
        return
    named = set(named_symbols(sentence))
    for separator in sorted({",", " "}.intersection(alphabet[1:2]) - named):
        note(f"note: {separator!r} is a symbol of this alphabet; write ab for a and b alone")
    if re.fullmatch(r"\w-\w", span := "".join(alphabet[:3])) and "-" not in named:
        note(f"note: {span} is three symbols, and no range; write each symbol of the alphabet")
    if absent := named.difference(alphabet):
        more = f" and {len(absent) - 1:,} more" if len(absent) > 1 else ""
        words = (
            " (for words, add --words, with spaces between them)" if len(min(absent)) > 1 else ""
        )
        note(f"note: the alphabet lacks {min(absent)!r}{more}, which the formula names{words}")


def note_words(sentence: Formula) -> None:
    """For strings that are read as characters."""
    if word := next((symbol for symbol in named_symbols(sentence) if len(symbol) > 1), None):
        note(f"note: strings are read as characters, so {word!r} never occurs; add --words")


def note_spaces(named: Iterable[str]) -> None:
    """For a file with spaces that is read as characters. Those at a line's end are easy to miss."""
    if " " not in named:
        note("note: spaces were read as symbols; if they separate the symbols, add --words")


def note_untrained_symbols(strings: Sequence[Sequence[str]], alphabet: Sequence[str]) -> None:
    """For a model of characters, to which a line of CSV would be one more string."""
    if unknown := set[str]().union(*strings).difference(alphabet):
        note(f"note: the model was not trained on {min(unknown)!r}, and does not attend to it")


def note_impossible_tokens(classifier: Sequence[Formula]) -> None:
    """For rows of NLI data, where a symbol such as "Dog" or "isn't" is always counted as 0."""
    from fologic.nli.tokens import SEPARATOR, tokenize

    for symbol in named_symbols(*classifier):
        if symbol != SEPARATOR and (tokens := tokenize(symbol)) != [symbol]:
            note(f"note: the classifier names {symbol!r}, but rows read that as {tokens}")
            return


def note_wildcards(sentence: Formula, alphabet: Sequence[str] | None) -> None:
    wild = alphabet is None and any(pattern.has_wildcard for pattern in patterns_in([sentence]))
    if wild and (named := "".join(named_symbols(sentence))):
        note(f"note: wildcards range over the named symbols, {named!r:.60}; see --alphabet")


def _note_pattern_alphabet(symbols: Sequence[str]) -> None:
    """For a command whose answer ranges over the symbols that its patterns and formulas name."""
    shown = (" " if any(len(symbol) != 1 for symbol in symbols) else "").join(symbols)
    cut = f"... ({len(symbols):,} symbols)" if len(shown) > 100 else ""
    note(f"note: the alphabet is {shown[:100]!r}{cut}, the symbols that are named; see --alphabet")
