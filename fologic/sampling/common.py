"""Drawing from a class that random strings often fall in."""

from collections.abc import Callable

import numpy as np

from fologic.batch.rows import Array
from fologic.sampling.language import Language
from fologic.sampling.spread import Spread

RAREST = 32  # a class is common at a length while one in this many random strings is in it
_LEAST_TOKENS = 10_000  # a round costs as much as these, so the last few slots get more strings


class CommonClasses:
    """Works on keys: 2 · length + label. `random` gives some number of uniform tokens."""

    def __init__(self, language: Language, longest: int, random: Callable[[int], Array]) -> None:
        self._language, self._random = language, random
        self._seen = np.zeros(2 * longest + 2, int)
        self._totals = np.zeros(2, int)

    def offer(self, strings: Array, slots: Array, keys: Array, spread: Spread) -> Array:
        """Draw one string with unusual counts for each slot. Returns the slots that got one.

        These say nothing of how common a class is: aⁿ would make a*b* seem so.
        """
        lengths = keys[slots] >> 1
        tokens = spread.tokens(lengths)
        found = 2 * lengths + self._language.accepts(tokens, lengths)
        slots = slots[_order(keys[slots])]
        is_filled, rows = _match(keys[slots], found)
        strings[slots[is_filled]] = self._language.spell(tokens, lengths, rows)
        return slots[is_filled]

    def fill(self, strings: Array, slots: Array, keys: Array) -> Array:
        """Give each slot a uniform string with its key. Returns the slots whose class is rare."""
        slots = slots[_order(keys[slots])]
        rare: list[Array] = []
        while True:
            wanted = keys[slots]
            hits = self._seen[wanted] + 1
            odds = (hits + self._seen[wanted ^ 1]) // hits  # strings drawn for each hit, so far
            is_common = odds <= self._patience()[wanted & 1]
            rare.append(slots[~is_common])
            slots, wanted = slots[is_common], wanted[is_common]
            if not len(slots):
                return np.concatenate(rare)
            lengths = wanted >> 1
            if len(rare) > 1:  # at first, a string that misses one slot often fits another
                extra = min(8, _LEAST_TOKENS // (lengths.sum() + 1))
                lengths = lengths.repeat(odds[is_common] * (1 + extra))
            tokens = self._random(lengths.sum())
            found = 2 * lengths + self._language.accepts(tokens, lengths)
            np.add.at(self._seen, found, 1)
            self._totals += np.bincount(found & 1, minlength=2)
            is_filled, rows = _match(wanted, found)
            strings[slots[is_filled]] = self._language.spell(tokens, lengths, rows)
            slots = slots[~is_filled]

    def _patience(self) -> Array:
        """The longest odds, by label. A class that is rare over all lengths is given up sooner."""
        total = sum(self._totals)
        return np.array([RAREST // 8 if total > RAREST * (k + 1) else RAREST for k in self._totals])


def _match(wanted: Array, found: Array) -> tuple[Array, Array]:
    """Pair equal keys off: whether each of the sorted `wanted` has a partner, and their places."""
    order = _order(found)
    found = found[order]
    places = found.searchsorted(wanted) + np.arange(len(wanted)) - wanted.searchsorted(wanted)
    is_paired = (places < len(found)) & (found.take(places, mode="clip") == wanted)
    return is_paired, order[places[is_paired]]


def _order(keys: Array) -> Array:
    """NumPy sorts by radix, in linear time, if the keys have at most 16 bits."""
    return keys.astype(np.min_scalar_type(keys.max(initial=0))).argsort(kind="stable")
