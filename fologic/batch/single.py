"""Tallying one short string plainly, which takes less time than a kernel needs to start."""

from collections.abc import Callable

import numpy as np

from fologic.batch.regions import mask, stride
from fologic.batch.tables import dense, only_symbol
from fologic.batch.vocabulary import Array, Vocabulary
from fologic.logic.syntax import ONES, TRUE, Count, Mod

MOST_TALLIES = 12
LONGEST = 1 << 14


def tally_function(tally: Count, vocabulary: Vocabulary) -> Callable[[Array], int]:
    weigh: Callable[[Array], int]
    if tally.weights is ONES:
        weigh = len
    elif (symbol := only_symbol(tally.weights)) is not None:
        index = np.array(vocabulary.indices[symbol], vocabulary.dtype)

        def weigh(tokens: Array) -> int:
            return int(np.count_nonzero(tokens == index))
    else:
        entries = dense(tally.weights, vocabulary)

        def weigh(tokens: Array) -> int:
            return int(entries.take(tokens, mode="clip").sum())

    if tally.body is TRUE:
        return weigh
    if isinstance(tally.body, Mod):
        every = stride(tally.body, 0)
        return lambda tokens: weigh(tokens[every])
    inside = mask(tally.body, 0, LONGEST)
    return lambda tokens: weigh(tokens[inside[: len(tokens)]])
