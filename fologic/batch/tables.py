"""Tables of weights, split into parts that a kernel can count without overflow."""

from collections import Counter

import numpy as np

from fologic.batch.rows import Array
from fologic.logic.alphabet import Alphabet
from fologic.logic.syntax import ONES, Weights, weights

Parts = list[tuple[int, Weights]]  # a table is the sum of each coefficient times its part

_LIMB = 24  # bits, so that a limb's sum over any string that fits in memory fits in 64


def restricted(table: Weights, alphabet: Alphabet) -> Weights:
    """An equal table on this alphabet, which lists as few symbols as it can."""
    listed = {symbol: w for symbol, w in table.entries if symbol in alphabet.indices}
    if alphabet.open or 2 * len(listed) < len(alphabet):
        return table if len(listed) == len(table.entries) else weights(listed, table.other)
    # On a tie the first symbol stays listed, since it is the cheapest to find.
    every = {symbol: table.of(symbol) for symbol in reversed(alphabet.symbols)}
    [(commonest, _)] = Counter(every.values()).most_common(1)
    return weights(every, commonest)


def by_symbol(table: Weights) -> Parts:
    """Parts that each count one symbol, or every symbol."""
    parts = [(weight - table.other, weights({symbol: 1})) for symbol, weight in table.entries]
    return parts + [(table.other, ONES)] * bool(table.other)


def by_limb(table: Weights) -> Parts:
    """Parts with small weights."""
    if (bits := largest(table).bit_length()) <= _LIMB:
        return [(1, table)]

    def limb(weight: int, shift: int) -> int:
        return (abs(weight) >> shift) % (1 << _LIMB) * (1 if weight > 0 else -1)

    return [
        (1 << k, weights({s: limb(w, k) for s, w in table.entries}, limb(table.other, k)))
        for k in range(0, bits, _LIMB)
    ]


def dense(table: Weights, alphabet: Alphabet) -> Array:
    """The weight of each index, and then 0 for padding."""
    entries = np.append(np.full(len(alphabet), table.other), 0)
    entries[[alphabet.indices[symbol] for symbol in table.table]] = [*table.table.values()]
    return entries


def largest(table: Weights) -> int:
    return max(map(abs, [table.other, *table.table.values()]))


def only_symbol(table: Weights) -> str | None:
    """The symbol that the table counts, if it is of the form #a."""
    if len(table.entries) == 1 and table.entries[0][1] == 1 and not table.other:
        return table.entries[0][0]
    return None
