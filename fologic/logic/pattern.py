"""A regular expression in Python's syntax, as an atom that holds of the strings it matches."""

import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from re import _parser  # type: ignore[attr-defined, unused-ignore]
from typing import Any

from fologic.errors import FologicError, LimitError
from fologic.logic.dag import interned, walk
from fologic.logic.diagnosis import locate
from fologic.logic.syntax import Forall, Formula, Symbol

MAX_NAMED = 100_000  # symbols, as ranges can name all of Unicode

_UNNAMED = ""  # what a wildcard names
_REFUSED = {
    "GROUPREF": "a back-reference is not regular",
    "GROUPREF_EXISTS": "a condition on a group is not taken; spell out its two cases",
    "POSSESSIVE_REPEAT": "a possessive repeat is not taken; drop its +",
    "ATOMIC_GROUP": "an atomic group is not taken; write (?:...)",
    "BEHIND": "a look-behind is not taken; a look-ahead is",
    "AT_BOUNDARY": r"\b is not taken; spell out the symbols on each side",
    "AT_NON_BOUNDARY": r"\B is not taken; spell out the symbols on each side",
}


@interned
class Pattern(Formula):
    """`tree` is the parse that Python itself makes, and `symbols` are those that it names."""

    text: str

    def __post_init__(self) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):  # of what later Pythons may mean
                self.tree = _parser.parse(self.text)
            named = frozenset(_named(self.tree))
            self.symbols, self.has_wildcard = named - {_UNNAMED}, _UNNAMED in named
        except re.error as error:
            cause = f"this is not a pattern: {error.msg}"
            raise FologicError(locate(cause, self.text, error.pos or 0, None)) from None
        except ValueError as error:
            raise FologicError(f"this is not a pattern: {error}") from None
        except (RecursionError, OverflowError):
            raise LimitError("the pattern nests too deeply, or repeats too often") from None


def regex(pattern: str) -> Pattern:
    """The language of a regular expression, which stands wherever a sentence is decided."""
    if not isinstance(pattern, str):
        raise FologicError(f"expected the text of a pattern, but found {pattern!r:.60}")
    return Pattern(pattern)


def any_string(symbols: Collection[str]) -> Formula:
    """It holds of every string over some symbols, and lets a wildcard beside it range over them."""
    if any(len(symbol) != 1 for symbol in symbols):  # a pattern cannot name a word
        return Forall(("p",), Symbol(frozenset(symbols), "p"))
    return Pattern(f"(?:{'|'.join(map(re.escape, symbols))})*")


def patterns_in(roots: Iterable[Formula]) -> list[Pattern]:
    return [node for node in walk(roots) if isinstance(node, Pattern)]


def _named(tree: Any) -> Iterator[str]:
    for operator, argument in tree:
        kind = operator.name
        if kind == "AT" or (kind.startswith("ASSERT") and argument[0] < 0):
            kind = argument.name if kind == "AT" else "BEHIND"
        if kind in _REFUSED:
            raise FologicError(f"in a pattern, {_REFUSED[kind]}")
        match kind:
            case "LITERAL":
                yield chr(argument)
            case "NOT_LITERAL":
                yield from (chr(argument), _UNNAMED)
            case "RANGE" if argument[1] - argument[0] > MAX_NAMED:
                raise LimitError(f"a range in a pattern has at most {MAX_NAMED:,} symbols")
            case "RANGE":
                yield from map(chr, range(argument[0], argument[1] + 1))
            case "CATEGORY" if argument.name == "CATEGORY_DIGIT":
                yield from "0123456789"
            case "ANY" | "NEGATE" | "CATEGORY":
                yield _UNNAMED
            case "IN":
                yield from _named(argument)
            case "BRANCH":
                yield from (symbol for branch in argument[1] for symbol in _named(branch))
            case "SUBPATTERN" | "MAX_REPEAT" | "MIN_REPEAT" | "ASSERT" | "ASSERT_NOT":
                yield from _named(argument[-1])
