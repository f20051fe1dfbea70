"""Rows of tokens, packed so that they take about as much memory as their text."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from fologic.logic.alphabet import Alphabet

Integers = NDArray[np.int64]
Tokens = NDArray[np.int32]


@dataclass(frozen=True)
class Corpus:
    alphabet: Alphabet  # open only if it has no symbols
    tokens: Tokens  # indices into the alphabet, row after row
    starts: Integers
    lengths: Integers

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]], *, known: Iterable[str] = ()) -> "Corpus":
        """Pack the rows. The `known` symbols are in the alphabet even if no row has them."""
        indices = numbering(known)
        tokens, lengths = array("i"), array("q")
        for row in rows:
            tokens.extend(map(indices.__getitem__, row))
            lengths.append(len(row))
        return cls.end_to_end(indices, np.asarray(tokens), np.asarray(lengths))

    @classmethod
    def end_to_end(cls, symbols: Collection[str], tokens: Tokens, lengths: Integers) -> "Corpus":
        alphabet = Alphabet(list(symbols), open=not symbols)
        return cls(alphabet, tokens, lengths.cumsum() - lengths, lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def row(self, index: int) -> list[str]:
        start = self.starts[index]
        return [self.alphabet.symbols[t] for t in self.tokens[start : start + self.lengths[index]]]

    def select(self, chosen: NDArray[np.bool_]) -> "Corpus":
        lengths, tokens = self.lengths[chosen], self.tokens[chosen.repeat(self.lengths)]
        return Corpus(self.alphabet, tokens, lengths.cumsum() - lengths, lengths)

    def joined(self, rows: Integers) -> Tokens:
        """The tokens of some rows, one row after another."""
        return stretches(self.tokens, self.starts[rows], self.lengths[rows])

    def batch(self, rows: Integers) -> Tokens:
        """Some rows as [batch, length], padded with 0."""
        inside = np.arange(self.lengths[rows].max(initial=0)) < self.lengths[rows, None]
        batch = np.zeros(inside.shape, np.int32)
        batch[inside] = self.joined(rows)
        return batch

    def spells(self, word: Sequence[int], columns: Integers) -> NDArray[np.bool_]:
        """Whether each row has these tokens from its own column on."""
        found = columns + len(word) <= self.lengths
        for offset, token in enumerate(word):
            found[found] = self.tokens[self.starts[found] + columns[found] + offset] == token
        return found


def numbering(known: Iterable[str]) -> dict[str, int]:
    """A dict that gives a new symbol the next index."""
    indices: dict[str, int] = defaultdict(count().__next__)
    for symbol in known:
        indices[symbol]
    return indices


def stretches(tokens: Tokens, starts: Integers, lengths: Integers) -> Tokens:
    """Some stretches of the tokens, one after another."""
    places = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
    places += np.arange(len(places))
    return tokens.take(places)
