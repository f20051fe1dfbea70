"""From lines of words to rows of indices, with no Python object for a word that was met before."""

import re
from collections.abc import Callable

import numpy as np

from fologic.batch.rows import Array, Rows, windows

_PIECE = 1 << 16  # characters, to stay in the cache
_SLOT_BITS = 18
_KEY = 16  # bytes; a word of this many or more is always looked up in Python
# For each size of word, what fills the rest of its key. UTF-8 never has the byte 255.
_FILLINGS = np.triu(np.full((_KEY + 1, _KEY), 255, np.uint8)).view(np.uint64)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_IS_SPACE = bytes(byte < 128 and chr(byte).isspace() for byte in range(256))
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")


class Lexicon:
    """A cache in front of `index_of`. A word's bytes are its key, and their hash is its slot."""

    def __init__(self, index_of: Callable[[str], int]) -> None:
        self._index_of = index_of
        self._keys = np.zeros((1 << _SLOT_BITS, 2), np.uint64)
        self._indices = np.zeros(1 << _SLOT_BITS, np.int32)

    def rows(self, lines: str) -> Rows:
        """Each line ends in a newline, and has the words that `str.split` would find."""
        pieces: list[tuple[Array, Array]] = []
        start = 0
        while not pieces or start < len(lines):
            end = lines.find("\n", start + _PIECE) + 1 or len(lines)
            pieces.append(self._indexed(lines[start:end]))
            start = end
        indices, lengths = map(np.concatenate, zip(*pieces, strict=True))
        return Rows.end_to_end(indices, lengths)

    def _indexed(self, lines: str) -> tuple[Array, Array]:
        """The index of each word, and the number of words on each line."""
        lines = lines if lines.isascii() else _WIDE_SPACE.sub(" ", lines)
        text = f" {lines}{' ' * _KEY}".encode(errors="surrogatepass")
        codes = np.frombuffer(text, np.uint8)
        is_space = np.frombuffer(text.translate(_IS_SPACE), bool)
        starts, ends = (np.flatnonzero(is_space[1:] != is_space[:-1]) + 1).reshape(-1, 2).T

        def looked_up(some: Array) -> list[int]:
            places = map(slice, starts[some].tolist(), ends[some].tolist())
            return [self._index_of(text[p].decode(errors="surrogatepass")) for p in places]

        keys = windows(codes, starts, _KEY).view(np.uint64)
        keys |= _FILLINGS.take(ends - starts, 0, mode="clip")
        hashes = (keys[:, 0] + keys[:, 1] * _MIXERS[0]) * _MIXERS[1]
        slots = (hashes >> 64 - _SLOT_BITS).view(np.int64)
        indices, is_short = self._indices.take(slots), ends - starts < _KEY

        # One new word takes each slot, which settles its repeats. Its rivals stay in Python.
        new = np.flatnonzero(~(self._has(slots, keys) & is_short))
        kept = np.sort(new[np.unique(slots[new], return_index=True)[1]])
        self._keys[slots[kept]], self._indices[slots[kept]] = keys[kept], looked_up(kept)
        indices[new] = self._indices.take(slots[new])
        rivals = new[~(self._has(slots[new], keys[new]) & is_short[new])]
        indices[rivals] = looked_up(rivals)

        before = starts.searchsorted(np.flatnonzero(codes == ord("\n")))
        return indices, np.diff(before, prepend=0)

    def _has(self, slots: Array, keys: Array) -> Array:
        halves = self._keys.take(slots, 0) == keys
        return halves[:, 0] & halves[:, 1]
