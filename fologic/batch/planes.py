"""Counting a few symbols: one bit a token for each, masked by region and length, then popcounts."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from fologic.batch.regions import mask
from fologic.batch.rows import Array, Tile
from fologic.circuit.nodes import (
    ALWAYS,
    Bit,
    Total,
)
from fologic.logic.alphabet import Alphabet
from fologic.logic.syntax import ONES

_BYTES_A_TILE = 1 << 20
_WIDEST_TABLED = 2048  # up to here, the mask for each length is kept in a table


class Planes:
    """Takes tallies that each count one symbol, or every symbol, over any region."""

    def __init__(self, tallies: Sequence[Total], alphabet: Alphabet) -> None:
        self.tallies = list(tallies)
        self.regions = list(dict.fromkeys(tally.region for tally in tallies))
        # For each symbol's index, or None for every symbol: the slot and region of its tallies.
        self.wanted: dict[int | None, list[tuple[int, Bit]]] = {}
        for slot, tally in enumerate(tallies):
            table = tally.weights
            symbol = None if table is ONES else alphabet.indices[table.entries[0][0]]
            self.wanted.setdefault(symbol, []).append((slot, tally.region))
        self.cost = 30 + 50 * len(self.wanted) + 20 * len(tallies)
        self._dtype = np.min_scalar_type(len(alphabet) - 1)

    def tile_size(self, itemsize: int) -> int:
        return _BYTES_A_TILE // itemsize

    def add(self, totals: Array, tile: Tile) -> None:
        rows, width = tile.tokens.shape
        word, words = _words(width)
        padded = 8 * word.itemsize * words
        tokens = tile.tokens
        if padded != width or tokens.dtype != self._dtype or not tokens.flags.c_contiguous:
            tokens = np.empty((rows, padded), self._dtype)
            tokens[:, :width] = tile.tokens
        inside = None if tile.lengths is None else _prefixes(tile.lengths, width)
        ones = np.empty((len(totals), rows * words), np.uint8)
        for symbol, wanted in self.wanted.items():
            plane = inside
            if symbol is not None:
                # packbits tests for nonzero, so it finds the symbol 0 with no comparison.
                plane = _packed(tokens == symbol if symbol else tokens).view(word)
                if not symbol:
                    np.invert(plane, out=plane)
                if inside is not None:
                    plane &= inside
            for slot, region in wanted:
                found = plane
                if plane is None or region is not ALWAYS or padded != width:
                    selected = _selected(region, tile.offset, width, _room(rows))[: rows * words]
                    found = selected if plane is None else plane & selected
                np.bitwise_count(found, out=ones[slot])  # type: ignore[arg-type]
        if words > 1:
            # BLAS sums short rows far faster than `sum`, and a tile's counts are exact in float32.
            sums = ones.reshape(-1, words).astype(np.float32).dot(np.ones(words, np.float32))
            ones = sums.astype(totals.dtype).reshape(totals.shape)
        totals += ones


@lru_cache(maxsize=256)
def _words(width: int) -> tuple[np.dtype, int]:
    """The type and number of the words that hold a bit for each column."""
    size = next((size for size in (1, 2, 4) if width <= 8 * size), 8)
    return np.dtype(f"<u{size}"), -(-width // (8 * size))


def _room(rows: int) -> int:
    """Rounded up, so that tiles of like height share what is cached."""
    return 1 << (rows - 1).bit_length()


def _packed(flags: Array) -> Array:
    return np.packbits(flags, bitorder="little")


@lru_cache(maxsize=128)
def _selected(region: Bit, offset: int, width: int, rows: int) -> Array:
    """A bit for each column that is in the region, row after row."""
    bits, (word, _) = _packed(mask(region, offset, width)), _words(width)
    return np.tile(np.pad(bits, (0, -len(bits) % word.itemsize)).view(word), rows)


def _prefixes(lengths: Array, width: int) -> Array:
    """A bit for each column that is inside its row, row after row."""
    word, words = _words(width)
    if width <= _WIDEST_TABLED:
        return _every_prefix(word, words).take(lengths, axis=0, mode="clip").ravel()
    return _low_bits(lengths, word, words).ravel()


@cache
def _every_prefix(word: np.dtype, words: int) -> Array:
    return _low_bits(np.arange(8 * word.itemsize * words + 1), word, words)


def _low_bits(counts: Array, word: np.dtype, words: int) -> Array:
    """[counts, words]: numbers of many words whose lowest `count` bits are set."""
    bits = 8 * word.itemsize
    filled = counts[:, None] - np.arange(0, words * bits, bits)
    return ~(~word.type(0) << filled.clip(0, bits).astype(word))
