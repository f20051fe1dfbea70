"""Symbols as indices."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fologic.errors import FologicError
from fologic.logic.alphabet import named_symbols
from fologic.logic.syntax import Node

Array = NDArray[Any]
Strings = Iterable[Sequence[str]]  # each a str of characters, or a list of tokens

_CHARACTERS_A_STEP = 1 << 15
_ROWS_A_STEP = 1 << 10


class Vocabulary:
    """Symbol i has index i. An open vocabulary has one more index, for every other symbol."""

    def __init__(self, symbols: Iterable[str], *, open: bool = False) -> None:
        if isinstance(symbols, set | frozenset) or not isinstance(symbols, Iterable):
            found = type(symbols).__name__
            raise FologicError(f"an alphabet is a str or a list of symbols, but found a {found}")
        self.symbols = tuple(symbols)
        self.open = open
        for symbol in self.symbols:
            if not isinstance(symbol, str):
                raise FologicError(f"a symbol is a str, but the alphabet has {symbol!r}")
        self.indices = {symbol: index for index, symbol in enumerate(self.symbols)}
        if len(self.indices) < len(self.symbols):
            [(symbol, _)] = Counter(self.symbols).most_common(1)
            raise FologicError(f"the alphabet has {symbol!r} more than once")
        if not len(self):
            raise FologicError("the alphabet has no symbols")
        self.other = len(self.symbols)
        self.dtype = np.dtype("u1" if self.other < 2**8 else "i2" if self.other < 2**15 else "i4")

    @classmethod
    def of(cls, alphabet: "Iterable[str] | Vocabulary | None", *sentences: Node) -> Self:
        """The alphabet that a user gave, or with None the open one of the sentences."""
        if alphabet is None:
            return cls(named_symbols(*sentences), open=True)
        if isinstance(alphabet, Vocabulary):
            return cls(alphabet.symbols, open=alphabet.open)
        return cls(alphabet)

    def __len__(self) -> int:
        return len(self.symbols) + self.open

    def __repr__(self) -> str:
        shown = [*map(repr, self.symbols[:8]), *["..."] * (len(self.symbols) > 8)]
        return f"{type(self).__name__}([{', '.join(shown)}]{', open=True' * self.open})"

    def index(self, symbol: str) -> int:
        if not self.open and symbol not in self.indices:
            raise FologicError(f"{symbol!r} is not in the alphabet")
        return self.indices.get(symbol, self.other)

    def flatten(self, strings: Strings, *, first_row: int = 0) -> tuple[Array, Array]:
        """The indices of all the strings, end to end, and the length of each."""
        rows = as_rows(strings)
        if len(rows) > _ROWS_A_STEP:  # few enough to stay in the cache from one pass to the next
            steps = range(0, len(rows), _ROWS_A_STEP)
            parts = [
                self.flatten(rows[i : i + _ROWS_A_STEP], first_row=first_row + i) for i in steps
            ]
            tokens, lengths = map(np.concatenate, zip(*parts, strict=True))
            return tokens, lengths
        try:
            text = "".join(rows)
        except TypeError:
            tokens, lengths = self._of_tokens(rows, first_row)
        else:
            tokens, lengths = self.of_text(text), _lengths(rows)
        if not self.open and tokens.max(initial=0) == self.other:
            place, ends = tokens.argmax(), lengths.cumsum()
            row = int(np.searchsorted(ends, place, side="right"))
            column = place - ends[row] + lengths[row]
            raise FologicError(
                f"row {first_row + row} has {rows[row][column]!r} at position {column + 1}, "
                "which is not in the alphabet"
            )
        return tokens, lengths

    def of_text(self, text: str) -> Array:
        """The index of each character, which is `other` for one that is not listed."""
        if text.isascii() and self.other < 2**8:
            if self._first_code is None:
                return np.frombuffer(text.encode().translate(self._by_byte), np.uint8)
            shifted = np.frombuffer(text.encode(), np.uint8) - self._first_code
            return shifted.clip(0, self.other) if shifted.max(initial=0) > self.other else shifted
        indices = np.empty(len(text), self.dtype)
        for start in range(0, len(text), _CHARACTERS_A_STEP):
            step = slice(start, start + _CHARACTERS_A_STEP)
            self._by_code.take(np.array([text[step]]).view("u4"), mode="clip", out=indices[step])
        return indices

    @cached_property
    def _by_code(self) -> Array:
        codes = {ord(symbol): index for symbol, index in self.indices.items() if len(symbol) == 1}
        table = np.full(max([255, *codes]) + 2, self.other, self.dtype)
        table[list(codes)] = list(codes.values())
        return table

    @cached_property
    def _first_code(self) -> np.uint8 | None:
        """If the symbols have consecutive codes, as "abcd" does, a subtraction translates text."""
        first = self._by_byte.find(0)
        consecutive = first >= 0 and self._by_byte.startswith(bytes(range(self.other)), first)
        return np.uint8(first) if consecutive else None

    @cached_property
    def _by_byte(self) -> bytes:
        return self._by_code[:256].tobytes()

    def _of_tokens(self, rows: Sequence[Any], first_row: int) -> tuple[Array, Array]:
        try:
            lengths = _lengths(rows)
            words: list[str] = []
            for row in rows:
                words.extend(row)
            "".join(words)
        except TypeError:
            bad = next(index for index, row in enumerate(rows) if not _is_string(row))
            raise FologicError(
                f"row {first_row + bad} is neither a str of characters nor a list of str tokens"
            ) from None
        indices = map(self.indices.get, words, repeat(self.other))
        return np.fromiter(indices, self.dtype, len(words)), lengths


def as_rows(strings: Strings) -> Sequence[Any]:
    if isinstance(strings, str) or not isinstance(strings, Iterable):
        raise FologicError(f"expected a list of strings, but found one {type(strings).__name__}")
    return strings if isinstance(strings, list | tuple) else list(strings)


def _lengths(rows: Sequence[Any]) -> Array:
    return np.fromiter(map(len, rows), np.int64, len(rows))


def _is_string(string: Any) -> bool:
    return isinstance(string, Sequence) and all(isinstance(token, str) for token in string)
