"""Tallying one short string plainly, which takes less time than a kernel needs to start."""

from collections.abc import Callable

import numpy as np

from fologic.batch.regions import mask, stride
from fologic.batch.rows import Array
from fologic.batch.strings import index_type
from fologic.batch.tables import dense, only_symbol
from fologic.circuit.nodes import (
    ALWAYS,
    Residue,
    Total,
)
from fologic.logic.alphabet import Alphabet
from fologic.logic.syntax import ONES

MOST_TALLIES = 12
LONGEST = 1 << 14


def tally_function(tally: Total, alphabet: Alphabet) -> Callable[[Array], int]:
    weigh: Callable[[Array], int]
    if tally.weights is ONES:
        weigh = len
    elif (symbol := only_symbol(tally.weights)) is not None:
        index = np.array(alphabet.indices[symbol], index_type(alphabet))

        def weigh(tokens: Array) -> int:
            return int(np.count_nonzero(tokens == index))
    else:
        entries = dense(tally.weights, alphabet)

        def weigh(tokens: Array) -> int:
            return int(entries.take(tokens, mode="clip").sum())

    if tally.region is ALWAYS:
        return weigh
    if isinstance(tally.region, Residue):
        every = stride(tally.region, 0)
        return lambda tokens: weigh(tokens[every])
    inside = mask(tally.region, 0, LONGEST)
    return lambda tokens: weigh(tokens[inside[: len(tokens)]])
