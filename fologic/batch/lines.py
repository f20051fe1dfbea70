"""Sentences on the lines of a text, each of which ends in a newline."""

from collections.abc import Iterator, Sequence

import numpy as np

from fologic.batch.lexicon import Lexicon
from fologic.batch.patterns import engine_for
from fologic.batch.rows import Array
from fologic.batch.strings import indexed_lines
from fologic.logic.syntax import Formula

_MOST_PADDING = 1 << 22  # verdicts on prefixes that are held at once, unless of one line


class Lines:
    """A line's symbols are its characters, or its `words`."""

    def __init__(self, sentences: Sequence[Formula], *, words: bool = False) -> None:
        self._engine = engine_for(*sentences)
        self._lexicon = Lexicon(self._engine.alphabet.index) if words else None

    def verdicts(self, text: str) -> Array:
        """bool [lines, sentences]."""
        if self._lexicon:
            return self._engine.run(self._lexicon.rows(text))
        return self._engine.run_lines(text)

    def prefixes(self, text: str, end: int) -> Iterator[bytes]:
        """For each line, a byte for the first sentence's verdict on each prefix, and then `end`."""
        alphabet = self._engine.alphabet
        waiting = [self._lexicon.rows(text) if self._lexicon else indexed_lines(alphabet, text)]
        while waiting:
            rows = waiting.pop()
            if rows.height > 1 and rows.height * rows.width > _MOST_PADDING:
                waiting += rows[rows.height // 2 :], rows[: rows.height // 2]
                continue
            padded = np.empty((rows.height, rows.width + 2), np.uint8)
            padded[:, :-1] = self._engine.prefixes(rows)[..., 0]
            padded[np.arange(rows.height), rows.ends() + 1] = end
            yield padded[np.arange(rows.width + 2) <= rows.ends()[:, None] + 1].tobytes()
