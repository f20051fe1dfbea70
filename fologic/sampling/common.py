"""Drawing from a class that random strings often fall in."""

import numpy as np

from fologic.batch.rows import Array
from fologic.sampling.language import Language
from fologic.sampling.spread import Spread

RAREST = 32  # a class is common at a length while one in this many random strings is in it
_LEAST_TOKENS = 20_000  # a round costs as much as these, so the last few slots get more strings
_SPREAD_SHARE = 0.6  # of the slots, which are first offered a string with unusual counts


class CommonClasses:
    """Works on keys: 2 · length + label. A slot is a row of `tokens` that has no string yet."""

    def __init__(
        self, language: Language, longest: int, rng: np.random.Generator, *, uniform: bool
    ) -> None:
        self._language, self._rng = language, rng
        self._spread = None if uniform else Spread(language, rng)
        self._seen = np.zeros(2 * longest + 2, int)
        self._totals = np.zeros(2, int)

    def fill(self, tokens: Array, slots: Array, keys: Array) -> Array:
        """Give each slot a string with its key. Returns the slots whose class is rare."""
        rng, width = self._rng, tokens.shape[1]

        def offer(strings: Array, lengths: Array, some: Array) -> tuple[Array, Array]:
            """The keys of the strings, and which of some slots got one."""
            found = 2 * lengths + self._language.accepts(strings, lengths)
            is_filled, rows = _match(keys[some], found)
            tokens[some[is_filled]] = strings.take(rows, axis=0)
            return found, is_filled

        if self._spread:  # these say nothing of how common a class is: aⁿ would make a*b* seem so
            is_offered = rng.random(len(slots)) < _SPREAD_SHARE
            some, slots = slots[is_offered], slots[~is_offered]
            lengths, some = keys[some] >> 1, some[_order(keys[some])]
            _, is_filled = offer(self._spread.tokens(len(some), width), lengths, some)
            slots = np.concatenate([slots, some[~is_filled]])
        slots = slots[_order(keys[slots])]
        rare: list[Array] = []
        while len(slots):
            wanted = keys[slots]
            hits = self._seen[wanted] + 1
            odds = (hits + self._seen[wanted ^ 1]) // hits  # strings drawn for each hit, so far
            is_common = odds <= self._patience()[wanted & 1]
            rare.append(slots[~is_common])
            if not len(slots := slots[is_common]):
                break
            lengths = wanted[is_common] >> 1
            if len(rare) > 1:  # at first, a string that misses one slot often fits another
                extra = min(8, _LEAST_TOKENS // (len(slots) * width))
                lengths = lengths.repeat(odds[is_common] * (1 + extra))
            found, is_filled = offer(
                self._language.random(rng, len(lengths), width), lengths, slots
            )
            np.add.at(self._seen, found, 1)
            self._totals += np.bincount(found & 1, minlength=2)
            slots = slots[~is_filled]
        return np.concatenate([slots, *rare])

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
