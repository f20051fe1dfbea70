"""Drawing from a class however rare: Z3 finds some members, and a random walk spreads them."""

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.counts.encoding import Encoding
from fologic.checker.counts.judge import Judge
from fologic.checker.counts.positions import size
from fologic.checker.counts.space import Space
from fologic.checker.solver import Solver
from fologic.circuit.nodes import Bit
from fologic.deadline import Deadline
from fologic.sampling.language import Language

_EFFORT = 50_000  # of Z3's steps, for a question that need not be answered
_NUMBERS_FROM_Z3 = 1024  # in all the tallies, but each length gets one at least
_MOST_STEPS = 512
_EDITS_A_STEP = 3  # at most; keeping an equation true takes several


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
        self._longest, alphabet = lengths[-1], language.alphabet
        self._label = label
        space = Space(circuit, alphabet.symbols, self._longest)
        encoding = Encoding(space)
        self._solver = Solver(encoding.lines(), deadline, repeatable=True)
        self._judge = Judge(space)
        self._cell_at = space.cell_at()
        self._names = [name for names in encoding.tally for name in names]
        self._weights = np.hstack([self._judge.weights(cell) for cell in range(len(space.sectors))])

        bins = [
            (cell, alike)
            for cell, sector in enumerate(space.sectors)
            for alike in sector.classes.values()
        ]
        self._cells = [space.sectors[cell].cell for cell, _ in bins]
        self._members = [np.array([*map(alphabet.index, alike)]) for _, alike in bins]
        self._bin_of = np.zeros((len(space.sectors), len(alphabet)), int)
        for index, (cell, _) in enumerate(bins):
            self._bin_of[cell, self._members[index]] = index
        self._tallies: dict[int, list[Array]] = {}
        self.missed: set[int] = set()  # Z3 settles every length, so there are none
        self._quota = max(1, _NUMBERS_FROM_Z3 // (len(bins) * len(lengths)))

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

    def draw(self, lengths: Array) -> Array:
        """A member for each length, none of which is in a gap."""
        tokens = np.empty(lengths.sum(), self._language.index_type)
        starts = lengths.cumsum() - lengths
        values = np.empty((len(self._weights), len(lengths)), self._weights.dtype)
        for length in np.unique(lengths).tolist():
            rows, known = np.flatnonzero(lengths == length), self._tallies[length]
            for _ in range(min(len(rows) - 1, self._quota - len(known))):
                self._solver.deadline = Deadline(self._timeout)
                self._find_tally(length)
            turns = self._rng.integers(len(known)) + np.arange(len(rows))
            for turn, tally in enumerate(known):
                if len(sharing := rows[turns % len(known) == turn]):
                    places = starts[sharing, None] + np.arange(length)
                    tokens[places] = self._arranged(tally, len(sharing), length)
                    values[:, sharing] = self._weights @ tally[:, None] + self._judge.blind(length)
        self._walk(tokens, starts, lengths, values)
        return self._language.spell_checked(tokens, lengths, self._label)

    def _arranged(self, tally: Array, rows: int, length: int) -> Array:
        """Strings drawn uniformly from those with this tally."""
        by_bin = [np.empty((rows, 0), int)]
        for index in np.flatnonzero(tally):
            by_bin.append(self._rng.choice(self._members[index], (rows, tally[index])))
        # Bins are in the order of their cells, so each cell's positions are shuffled in place.
        places = np.argsort(self._cell_at[:length] + self._rng.random((rows, length)) / 2, axis=1)
        strings = np.empty((rows, length), int)
        np.put_along_axis(strings, places, np.hstack(by_bin), axis=1)
        return strings

    def _walk(self, tokens: Array, starts: Array, lengths: Array, values: Array) -> None:
        """Replace symbols at random, and undo each step that leaves the class.

        A long walk ends where most members are, so some are short, to keep unusual counts too.
        """
        steps = np.minimum(8 * lengths, _MOST_STEPS) * self._rng.random(len(lengths)) ** 2
        for step in range(int(steps.max(initial=0))):
            rows = np.flatnonzero(steps > step)
            proposed, edits = values[:, rows], []
            for _ in range(1 + step % _EDITS_A_STEP):
                positions = self._rng.integers(lengths[rows])
                places, cells = starts[rows] + positions, self._cell_at[positions]
                old, new = tokens[places], self._language.random(self._rng, len(rows))
                tokens[places] = new
                proposed += self._weights[:, self._bin_of[cells, new]]
                proposed -= self._weights[:, self._bin_of[cells, old]]
                edits.append((places, old))
            kept = self._judge.accepts(proposed)
            values[:, rows[kept]] = proposed[:, kept]
            for places, old in reversed(edits):
                tokens[places[~kept]] = old[~kept]
