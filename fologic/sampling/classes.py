"""Strings of a given label and length, each class by the method that suits it.

Most rows are first offered a string with unusual counts. The rest are drawn by rejection if their
class is common, and otherwise from Z3's tallies, or with order from the sentence's machine.
"""

from collections.abc import Callable
from functools import partial
from itertools import chain, product

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.counts.space import counting_circuit
from fologic.checker.machines.recogniser import recogniser_of
from fologic.deadline import Deadline
from fologic.errors import FologicError, UndecidedError
from fologic.sampling.common import CommonClasses
from fologic.sampling.language import Language
from fologic.sampling.near import crossings
from fologic.sampling.ordered import OrderedClass
from fologic.sampling.rare import RareClass
from fologic.sampling.spread import Spread

CLASSES = ("rejected", "accepted")

_FEW_STRINGS = 16
_SPREAD_SHARE = 0.6  # of the slots, which are first offered a string with unusual counts


def span_of(lengths: range) -> str:
    return f"{lengths[0]:,}" + f" to {lengths[-1]:,}" * (len(lengths) > 1)


class Classes:
    def __init__(
        self,
        language: Language,
        lengths: range,
        rng: np.random.Generator,
        timeout: float | None,
        *,
        uniform: bool,
    ) -> None:
        self._language, self._lengths, self._rng, self._timeout = language, lengths, rng, timeout
        self._spread = None if uniform else Spread(language, rng)
        random = self._spread.even if self._spread else partial(language.random, rng)
        self._common = CommonClasses(language, lengths[-1], random)
        self._rare: dict[int, RareClass | OrderedClass] = {}
        # For each label, the lengths that have not been found empty or missed.
        self.possible = np.zeros((2, lengths[-1] + 1), bool)
        self.possible[:, lengths.start :] = True
        self._settle_short_lengths()

    def missed_lengths(self, label: int) -> list[int]:
        return sorted(self._rare[label].missed) if label in self._rare else []

    def draw(self, labels: Array, lengths: Array, is_near: Array) -> tuple[Array, Array]:
        """Strings, and the neighbours of the near misses. An empty length is replaced in place."""
        strings = self._strings(labels, lengths, self._any_length)
        neighbours = np.full(len(labels), None)
        if is_near.any():
            strings[is_near], neighbours[is_near] = self._near(strings[is_near], labels[is_near])
        return strings, neighbours

    def _settle_short_lengths(self) -> None:
        """One class is always empty at length 0, and that is not worth starting Z3 for."""
        symbols = range(len(self._language.alphabet))
        short = [n for n in self._lengths[:4] if n < 4 and len(symbols) ** n <= _FEW_STRINGS]
        if strings := [string for n in short for string in product(symbols, repeat=n)]:
            tokens = np.fromiter(chain(*strings), self._language.index_type)
            lengths = np.array([*map(len, strings)])
            self.possible[:, short] = False
            self.possible[self._language.accepts(tokens, lengths).astype(int), lengths] = True

    def _near(self, starts: Array, labels: Array) -> tuple[Array, Array]:
        shifts = self._rng.choice([-1, 0, 0, 1], len(starts))
        lengths = np.add(shifts, [*map(len, starts)]).clip(self._lengths[0], self._lengths[-1])
        ends = self._strings(1 - labels, lengths, self._nearest_length)
        return crossings(self._language, starts, ends, self._rng)

    def _strings(
        self, labels: Array, lengths: Array, choose: Callable[[Array, Array], Array]
    ) -> Array:
        """A string for each label. Its length is chosen again until its class has one there.

        A slot is a place in `labels` that has no string yet. Those of a rare class wait, so that
        all are drawn together at the end.
        """
        strings = np.empty(len(labels), object)
        is_rare = np.zeros(len(labels), bool)
        slots = np.arange(len(labels))
        while len(slots):
            for label in (0, 1):
                if len(some := np.flatnonzero((labels == label) & ~self.possible[label, lengths])):
                    lengths[some] = choose(self._candidates(label), lengths[some])
            keys = 2 * lengths + labels
            if self._spread:
                offered = slots[self._rng.random(len(slots)) < _SPREAD_SHARE]
                filled = self._common.offer(strings, offered, keys, self._spread)
                slots = np.sort(slots[np.isin(slots, filled, invert=True, kind="table")])
            slots = self._common.fill(strings, slots, keys)
            for key in sorted(set(keys[slots].tolist())):
                self._seek_member(*divmod(key, 2))
            is_rare[slots] = self.possible[labels[slots], lengths[slots]]
            slots = slots[~is_rare[slots]]
        for label, members in self._rare.items():
            if len(slots := np.flatnonzero(is_rare & (labels == label))):
                strings[slots] = members.draw(lengths[slots])
        return strings

    def _seek_member(self, length: int, label: int) -> None:
        """Make a rare class ready to draw at this length, or strike the length out."""
        if self.possible[label, length]:
            with Deadline(self._timeout).enforced() as deadline:
                gap = self._rare_class(label, deadline).gap(length, deadline)
            self.possible[label, length : length + gap] = False

    def _rare_class(self, label: int, deadline: Deadline) -> RareClass | OrderedClass:
        if label not in self._rare:
            sentence = self._language.sentence if label else ~self._language.sentence
            options = self._language, label, self._lengths, self._rng, deadline
            if (circuit := counting_circuit(sentence)) is None:
                recogniser = recogniser_of(sentence, self._language.alphabet.symbols)
                self._rare[label] = OrderedClass(recogniser, *options)
            else:
                self._rare[label] = RareClass(circuit, *options)
        return self._rare[label]

    def _candidates(self, label: int) -> Array:
        if not len(lengths := np.flatnonzero(self.possible[label])):
            span = span_of(self._lengths)
            if self.missed_lengths(label):
                raise UndecidedError(
                    f"undecided: no {CLASSES[label]} string of length {span} was found, "
                    "though there may be one; shorter strings are easier to find"
                )
            raise FologicError(
                f"no string of length {span} is {CLASSES[label]}; choose other lengths or another "
                f"alphabet, or ask for {CLASSES[1 - label]} strings alone"
            )
        return lengths

    def _any_length(self, candidates: Array, lengths: Array) -> Array:
        return self._rng.choice(candidates, len(lengths))

    def _nearest_length(self, candidates: Array, lengths: Array) -> Array:
        midpoints = (candidates[1:] + candidates[:-1]) / 2
        ties_broken = lengths + self._rng.uniform(-0.1, 0.1, len(lengths))
        return candidates[midpoints.searchsorted(ties_broken)]
