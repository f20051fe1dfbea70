"""Batches of tokens, as views of memory that is never copied whole."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


class BadInput(Exception):
    """Some token or length is out of range. The caller finds out which."""


class Tile(NamedTuple):
    tokens: Array  # [rows, width]
    lengths: Array | None  # from 0 to the width, or None if each is the width
    rows: Array | slice  # which ones of the batch
    offset: int  # the number of columns before it


class Rows:
    """Row i is the first `lengths[i]` of `tokens[i]`, or of flat `tokens[starts[i]:]`.

    A length that is out of range counts as the width, which is what keeps native code in bounds.
    """

    __slots__ = "height", "lengths", "size", "starts", "tokens", "width"

    def __init__(
        self, tokens: Array, lengths: Array | None = None, starts: Array | None = None
    ) -> None:
        self.tokens, self.starts = tokens, starts
        self.lengths = None if lengths is None else np.ascontiguousarray(lengths, np.int64)
        if starts is None:
            (self.height, self.width), self.size = tokens.shape, tokens.size
        else:
            self.height, self.width = len(starts), int(self.ends().max(initial=0))
            self.size = self.height and starts.item(-1) - starts.item(0) + self.ends().item(-1)

    @classmethod
    def end_to_end(cls, flat: Array, lengths: Array, gap: int = 0) -> Self:
        """Rows that fill one long array, with `gap` tokens between each and the next."""
        ends = np.cumsum(lengths + gap, dtype=np.int64) - gap
        if len(ends) and (ends[-1] != len(flat) or lengths.min() < 0):
            raise ValueError("the lengths do not add up to the number of tokens")
        return cls(flat, lengths, ends - lengths)

    @classmethod
    def between(cls, flat: Array, separators: Array) -> Self:
        """The stretches before, between and after some places, which are in order."""
        starts, ends = np.append(0, separators + 1), np.append(separators, len(flat))
        return cls(flat, np.subtract(ends, starts, out=ends), starts)

    @classmethod
    def split(cls, flat: Array, separator: int) -> Self:
        """As `str.split` would."""
        return cls.between(flat, np.flatnonzero(flat == separator))

    def __getitem__(self, some: slice) -> "Rows":
        lengths = None if self.lengths is None else self.lengths[some]
        if self.starts is None:
            return Rows(self.tokens[some], lengths)
        return Rows(self.tokens, lengths, self.starts[some])

    def ends(self) -> Array:
        """The length of each row."""
        if self.lengths is None:
            return np.full(self.height, self.width)
        if self.starts is not None:
            return self.lengths
        return np.minimum(unsigned(self.lengths), self.width).view(np.int64)

    def lengths_fit(self) -> bool:
        return self.lengths is None or all_below(self.lengths, self.width + 1)

    def row(self, index: int) -> Array:
        row = self.tokens[index] if self.starts is None else self.tokens[self.starts[index] :]
        return row if self.lengths is None else row[: self.lengths[index]]

    def columns(self, offset: int, width: int) -> "Rows":
        """Of each row, at most `width` tokens after the first `offset`."""
        if not offset and width >= self.width:
            return self
        lengths = None if self.lengths is None else (self.ends() - offset).clip(0, width)
        if self.starts is None:
            return Rows(self.tokens[:, offset : offset + width], lengths)
        return Rows(self.tokens, lengths, self.starts + np.minimum(offset, self.ends()))

    def tiles(self, size: int) -> Iterator[Tile]:
        """About `size` tokens at a time, from left to right. Rows that have ended drop out."""
        rows: Array | slice = slice(None)
        if self.lengths is None and 0 < self.size <= size:
            yield Tile(self.tokens, None, rows, 0)
            return
        offset, ends = 0, self.ends()
        left, longest = ends, self.width if self.starts is not None else int(ends.max(initial=0))
        while offset < longest:
            width = min(longest - offset, max(1, size // len(left)))
            if self.starts is not None:  # they are copied anyway, so they may fill whole words
                width += -width % min(64, 1 << (width - 1).bit_length())
            lengths = None if (shortest := left.min()) >= width else np.minimum(left, width)
            yield Tile(self._block(rows, offset, width), lengths, rows, offset)
            offset += width
            if offset < longest:
                rows = rows if shortest > width else np.flatnonzero(ends > offset)
                left = ends[rows] - offset

    def _block(self, rows: Array | slice, offset: int, width: int) -> Array:
        if self.starts is None:
            return self.tokens[rows, offset : offset + width]
        starts = self.starts[rows]
        first, size = starts.item(0), starts.item(-1) - starts.item(0) + width
        stretch = self.tokens[first + offset :][:size]
        if missing := size - len(stretch):
            stretch = np.concatenate([stretch, np.zeros(missing, stretch.dtype)])
        return windows(stretch, starts - first, width)


def windows(flat: Array, starts: Array, width: int) -> Array:
    """[starts, width]. Each is copied as one item, which is several times as fast as indexing."""
    flat, size = np.ascontiguousarray(flat), flat.itemsize
    items = np.ndarray(len(flat) - width + 1, f"V{width * size}", flat, 0, (size,))
    return items[starts].view(flat.dtype).reshape(-1, width)


def unsigned(numbers: Array) -> Array:
    return numbers.view(_UNSIGNED[numbers.itemsize])


def all_below(numbers: Array, limit: int) -> bool:
    """Whether each is from 0 to `limit` - 1, in one pass: read as unsigned, a negative is huge."""
    if numbers.dtype.kind == "i":
        limit, numbers = min(limit, 1 << 8 * numbers.itemsize - 1), unsigned(numbers)
    if numbers.size < 1024:  # argmax starts faster
        return not numbers.size or numbers.item(numbers.argmax()) < limit
    return int(numbers.max()) < limit
