"""Strings as arrays of indices."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from fologic.batch.rows import Array, Rows
from fologic.errors import FologicError
from fologic.logic.alphabet import Alphabet

Strings = Iterable[Sequence[str]]  # each a str of characters, or a list of tokens

_CHARACTERS_A_STEP = 1 << 15
_SHORT = 200  # characters
_ROWS_A_STEP = 1 << 10  # few enough to stay in the cache from one pass to the next


def as_rows(strings: Strings) -> Sequence[Any]:
    if isinstance(strings, str) or not isinstance(strings, Iterable):
        raise FologicError(f"expected a list of strings, but found one {type(strings).__name__}")
    return strings if isinstance(strings, list | tuple) else list(strings)


def index_type(alphabet: Alphabet) -> np.dtype:
    """The narrowest that torch has too."""
    return np.dtype("u1" if alphabet.other < 2**8 else "i2" if alphabet.other < 2**15 else "i4")


def to_indices(alphabet: Alphabet, strings: Strings, *, first_row: int = 0) -> tuple[Array, Array]:
    """The indices of all the strings, end to end, and the length of each."""
    rows = as_rows(strings)
    if len(rows) > _ROWS_A_STEP:
        parts = [
            to_indices(alphabet, rows[i : i + _ROWS_A_STEP], first_row=first_row + i)
            for i in range(0, len(rows), _ROWS_A_STEP)
        ]
        tokens, lengths = map(np.concatenate, zip(*parts, strict=True))
        return tokens, lengths
    try:
        text = "".join(rows)
    except TypeError:
        tokens, lengths = _token_indices(alphabet, rows, first_row)
    else:
        tokens, lengths = _text_indices(alphabet, text), _lengths(rows)
    if not alphabet.open and tokens.max(initial=0) == alphabet.other:
        place, ends = tokens.argmax(), lengths.cumsum()
        row = int(np.searchsorted(ends, place, side="right"))
        column = place - ends[row] + lengths[row]
        raise FologicError(
            f"row {first_row + row} has {rows[row][column]!r} at position {column + 1}, "
            "which is not in the alphabet"
        )
    return tokens, lengths


def codes_of(text: str) -> Array:
    if text.isascii():
        return np.frombuffer(text.encode(), np.uint8)
    return np.array([text]).view(np.uint32)


def as_text(rows: Sequence[Any], split: Callable[[Array, int], Rows]) -> Rows | None:
    """The rows as their characters' codes, or None unless each is a str."""
    try:
        codes = codes_of("\0".join(rows))
    except TypeError:
        return None
    # Finding short rows' ends in the text is quicker than asking each row for its length.
    if len(codes) < _SHORT * len(rows) and (found := split(codes, 0)).height == len(rows):
        return found
    return Rows.end_to_end(codes, _lengths(rows), gap=1)


def text_lines(text: str, split: Callable[[Array, int], Rows]) -> Rows:
    """Lines that each end in a newline, as their characters' codes."""
    return split(codes_of(text), ord("\n"))[:-1]


def indexed_lines(alphabet: Alphabet, text: str) -> Rows:
    """The same, as indices into an open alphabet."""
    lines = text_lines(text, Rows.split)
    return Rows(_text_indices(alphabet, text), lines.lengths, lines.starts)


def characters_of(alphabet: Alphabet) -> dict[str, int]:
    """The code of each symbol that is one character."""
    return {symbol: ord(symbol) for symbol in alphabet.symbols if len(symbol) == 1}


def _text_indices(alphabet: Alphabet, text: str) -> Array:
    """The index of each character, which is `other` for one that is not listed."""
    table = _by_code(alphabet)
    if text.isascii() and table.itemsize == 1:
        return np.frombuffer(text.encode().translate(table[:256].tobytes()), np.uint8)
    indices = np.empty(len(text), table.dtype)
    for start in range(0, len(text), _CHARACTERS_A_STEP):
        step = slice(start, start + _CHARACTERS_A_STEP)
        table.take(np.array([text[step]]).view("u4"), mode="clip", out=indices[step])
    return indices


@lru_cache(maxsize=16)
def _by_code(alphabet: Alphabet) -> Array:
    codes = characters_of(alphabet)
    table = np.full(max([255, *codes.values()]) + 2, alphabet.other, index_type(alphabet))
    table[list(codes.values())] = [*map(alphabet.index, codes)]
    return table


def _token_indices(alphabet: Alphabet, rows: Sequence[Any], first_row: int) -> tuple[Array, Array]:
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
    indices = map(alphabet.indices.get, words, repeat(alphabet.other))
    return np.fromiter(indices, index_type(alphabet), len(words)), lengths


def _lengths(rows: Sequence[Any]) -> Array:
    return np.fromiter(map(len, rows), np.int64, len(rows))


def _is_string(string: Any) -> bool:
    return isinstance(string, Sequence) and all(isinstance(token, str) for token in string)
