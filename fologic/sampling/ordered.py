"""Drawing from a rare class with order or patterns, by counting the runs of its machine.

The draw is uniform at each length while all the states fit in the trellis. Past that it leans
towards small counters, so random edits that keep the label spread the strings again. A length can
then be missed, and it is called empty only if that has been shown.
"""

from functools import cached_property

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.counts.encoding import Encoding
from fologic.checker.counts.space import Space
from fologic.checker.machines.recogniser import Recogniser
from fologic.checker.machines.simulator import Simulator
from fologic.checker.machines.sketch import sketch_of
from fologic.checker.machines.trellis import Trellis
from fologic.checker.machines.unrolling import Unrolling
from fologic.checker.solver import Solver
from fologic.deadline import Deadline
from fologic.errors import LimitError
from fologic.sampling.edits import wander
from fologic.sampling.language import Language

MAX_LENGTH = 100_000
_EDGES = 4_000_000  # in all the layers of a trellis
_NARROWEST, _NARROW, _WIDEST = 8, 32, 8192
_SKETCH_NUMBERS = 1_000_000
_EFFORT = 3_000_000  # of Z3's steps, at a length where the trellis has lost every string
_FAILURES = 3  # in a row, after which a trellis for one length, or Z3, is not tried again


class OrderedClass:
    """The strings with one label, which the recogniser accepts."""

    def __init__(
        self,
        recogniser: Recogniser,
        language: Language,
        label: int,
        lengths: range,
        rng: np.random.Generator,
        deadline: Deadline,
    ) -> None:
        self._machine, self._relaxed = recogniser
        self._language, self._label = language, label
        self._longest, self._rng, self._deadline = lengths[-1], rng, deadline
        self._simulator = simulator = Simulator(self._machine)
        layers = _EDGES // len(simulator.classes)
        if self._longest > (limit := min(MAX_LENGTH, layers)):
            raise LimitError(
                f"a rare class of this sentence is drawn at lengths of up to {limit:,}, "
                f"not {self._longest:,}"
            )
        width = min(max(layers // (self._longest + 1), _NARROWEST), _WIDEST)
        self._sketch = sketch_of(simulator, _SKETCH_NUMBERS)
        self._trellis = self._grown(lengths, width)
        self._seeds: dict[int, Array] = {}  # a few strings of a length that the trellis has lost
        self._failures = {self._by_own_trellis: 0, self._by_z3: 0}
        self.missed: set[int] = set()  # lengths with no string found, and not shown to be empty

    def _grown(self, lengths: range, width: int) -> Trellis:
        trellis = Trellis(self._simulator, self._sketch, lengths, width, self._rng)
        while trellis.grow():
            pass
        return trellis

    def gap(self, length: int, deadline: Deadline) -> int:
        """1 if no member of this length can be drawn, and otherwise 0."""
        self._deadline = deadline
        if self._trellis.has(length) or length in self._seeds:
            return 0
        if length < self._trellis.complete_below or not self._counts_allow(length):
            return 1
        # Each method says whether there is a member, or gives None if it cannot tell.
        for method, failures in self._failures.items():
            if failures < _FAILURES:
                is_found = method(length)
                self._failures[method] = failures + 1 if is_found is None else 0
                if is_found is not None:
                    return int(not is_found)
        self.missed.add(length)
        return 1

    @cached_property
    def _counts(self) -> Solver:
        space = Space(self._relaxed(), self._machine.symbols, self._longest)
        return Solver(Encoding(space).lines(), self._deadline, repeatable=True)

    def _counts_allow(self, length: int) -> bool:
        self._counts.deadline = self._deadline
        return self._counts.attempt(f"(= n {length})", _EFFORT) is not False

    def _by_own_trellis(self, length: int) -> bool | None:
        trellis = self._grown(range(length, length + 1), _NARROW)
        if trellis.has(length):
            self._seeds[length] = trellis.draw(np.full(_NARROW, length)).reshape(_NARROW, length)
            return True
        return False if length < trellis.complete_below else None

    def _by_z3(self, length: int) -> bool | None:
        unrolling = Unrolling(self._machine, self._deadline, repeatable=True)
        is_found = unrolling.attempt(length, _EFFORT) if length <= unrolling.longest else None
        if is_found:
            self._seeds[length] = np.array([unrolling.classes(length)], int)
        return is_found

    def draw(self, lengths: Array, width: int) -> Array:
        """A member for each length, none of which is in a gap."""
        classes = np.zeros((len(lengths), width), np.int32)
        is_lost = np.isin(lengths, list(self._seeds))
        held = lengths * ~is_lost
        classes[np.arange(width) < held[:, None]] = self._trellis.draw(held)
        for row in np.flatnonzero(is_lost):
            classes[row, : lengths[row]] = self._rng.choice(self._seeds[lengths[row]])
        tokens = self._language.among(self._simulator.classes, classes, self._rng)
        biased = lengths * (lengths >= self._trellis.complete_below)
        wander(self._language, tokens, biased, self._label, self._rng)
        return tokens
