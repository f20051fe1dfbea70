"""A sentence over an alphabet. Strings are indices, end to end, until they are spelled."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fologic.batch.engine import Engine
from fologic.batch.patterns import PatternEngine
from fologic.batch.rows import Array, Rows
from fologic.batch.strings import index_type, to_indices
from fologic.logic.alphabet import Alphabet
from fologic.logic.dag import walk
from fologic.logic.order import Ranged
from fologic.logic.pattern import Pattern, patterns_in
from fologic.logic.syntax import Formula


class Language:
    """Spells a str where every symbol is a character, unless `words` asks for lists of tokens."""

    def __init__(self, sentence: Formula, symbols: Sequence[str], *, words: bool) -> None:
        self.sentence = sentence
        self._engine = _engine(sentence, tuple(symbols))
        self.alphabet = self._engine.alphabet
        self.index_type = index_type(self.alphabet)
        self.has_order = any(isinstance(node, Ranged | Pattern) for node in walk([sentence]))
        self._is_text = not words and all(len(symbol) == 1 for symbol in symbols)

    def random(self, rng: np.random.Generator, size: int) -> Array:
        return rng.integers(len(self.alphabet), size=size, dtype=self.index_type)

    def accepts(self, tokens: Array, lengths: Array) -> Array:
        return self._engine.run(Rows.end_to_end(tokens, lengths))[:, 0]

    def spell(self, tokens: Array, lengths: Array, rows: Array | slice = slice(None)) -> Array:
        """An array of the strings, or of those in `rows`."""
        whole, ends = self._joined(tokens), lengths.cumsum()[rows]
        spans = zip((ends - lengths[rows]).tolist(), ends.tolist(), strict=True)
        return np.fromiter([whole[start:end] for start, end in spans], object, len(ends))

    def spell_checked(self, tokens: Array, lengths: Array, label: int) -> Array:
        if (self.accepts(tokens, lengths) != label).any():
            raise AssertionError("the evaluator disagrees with a string's label")
        return self.spell(tokens, lengths)

    def prefix_labels(self, strings: list[Sequence[str]]) -> list[list[bool]]:
        tokens, lengths = to_indices(self.alphabet, strings)
        labels = self._engine.prefixes(Rows.end_to_end(tokens, lengths))[..., 0].tolist()
        return [row[: length + 1] for row, length in zip(labels, lengths.tolist(), strict=True)]

    def _joined(self, tokens: Array) -> Sequence[str]:
        if not self._is_text:
            return np.array(self.alphabet.symbols, object)[tokens].tolist()
        characters = "".join(self.alphabet.symbols)
        if characters.isascii():
            return tokens.tobytes().translate(characters.encode().ljust(256)).decode()
        codes = np.array([*map(ord, characters)], "<u4")
        return codes[tokens].tobytes().decode("utf-32-le", "surrogatepass")


@lru_cache(maxsize=4)
def _engine(sentence: Formula, symbols: tuple[str, ...]) -> Engine | PatternEngine:
    if patterns_in([sentence]):
        return PatternEngine(sentence, Alphabet(symbols))
    return Engine([sentence], Alphabet(symbols))
