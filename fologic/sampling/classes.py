"""Strings of a given label and length, each class by the method that suits it.

Most rows are first offered a string with unusual counts. The rest are drawn by rejection if their
class is common, and otherwise from Z3's tallies, or with order from the sentence's machine.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from fologic.batch.rows import Array
from fologic.deadline import Deadline
from fologic.errors import FologicError, UndecidedError
from fologic.sampling.common import CommonClasses
from fologic.sampling.edits import to_border, to_swap
from fologic.sampling.language import Language

if TYPE_CHECKING:
    from fologic.sampling.ordered import OrderedClass
    from fologic.sampling.rare import RareClass

CLASSES = ("rejected", "accepted")

_FEW_STRINGS = 16
# Of the pairs of rows with one length and both labels, some end one substitution apart and, if
# order can matter, some one swap. More do if a class is rare, as random strings are far from it.
_BORDER_SHARE, _SWAP_SHARE, _RARE_SWAP_SHARE = 0.2, 0.2, 0.6

Strings = list[Sequence[str]]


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
        self._common = CommonClasses(language, lengths[-1], rng, uniform=uniform)
        self._rare: dict[int, RareClass | OrderedClass] = {}
        # For each label, the lengths that have not been found empty or missed.
        self.possible = np.zeros((2, lengths[-1] + 1), bool)
        self.possible[:, lengths.start :] = True
        self._settle_short_lengths()

    def missed_lengths(self, label: int) -> list[int]:
        return sorted(self._rare[label].missed) if label in self._rare else []

    def draw(
        self, labels: Array, lengths: Array, is_near: Array, pairs: Array | None = None
    ) -> tuple[Strings, list[Sequence[str] | None]]:
        """Strings, and the neighbours of the near misses. An empty length is replaced in place.

        `pairs` has a rejected and an accepted row in each column, and some are moved together.
        """
        tokens = self._strings(labels, lengths, self._any_length)
        if pairs is not None:
            is_fit = np.equal(*lengths[pairs]) & ~is_near[pairs[0]]
            self._move_together(tokens, lengths, pairs[:, is_fit])
        neighbours: list[Sequence[str] | None] = [None] * len(labels)
        if len(rows := np.flatnonzero(is_near)):
            lengths = lengths.copy()
            near = self._near(tokens[rows], lengths[rows], labels[rows])
            tokens[rows], lengths[rows], others = near
            for row, other in zip(rows.tolist(), others, strict=True):
                neighbours[row] = other
        return self._language.spell(tokens, lengths), neighbours

    def _settle_short_lengths(self) -> None:
        """One class is always empty at length 0, and that is not worth starting Z3 for."""
        symbols = range(len(self._language.alphabet))
        if short := [n for n in self._lengths[:4] if n < 4 and len(symbols) ** n <= _FEW_STRINGS]:
            strings = [(*s, 0) for _ in short for s in product(symbols, repeat=short[-1])]
            tokens = np.array(strings, self._language.index_type)
            lengths = np.repeat(short, len(strings) // len(short))
            self.possible[:, short] = False
            self.possible[self._language.accepts(tokens, lengths).astype(int), lengths] = True

    def _move_together(self, tokens: Array, lengths: Array, pairs: Array) -> None:
        lots = self._rng.random(pairs.shape[1])
        swapped = (_RARE_SWAP_SHARE if self._rare else _SWAP_SHARE) * self._language.has_order
        for move, is_chosen in ((to_border, lots < _BORDER_SHARE), (to_swap, lots > 1 - swapped)):
            if (rows := pairs[:, is_chosen]).size:
                move(self._language, moved := tokens[rows], lengths[rows], self._rng)
                tokens[rows] = moved

    def _near(self, starts: Array, lengths: Array, labels: Array) -> tuple[Array, Array, Strings]:
        """Near misses in place of these strings, their lengths, and their neighbours."""
        shifted = lengths + self._rng.choice([-1, 0, 0, 1], len(labels))
        shifted = shifted.clip(self._lengths[0], self._lengths[-1])
        ends = self._strings(1 - labels, shifted, self._nearest_length)
        # Indexing by this puts the rejected string of each pair first. Doing so again undoes it.
        sides = np.array([labels, 1 - labels]), np.arange(len(labels))
        pairs, sizes = np.array([starts, ends])[sides], np.array([lengths, shifted])[sides]
        to_border(self._language, pairs, sizes, self._rng)
        pairs, sizes = pairs[sides], sizes[sides]
        return pairs[0], sizes[0], self._language.spell(pairs[1], sizes[1])

    def _strings(
        self, labels: Array, lengths: Array, choose: Callable[[Array, Array], Array]
    ) -> Array:
        """A string for each label. Its length is chosen again until its class has one there.

        The rows of a rare class wait, so that all are drawn together at the end.
        """
        tokens = np.zeros((len(labels), max(1, self._lengths[-1])), self._language.index_type)
        is_rare = np.zeros(len(labels), bool)
        slots = np.arange(len(labels))
        while len(slots):
            empty = slots[~self.possible[labels[slots], lengths[slots]]]
            for label in (0, 1):
                if len(some := empty[labels[empty] == label]):
                    lengths[some] = choose(self._candidates(label), lengths[some])
            keys = 2 * lengths + labels
            slots = self._common.fill(tokens, slots, keys)
            for key in sorted(set(keys[slots].tolist())):
                self._seek_member(*divmod(key, 2))
            is_rare[slots] = self.possible[labels[slots], lengths[slots]]
            slots = slots[~is_rare[slots]]
        for label, members in self._rare.items():
            if len(slots := np.flatnonzero(is_rare & (labels == label))):
                tokens[slots] = drawn = members.draw(lengths[slots], tokens.shape[1])
                if (self._language.accepts(drawn, lengths[slots]) != label).any():
                    raise AssertionError("the evaluator disagrees with a string's label")
        return tokens

    def _seek_member(self, length: int, label: int) -> None:
        """Make a rare class ready to draw at this length, or strike the length out."""
        if self.possible[label, length]:
            with Deadline(self._timeout).enforced() as deadline:
                gap = self._rare_class(label, deadline).gap(length, deadline)
            self.possible[label, length : length + gap] = False

    def _rare_class(self, label: int, deadline: Deadline) -> "RareClass | OrderedClass":
        if label not in self._rare:  # the checker is slow to import, and most samples need none
            from fologic.checker.counts.space import counting_circuit
            from fologic.checker.machines.recogniser import recogniser_of
            from fologic.sampling.ordered import OrderedClass
            from fologic.sampling.rare import RareClass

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
