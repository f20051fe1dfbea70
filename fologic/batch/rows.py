"""Batches of token indices, cut into buckets of like length and tiles that fit the cache."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Whole machine words of one bit a token, growing by at most half after the first few.
_WIDTHS = np.array([8, 16, 32, 64, *(k << shift for shift in range(6, 48) for k in (2, 3))])
_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
_SORTING_A_ROW = 25_000  # picoseconds, like every cost here
_MOVING_A_TALLY = 2_000
_SORTING = 100_000_000


class Tile(NamedTuple):
    tokens: Array  # [rows, width]
    lengths: Array | None  # from the tile's first column, so they may lie outside it
    offset: int  # the number of columns before it

    def fits(self, size: int) -> bool:
        """Whether every token but the padding is an index below `size`."""
        if all_below(self.tokens, size):
            return True
        inside = ~self.outside(np.arange(self.tokens.shape[1]))
        return all_below(self.tokens * inside, size)

    def outside(self, columns: Array) -> Array:
        """[rows, *columns.shape]: whether each column is past the end of each row."""
        width = self.tokens.shape[1]
        ends = np.array([width]) if self.lengths is None else self.lengths.clip(0, width)
        narrow = np.min_scalar_type(width)
        return np.less_equal.outer(ends.astype(narrow), columns.astype(narrow))


@dataclass(slots=True)
class Rows:
    """Row i is the first `lengths[i]` tokens of `tokens[picks[i]]`."""

    tokens: Array
    lengths: Array | None = None  # None for whole rows
    picks: Array | None = None  # None for all of them, in order

    @classmethod
    def within(cls, flat: Array, starts: Array, lengths: Array) -> Self:
        """Stretches of one long array. Whatever follows a stretch serves as its padding."""
        width = _rounded(lengths.max(initial=0))
        padded = np.concatenate([flat, np.zeros(width, flat.dtype)])
        windows = np.ndarray((len(flat) + 1, width), flat.dtype, padded, 0, 2 * padded.strides)
        return cls(windows, lengths, starts)

    @classmethod
    def end_to_end(cls, flat: Array, lengths: Array) -> Self:
        if len(flat) == len(lengths) * lengths.max():
            return cls(flat.reshape(len(lengths), lengths[0]))
        return cls.within(flat, lengths.cumsum() - lengths, lengths)

    def __len__(self) -> int:
        return len(self.tokens if self.picks is None else self.picks)

    @property
    def width(self) -> int:
        return self.tokens.shape[1]

    def first(self) -> Array:
        row = self.tokens[0 if self.picks is None else self.picks[0]]
        return row if self.lengths is None else row[: self.lengths[0]]

    def lengths_fit(self) -> bool:
        return self.lengths is None or all_below(self.lengths, self.width + 1)

    def buckets(self, cost: float, tallies: int) -> list[Array]:
        """Sets of rows of like length, or none if the padding costs less to count than to skip."""
        if self.lengths is None:
            return []
        padding = len(self) * self.width - int(self.lengths.sum())
        if padding * cost < _SORTING + len(self) * (_SORTING_A_ROW + tallies * _MOVING_A_TALLY):
            return []
        classes = np.zeros(len(self), np.uint8)
        for width in _WIDTHS[self.width > _WIDTHS]:
            classes += self.lengths > width
        sizes = np.bincount(classes)
        buckets = np.split(classes.argsort(kind="stable"), sizes[sizes > 0].cumsum()[:-1])
        return buckets if len(buckets) > 1 else []

    def tiles(self, size: int, widest: int) -> Iterator[tuple[slice, Tile]]:
        """About `size` tokens at a time, with the rows that they belong to."""
        for offset in range(0, self.width, widest):
            columns = slice(offset, offset + widest)
            step = max(1, size // min(widest, self.width - offset))
            for start in range(0, len(self), step):
                rows = slice(start, start + step)
                picks = rows if self.picks is None else self.picks[rows]
                # One row alone is sliced, since indexing with an array would copy it.
                if step == 1 and self.picks is not None:
                    picks = slice(self.picks[start], self.picks[start] + 1)
                lengths = None if self.lengths is None else self.lengths[rows] - offset
                yield rows, Tile(self.tokens[picks, columns], lengths, offset)

    def take(self, rows: slice | Array) -> "Rows":
        """Some of the rows, with no more padding than they need."""
        tokens, picks = self.tokens, None
        if self.picks is not None:
            picks = self.picks[rows]
        elif isinstance(rows, slice):
            tokens = tokens[rows]
        else:
            picks = rows
        if self.lengths is None:
            return Rows(tokens, None, picks)
        lengths = self.lengths[rows]
        longest = int(lengths.max())
        if lengths.min() == longest >= 0:
            return Rows(tokens[:, :longest], None, picks)
        return Rows(tokens[:, : _rounded(longest)], lengths, picks)


def all_below(numbers: Array, limit: int) -> bool:
    """Whether each is from 0 to `limit` - 1, in one pass: read as unsigned, a negative is huge."""
    if numbers.dtype.kind == "i":
        limit = min(limit, 1 << 8 * numbers.itemsize - 1)
        numbers = numbers.view(_UNSIGNED[numbers.itemsize])
    if numbers.size < 1024:  # argmax starts faster
        return not numbers.size or numbers.item(numbers.argmax()) < limit
    return int(numbers.max()) < limit


def _rounded(length: int) -> int:
    return int(_WIDTHS.take(_WIDTHS.searchsorted(length), mode="clip"))
