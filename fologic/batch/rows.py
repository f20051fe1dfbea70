"""Batches of token indices, cut into blocks of like length and tiles that fit the cache."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fologic.batch.vocabulary import Array

# Whole machine words of one bit a token, growing by at most half after the first few.
_WIDTHS = np.array([8, 16, 32, 64, *(k << shift for shift in range(6, 48) for k in (2, 3))])
_SORTING_A_ROW = 25_000  # picoseconds, like every cost here
_SORTING = 100_000_000


class Tile(NamedTuple):
    tokens: Array  # [rows, width]
    lengths: Array | None  # from the tile's first column, so they may lie outside it
    offset: int  # the number of columns before it

    def fits(self, size: int) -> bool:
        """Whether every token but the padding is an index below `size`."""
        limit = min(size, 1 << 8 * self.tokens.itemsize - (self.tokens.dtype.kind == "i"))
        tokens = self.tokens.view(f"u{self.tokens.itemsize}")
        if int(tokens.max()) < limit:
            return True
        return not ((tokens >= limit) & ~self.outside(np.arange(tokens.shape[1]))).any()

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
        return cls(sliding_window_view(padded, width), lengths, starts)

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

    def lengths_fit(self) -> bool:
        return self.lengths is None or self.lengths.view(np.uint64).max(initial=0) <= self.width

    def blocks(self, most: int, cost: float) -> Iterator[tuple[slice | Array, "Rows"]]:
        """Up to `most` rows at a time, with their places, given what a token costs to count."""
        for start in range(0, len(self), most):
            place = slice(start, start + most)
            block = self._take(place)
            if block.lengths is not None:
                padding = len(block) * block.width - int(block.lengths.sum())
                if padding * cost > _SORTING + len(block) * _SORTING_A_ROW:
                    for rows in _by_width(block.lengths):
                        yield start + rows, block._take(rows)
                    continue
            yield place, block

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

    def _take(self, rows: slice | Array) -> "Rows":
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


def _rounded(length: int) -> int:
    return int(_WIDTHS.take(_WIDTHS.searchsorted(length), mode="clip"))


def _by_width(lengths: Array) -> list[Array]:
    classes = np.zeros(len(lengths), np.uint8)
    for width in _WIDTHS[lengths.max() > _WIDTHS][1:]:
        classes += lengths > width
    ends = np.bincount(classes).cumsum()
    return [rows for rows in np.split(classes.argsort(kind="stable"), ends) if len(rows)]
