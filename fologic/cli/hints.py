"""Remarks, on standard error, about input that is valid but seldom means what its writer did."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from math import gcd, lcm

from fologic.circuit.normalise.simplifier import Simplifier
from fologic.cli.output import note
from fologic.errors import FologicError
from fologic.logic.alphabet import named_symbols
from fologic.logic.dag import walk
from fologic.logic.syntax import Compare, Formula, Quantifier, Variable

_BUDGET = 100_000  # steps; a remark is not worth a wait


def note_fractions(*sentences: Formula) -> None:
    """Tell whoever writes `exists x. #a = 2x` that it does not test for parity."""
    simplifier = Simplifier(_BUDGET)
    quantifiers = [node for node in walk(sentences) if isinstance(node, Quantifier)]
    with suppress(FologicError):
        for quantifier in quantifiers:
            for name in (x for x in quantifier.variables if x in quantifier.body.counts):
                if (divisor := _divisor(simplifier, name, quantifier.body)) > 1:
                    note(
                        f"note: count variables range over the rationals, so {name} can be a "
                        f"fraction such as 1/{divisor}, and this is no test of divisibility.\n"
                        "MOD can test the length, but no sentence tests a count such as #a."
                    )
                    return


def _divisor(simplifier: Simplifier, name: str, body: Formula) -> int:
    """What every equation divides by to get the variable, if it is otherwise only bounded."""
    variable, divisor = Variable(name), 0
    nodes = walk([body], lambda node: name in node.counts)
    simplifier.spend(len(nodes))
    for comparison in (node for node in nodes if isinstance(node, Compare)):
        terms, constant = simplifier.linear(comparison.left - comparison.right)
        coefficient = terms.pop(variable, 0)
        if coefficient and comparison.relation in "=≠":
            quotients = [Fraction(c, coefficient) for c in (constant, *terms.values())]
            divisor = gcd(divisor, lcm(*(q.denominator for q in quotients)) if terms else 1)
        elif coefficient and terms:
            return 1
    return divisor


def note_absent_symbols(sentence: Formula, alphabet: Sequence[str] | None) -> None:
    if alphabet is None:
        return
    named = set(named_symbols(sentence))
    for separator in sorted({",", " "}.intersection(alphabet[1:2]) - named):
        note(f"note: {separator!r} is a symbol of this alphabet; write ab for a and b alone")
    if absent := named.difference(alphabet):
        more = f" and {len(absent) - 1:,} more" if len(absent) > 1 else ""
        words = " (for words, add --words)" if len(min(absent)) > 1 else ""
        note(f"note: the alphabet lacks {min(absent)!r}{more}, which the formula names{words}")


def note_words(sentence: Formula) -> None:
    """For strings that are read as characters."""
    if word := next((symbol for symbol in named_symbols(sentence) if len(symbol) > 1), None):
        note(f"note: strings are read as characters, so {word!r} never occurs; add --words")


def note_impossible_tokens(classifier: Sequence[Formula]) -> None:
    """For rows of NLI data, where a symbol such as "Dog" or "isn't" is always counted as 0."""
    from fologic.nli.tokens import SEPARATOR, tokenize

    for symbol in named_symbols(*classifier):
        if symbol != SEPARATOR and (tokens := tokenize(symbol)) != [symbol]:
            note(f"note: the classifier names {symbol!r}, but rows read that as {tokens}")
            return
