"""Counting a few symbols: one bit a token for each, masked by region and length, then popcounts."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fologic.batch.regions import mask
from fologic.batch.rows import Tile
from fologic.batch.vocabulary import Array, Vocabulary
from fologic.syntax import ONES, TRUE, Count, Formula

_FEW_WORDS = 16  # rows this short are transposed, so that NumPy's inner loops run along the batch


class Planes:
    """Takes tallies that each count one symbol, or every symbol, over any region."""

    tile_size = 1 << 18

    def __init__(self, tallies: Sequence[Count], vocabulary: Vocabulary) -> None:
        self.tallies = list(tallies)
        self.regions = list(dict.fromkeys(tally.body for tally in tallies))
        # For each symbol's index, or None for every symbol: the slot and region of its tallies.
        self.wanted: dict[int | None, list[tuple[int, Formula]]] = {}
        for slot, tally in enumerate(tallies):
            table = tally.weights
            symbol = None if table is ONES else vocabulary.indices[table.entries[0][0]]
            self.wanted.setdefault(symbol, []).append((slot, tally.body))
        self.cost = 30 + 50 * len(self.wanted) + 20 * len(tallies)
        self._dtype = np.min_scalar_type(len(vocabulary) - 1)

    def add(self, totals: Array, tile: Tile) -> None:
        rows, width = tile.tokens.shape
        word = _word(width)
        padded = -(-width // (8 * word.itemsize)) * 8 * word.itemsize
        tokens = tile.tokens
        if padded != width or tokens.dtype != self._dtype or not tokens.flags.c_contiguous:
            tokens = np.empty((rows, padded), self._dtype)
            tokens[:, :width] = tile.tokens
        words = padded // 8 // word.itemsize
        inside = None if tile.lengths is None else _prefixes(tile.lengths, words, word)
        for symbol, wanted in self.wanted.items():
            plane = inside
            if symbol is not None:
                # packbits tests for nonzero, so it finds the symbol 0 with no comparison.
                bits = _packed(tokens == symbol) if symbol else ~_packed(tokens)
                plane = bits.view(word).reshape(rows, words).T
                plane = np.ascontiguousarray(plane) if words <= _FEW_WORDS else plane
                if inside is not None:
                    plane &= inside
            for slot, region in wanted:
                found = plane
                if plane is None or region is not TRUE or padded != width:
                    selected = _selected(region, tile.offset, width)
                    found = selected if plane is None else plane & selected
                ones = np.bitwise_count(found)  # type: ignore[arg-type]
                totals[slot] += ones[0] if words == 1 else ones.sum(0, totals.dtype)


def _word(width: int) -> np.dtype:
    return np.dtype(
        "<u1" if width <= 8 else "<u2" if width <= 16 else "<u4" if width <= 32 else "<u8"
    )


def _packed(flags: Array) -> Array:
    return np.packbits(flags, bitorder="little")


@lru_cache(maxsize=1024)
def _selected(region: Formula, offset: int, width: int) -> Array:
    """[words, 1]: a bit for each column that is in the region."""
    bits, word = _packed(mask(region, offset, width)), _word(width)
    return np.append(bits, np.zeros(-len(bits) % word.itemsize, np.uint8)).view(word)[:, None]


def _prefixes(lengths: Array, words: int, word: np.dtype) -> Array:
    """[words, rows]: a bit for each column that is inside its row."""
    bits = 8 * word.itemsize
    starts = np.arange(0, words * bits, bits)[:, None]
    filled = np.subtract(lengths, starts, order="C" if words <= _FEW_WORDS else "F")
    return ~(~word.type(0) << filled.clip(0, bits, out=filled).astype(word))
