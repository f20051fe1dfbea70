"""Rows of tokens, packed so that they take about as much memory as their text."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from fologic.logic.alphabet import Alphabet

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Corpus:
    alphabet: Alphabet  # open only if it has no symbols
    tokens: NDArray[np.int32]  # indices into the alphabet, row after row
    starts: Integers
    lengths: Integers

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]], *, known: Iterable[str] = ()) -> "Corpus":
        """Pack the rows. The `known` symbols are in the alphabet even if no row has them."""
        indices: dict[str, int] = defaultdict(count().__next__)
        for symbol in known:
            indices[symbol]
        tokens, ends = array("i"), array("q", [0])
        for row in rows:
            tokens.extend(map(indices.__getitem__, row))
            ends.append(len(tokens))
        alphabet = Alphabet(list(indices), open=not indices)
        return cls(alphabet, np.asarray(tokens), np.asarray(ends)[:-1], np.diff(ends))

    def __len__(self) -> int:
        return len(self.lengths)

    def row(self, index: int) -> list[str]:
        start = self.starts[index]
        return [self.alphabet.symbols[t] for t in self.tokens[start : start + self.lengths[index]]]

    def select(self, chosen: NDArray[np.bool_]) -> "Corpus":
        lengths, tokens = self.lengths[chosen], self.tokens[chosen.repeat(self.lengths)]
        return Corpus(self.alphabet, tokens, lengths.cumsum() - lengths, lengths)

    def joined(self, rows: Integers) -> NDArray[np.int32]:
        """The tokens of some rows, one row after another."""
        lengths = self.lengths[rows]
        jumps = np.repeat(self.starts[rows] - (lengths.cumsum() - lengths), lengths)
        return self.tokens[jumps + np.arange(len(jumps))]

    def batch(self, rows: Integers) -> NDArray[np.int32]:
        """Some rows as [batch, length], padded with 0."""
        inside = np.arange(self.lengths[rows].max(initial=0)) < self.lengths[rows, None]
        batch = np.zeros(inside.shape, np.int32)
        batch[inside] = self.joined(rows)
        return batch
