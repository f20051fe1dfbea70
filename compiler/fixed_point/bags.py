"""Strings as multisets of (symbol, position mod period), which is all that the encoder sees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fologic.batch.rows import Array
from fologic.batch.strings import Strings, to_indices
from fologic.logic.alphabet import Alphabet
from fologic.logic.classifier import LABELS


class Bags(NamedTuple):
    """Row i has `counts[i, k]` positions of class `classes[i, k]`. Column 0 is CLS, of class 0.

    Symbol s at position p is of class 1 + s · period + (p − 1) mod period.
    """

    classes: Tensor
    counts: Tensor

    def rows(self, which: Tensor | slice) -> "Bags":
        return Bags(self.classes[which], self.counts[which])

    def to(self, device: torch.device) -> "Bags":
        return Bags(self.classes.to(device), self.counts.to(device))


def to_bags(strings: Strings, vocabulary: Alphabet, period: int, *, first_row: int = 0) -> Bags:
    """A symbol outside the vocabulary takes up its position, and is in no bag."""
    symbols, lengths = to_indices(vocabulary, strings, first_row=first_row)
    size = len(vocabulary) * period
    # A key for each position, from its row and class. In place, since strings can be long.
    keys = np.arange(len(symbols))
    keys -= np.repeat(lengths.cumsum() - lengths, lengths)
    keys %= period
    keys += symbols * np.int64(period)
    keys += np.repeat(np.arange(len(lengths)) * size, lengths)
    keys, totals = np.unique(keys[symbols != vocabulary.other], return_counts=True)
    rows, found = np.divmod(keys, size)
    columns = 1 + np.arange(len(keys)) - np.searchsorted(rows, rows)
    classes, counts = np.zeros((2, len(lengths), 1 + columns.max(initial=0)), np.int32)
    classes[rows, columns], counts[rows, columns], counts[:, 0] = 1 + found, totals, 1
    return Bags(torch.from_numpy(classes), torch.from_numpy(counts))


def vote(bags: Bags, labels: Sequence[int]) -> tuple[Array, Array, Array]:
    """The first row of each distinct bag, each row's bag, and the rows by [bag, label]."""
    keys = torch.cat(bags, 1).numpy()
    _, first, bag_of = np.unique(keys.view(f"V{keys[0].nbytes}")[:, 0], True, True)
    votes = np.zeros((len(first), len(LABELS)), int)
    np.add.at(votes, (bag_of, np.asarray(labels, int)), 1)
    return first, bag_of, votes
