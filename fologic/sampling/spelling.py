"""From indices into an alphabet to the strings that users get."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from fologic.batch.vocabulary import Array, Vocabulary


class Speller:
    """Spells a str where every symbol is a character, unless `words` asks for lists of tokens."""

    def __init__(self, symbols: Sequence[str], *, words: bool) -> None:
        self.vocabulary = Vocabulary(symbols)
        self._is_text = not words and all(len(symbol) == 1 for symbol in symbols)
        self._characters = "".join(symbols)
        self._words = np.array(symbols, object)

    def random(self, rng: np.random.Generator, size: int) -> Array:
        return rng.integers(len(self.vocabulary), size=size, dtype=self.vocabulary.dtype)

    def spell(self, tokens: Array, lengths: Array) -> Array:
        """An array of strings, from their tokens end to end."""
        whole = self._joined(tokens)
        strings = [whole[start:end] for start, end in pairwise([0, *lengths.cumsum().tolist()])]
        return np.fromiter(strings, object, len(strings))

    def _joined(self, tokens: Array) -> Sequence[str]:
        if not self._is_text:
            return self._words[tokens].tolist()
        if self._characters.isascii():
            return tokens.tobytes().translate(self._characters.encode().ljust(256)).decode()
        codes = np.array([*map(ord, self._characters)], "<u4")
        return codes[tokens].tobytes().decode("utf-32-le", "surrogatepass")
