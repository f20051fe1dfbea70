"""Drawing from a class that random strings often fall in, which gives a uniform sample."""

import numpy as np

from fologic.batch import evaluate_many
from fologic.batch.vocabulary import Array
from fologic.sampling.spelling import Speller
from fologic.syntax import Formula

RAREST = 32  # a class is common at a length while one in this many random strings is in it


class CommonClasses:
    """Works on keys: 2 · length + label."""

    def __init__(
        self, sentence: Formula, speller: Speller, longest: int, rng: np.random.Generator
    ) -> None:
        self._sentence, self._speller, self._rng = sentence, speller, rng
        self._seen = np.zeros(2 * longest + 2, int)
        self._totals = np.zeros(2, int)

    def fill(self, strings: Array, slots: Array, keys: Array) -> Array:
        """Give each slot a string with its key. Returns the slots whose class is rare."""
        slots = slots[np.argsort(keys[slots])]
        rare = [slots[:0]]
        while True:
            wanted = keys[slots]
            hits = self._seen[wanted]
            tries = hits + self._seen[wanted ^ 1]
            is_rare = tries >= self._patience()[wanted % 2] * (hits + 1)
            rare.append(slots[is_rare])
            slots, wanted = slots[~is_rare], wanted[~is_rare]
            if not len(slots):
                return np.concatenate(rare)
            copies = ((2 * tries + 1) // (hits + 1))[~is_rare]
            drawn, found = self._draw((wanted // 2).repeat(copies))
            # The nth slot with a key gets the nth string with it.
            order = np.argsort(found, kind="stable")
            ranks = np.arange(len(slots)) - wanted.searchsorted(wanted)
            places = found[order].searchsorted(wanted) + ranks
            matched = np.append(found[order], -1).take(places, mode="clip") == wanted
            strings[slots[matched]] = drawn[order[places[matched]]]
            slots = slots[~matched]

    def _patience(self) -> Array:
        """Tries for each hit, by label. A class that is rare over all is given up sooner."""
        return np.where(self._totals.sum() >= RAREST * (self._totals + 1), RAREST // 8, RAREST)

    def _draw(self, lengths: Array) -> tuple[Array, Array]:
        strings = self._speller.spell(self._speller.random(self._rng, lengths.sum()), lengths)
        keys = 2 * lengths + evaluate_many(self._sentence, strings.tolist())
        np.add.at(self._seen, keys, 1)
        self._totals += np.bincount(keys % 2, minlength=2)
        return strings, keys
