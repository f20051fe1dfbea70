"""The symbols that strings are made of."""

from collections.abc import Iterable, Mapping, Set
from itertools import chain, count
from string import ascii_lowercase
from typing import Self

from fologic.errors import FologicError
from fologic.logic.dag import walk
from fologic.logic.pattern import Pattern
from fologic.logic.syntax import Node, Symbol, Weights


class Alphabet:
    """Symbol i has index i. An open alphabet has one more index, for every other symbol.

    A str gives its characters, a set is sorted, and a dict maps each symbol to its index. A symbol
    that is repeated counts once.
    """

    def __init__(self, symbols: Iterable[str], *, open: bool = False) -> None:
        given = _listed(symbols)
        self.symbols, self.open = tuple(dict.fromkeys(given)), open
        if not len(self):
            raise FologicError("the alphabet has no symbols")
        self.indices = {symbol: index for index, symbol in enumerate(self.symbols)}
        self.other = len(self.symbols)
        # A list may be a tokenizer's, whose ids no longer fit once a repeat has been dropped.
        self.is_renumbered = not isinstance(symbols, str) and len(given) > len(self.symbols)

    @classmethod
    def of(cls, alphabet: "AlphabetLike", *sentences: Node) -> Self:
        """The alphabet that a user gave, or with None the symbols that the sentences name.

        That one is open, unless there is a pattern, whose `.` must range over something definite.
        """
        if alphabet is None and any(isinstance(node, Pattern) for node in walk(sentences)):
            if not (named := named_symbols(*sentences)):
                raise FologicError("the pattern names no symbol, so it needs an alphabet")
            return cls(named)
        if alphabet is None:
            return cls(named_symbols(*sentences), open=True)
        if isinstance(alphabet, cls):
            return alphabet
        if isinstance(alphabet, Alphabet):
            return cls(alphabet.symbols, open=alphabet.open)
        return cls(alphabet)

    def __len__(self) -> int:
        return len(self.symbols) + self.open

    def __repr__(self) -> str:
        shown = [*map(repr, self.symbols[:8]), *["..."] * (len(self.symbols) > 8)]
        return f"Alphabet([{', '.join(shown)}]{', open=True' * self.open})"

    @property
    def has_words(self) -> bool:
        return any(len(symbol) != 1 for symbol in self.symbols)

    def index(self, symbol: str) -> int:
        if not self.open and symbol not in self.indices:
            raise FologicError(f"{symbol!r} is not in the alphabet")
        return self.indices.get(symbol, self.other)

    def closed(self, *sentences: Node) -> "Alphabet":
        """With a symbol that no sentence names in place of "every other". Indices are kept."""
        if not self.open:
            return self
        taken = {*self.symbols, *named_symbols(*sentences)}
        words = ["other"] if any(len(symbol) > 1 for symbol in taken) else []
        spare = chain(words, ascii_lowercase, map(chr, count(ord("α"))))
        return Alphabet([*self.symbols, next(s for s in spare if s not in taken and s.isalpha())])


AlphabetLike = Iterable[str] | Alphabet | None


def named_symbols(*roots: Node) -> list[str]:
    """The symbols that the roots mention, sorted."""
    found: set[str] = set()
    for node in walk(roots):
        if isinstance(node, Symbol | Pattern):
            found |= node.symbols
        elif isinstance(node, Weights):
            found.update(node.table)
    return sorted(found)


def _listed(symbols: Iterable[str]) -> list[str]:
    if not isinstance(symbols, Iterable):
        raise FologicError(
            f"an alphabet is a str of characters or a list of str tokens, not {symbols!r:.60}"
        )
    listed = list(symbols)
    for symbol in listed:
        if not isinstance(symbol, str):
            raise FologicError(f"a symbol is a str, but the alphabet has {symbol!r:.60}")
    if isinstance(symbols, Mapping) and set(map(type, symbols.values())) == {int}:
        if sorted(symbols.values()) != list(range(len(listed))):
            raise FologicError("a dict gives an alphabet's indices, so they run from 0 with no gap")
        return sorted(listed, key=symbols.__getitem__)
    return sorted(listed) if isinstance(symbols, Set) else listed
