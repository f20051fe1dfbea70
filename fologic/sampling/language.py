"""A sentence over an alphabet.

Until they are spelled, strings are the rows of a matrix of indices, each with its length. The rest
of a row holds any symbols.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from fologic.batch.patterns import engine_for
from fologic.batch.rows import Array, Rows
from fologic.batch.strings import index_type, to_indices
from fologic.logic.dag import walk
from fologic.logic.order import Ranged
from fologic.logic.pattern import Pattern
from fologic.logic.syntax import Formula

_MOST_PIECES = 1 << 16
_ASCII = bytes(range(128)).decode()


class Language:
    """Spells a str where every symbol is a character, unless `words` asks for lists of tokens."""

    def __init__(self, sentence: Formula, symbols: Sequence[str], *, words: bool) -> None:
        self.sentence = sentence
        self._engine = engine_for(sentence, symbols=tuple(symbols), open=False)
        self.alphabet = self._engine.alphabet
        self.index_type = index_type(self.alphabet)
        self.has_order = any(isinstance(node, Ranged | Pattern) for node in walk([sentence]))
        self._is_text = not words and all(len(symbol) == 1 for symbol in symbols)

    def random(self, rng: np.random.Generator, height: int, width: int) -> Array:
        """Uniform tokens. One random number picks a piece of several."""
        pieces, size = _pieces(len(self.alphabet), self.index_type), height * width
        chosen = rng.integers(len(pieces), size=size // pieces.shape[1] + 1)
        return pieces.take(chosen, axis=0).ravel()[:size].reshape(height, width)

    def among(
        self, groups: Sequence[Sequence[str]], which: Array, rng: np.random.Generator
    ) -> Array:
        """A random token of each group that `which` names."""
        members = [self.alphabet.index(symbol) for group in groups for symbol in group]
        if len(members) > len(sizes := np.array([*map(len, groups)])):
            which = (sizes.cumsum() - sizes)[which] + rng.integers(sizes[which])
        return np.array(members, self.index_type).take(which)

    def accepts(self, tokens: Array, lengths: Array) -> Array:
        return self._engine.run(Rows(tokens, lengths))[:, 0]

    def spell(self, tokens: Array, lengths: Array) -> list[Sequence[str]]:
        if not self._is_text:
            used = tokens[np.arange(tokens.shape[1]) < lengths[:, None]]
            words = np.array(self.alphabet.symbols, object)[used].tolist()
            return [words[start:end] for start, end in pairwise([0, *lengths.cumsum().tolist()])]
        text, starts = self._text(tokens), np.arange(0, tokens.size, tokens.shape[1])
        spans = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
        return [text[start:end] for start, end in spans]

    def prefix_labels(self, strings: list[Sequence[str]]) -> list[list[bool]]:
        tokens, lengths = to_indices(self.alphabet, strings)
        labels = self._engine.prefixes(Rows.end_to_end(tokens, lengths))[..., 0].tolist()
        return [row[: length + 1] for row, length in zip(labels, lengths.tolist(), strict=True)]

    def _text(self, tokens: Array) -> str:
        characters = "".join(self.alphabet.symbols)
        if characters in _ASCII:  # they are consecutive
            return str((tokens + ord(characters[0])).data, "ascii")
        if characters.isascii():
            return tokens.tobytes().translate(characters.encode().ljust(256)).decode()
        codes = np.array([*map(ord, characters)], "<u4")
        return codes[tokens].tobytes().decode("utf-32-le", "surrogatepass")


@lru_cache(maxsize=4)
def _pieces(symbols: int, dtype: np.dtype) -> Array:
    """Every string of one length, which is as great as a small table allows."""
    length = next((n for n in (16, 8, 4, 2) if symbols**n <= _MOST_PIECES), 1)
    return np.indices([symbols] * length, dtype).reshape(length, -1).T.copy()
