"""Drawing from a class however rare: Z3 finds some members, and a random walk spreads them."""

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.counts.encoding import Encoding
from fologic.checker.counts.positions import size
from fologic.checker.counts.space import Space
from fologic.checker.solver import Solver
from fologic.circuit.nodes import Bit
from fologic.deadline import Deadline
from fologic.sampling.edits import wander
from fologic.sampling.language import Language

_EFFORT = 50_000  # of Z3's steps, for a question that need not be answered
_NUMBERS_FROM_Z3 = 1024  # in all the tallies, but each length gets one at least


class RareClass:
    """The strings with one label, which `circuit` accepts. A bin is one cell's class of symbols."""

    def __init__(
        self,
        circuit: Bit,
        language: Language,
        label: int,
        lengths: range,
        rng: np.random.Generator,
        deadline: Deadline,
    ) -> None:
        self._language, self._rng, self._timeout = language, rng, deadline.seconds
        self._longest, self._label = lengths[-1], label
        space = Space(circuit, language.alphabet.symbols, self._longest)
        encoding = Encoding(space)
        self._solver = Solver(encoding.lines(), deadline, repeatable=True)
        self._cell_at = space.cell_at()
        self._names = [name for names in encoding.tally for name in names]
        self._cells = [sector.cell for sector in space.sectors for _ in sector.classes]
        self._bins = [alike for sector in space.sectors for alike in sector.classes.values()]
        self._tallies: dict[int, list[Array]] = {}
        self.missed: set[int] = set()  # Z3 settles every length, so there are none
        self._quota = max(1, _NUMBERS_FROM_Z3 // (len(self._bins) * len(lengths)))

    def gap(self, length: int, deadline: Deadline) -> int:
        """How many lengths in a row, from this one, are shown to have no member."""
        self._solver.deadline = deadline
        if length in self._tallies or self._find_tally(length):
            return 0
        end, width, is_growing = length + 1, 1, True
        while width and end <= self._longest:
            if self._solver.attempt(f"(<= {end} n {end + width - 1})", _EFFORT) is False:
                end += width
            else:
                is_growing = False
            width = 2 * width if is_growing else width // 2
        return end - length

    def _find_tally(self, length: int) -> bool:
        """Left alone, Z3 would give one corner of the class, so it is pushed towards others."""
        rng, solver, known = self._rng, self._solver, self._tallies.get(length)
        index = rng.integers(len(self._names))
        amount = known[rng.integers(len(known))][index] if known else 0
        room = size(self._cells[index].positions, length) - amount
        least = amount + 1 + int(room * rng.random() ** (3 if known else 1))
        is_found = solver.attempt(
            f"(and (= n {length}) (>= {self._names[index]} {least}))", _EFFORT
        )
        if not (is_found or (not known and solver.satisfiable(f"(= n {length})"))):
            return False
        self._tallies.setdefault(length, []).append(np.array(solver.values(self._names)))
        return True

    def draw(self, lengths: Array, width: int) -> Array:
        """A member for each length, none of which is in a gap."""
        rng, bins = self._rng, np.zeros((len(lengths), width), np.int32)
        each_bin = np.arange(len(self._bins))
        for length in np.unique(lengths).tolist():
            rows, known = np.flatnonzero(lengths == length), self._tallies[length]
            for _ in range(min(len(rows) - 1, self._quota - len(known))):
                self._solver.deadline = Deadline(self._timeout)
                self._find_tally(length)
            turns = (rng.integers(len(known)) + np.arange(len(rows))) % len(known)
            in_order = [each_bin.repeat(known[turn]) for turn in turns.tolist()]
            # Bins are in the order of their cells, so each cell's positions are shuffled in place.
            places = np.argsort(self._cell_at[:length] + rng.random((len(rows), length)) / 2)
            bins[rows[:, None], places] = in_order
        tokens = self._language.among(self._bins, bins, rng)
        wander(self._language, tokens, lengths, self._label, rng)
        return tokens
