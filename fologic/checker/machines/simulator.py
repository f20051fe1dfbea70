"""A machine on NumPy arrays. `states` has a row for each register and a column for each state."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import count
from math import prod
from typing import Any

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.arrays import array_function, exact_type
from fologic.checker.machines.estimates import may_accept, shortfall
from fologic.checker.machines.machine import Counter, Guess, Machine, Memory, Signal
from fologic.circuit.bounds import Interval
from fologic.circuit.nodes import Affine
from fologic.circuit.stages import gates_of, sources_of
from fologic.deadline import check_deadline
from fologic.logic.dag import walk
from fologic.logic.syntax import Weights

LONGEST = 10_000_000  # no longer string is run, which bounds the registers
_NUMBERS_A_CHUNK = 1 << 21
_REMAINING = Memory("remaining", LONGEST + 1)


class Simulator:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.registers = list(machine.updates)
        self.classes = list(machine.classes.values())
        estimates = [may_accept(machine), may_accept(machine, _REMAINING), shortfall(machine)]
        signals = [machine.accepts, *estimates]
        self._dtype = exact_type(_largest(machine, signals))
        self._accepts, self._may_ever, self._may_within, self._shortfall = (
            self._function([signal], [*self.registers, _REMAINING]) for signal in signals
        )
        # An automaton has a gate for each of its states, so its moves are looked up instead.
        self._moves = {
            row: np.array(own.moves)[:, [own.class_of[alike[0]] for alike in self.classes]]
            for row, register in enumerate(self.registers)
            if (own := machine.automata.get(register))
        }
        updates = [r if r in machine.automata else update for r, update in machine.updates.items()]
        tables = [source for source in sources_of(updates) if isinstance(source, Weights)]
        self._next = self._function(updates, [*self.registers, *tables])
        self._start = self._function(machine.starts, machine.guesses)
        self._weights = [
            np.array([table.of(alike[0]) for alike in self.classes], self._dtype)
            for table in tables
        ]
        cost = len(self.registers) + len(gates_of([*signals, *updates]))
        self._chunk = max(1, _NUMBERS_A_CHUNK // (cost * len(self.classes)))

    def _function(self, outputs: Sequence[Signal], inputs: Sequence[Signal]) -> Any:
        check_deadline()
        return array_function(outputs, inputs, self._dtype)

    def column(self, numbers: Sequence[int]) -> Array:
        return np.array(numbers, self._dtype).reshape(-1, 1)

    @cached_property
    def _saturation(self) -> list[tuple[int, Any, int]]:
        """A counter that cannot come back is held at the end of its window, which loses nothing."""
        limits: list[tuple[int, Any, int]] = []
        for row, register in enumerate(self.registers):
            window, change = self.machine.windows.get(register), self.machine.change(register)
            if window and change:
                limits += [(row, np.minimum, window.high)] * (change.low >= 0)
                limits += [(row, np.maximum, window.low)] * (change.high <= 0)
        return limits

    def _states(self, rows: list[Any], shape: tuple[int, ...]) -> Array:
        states = np.empty((len(rows), *shape), self._dtype)
        for index, row in enumerate(rows):
            states[index] = row
        for index, limit, end in self._saturation:
            limit(states[index], end, out=states[index])
        return states.reshape(len(rows), prod(shape))

    def guess_ranges(self, longest: int, shortest: int = 0) -> list[Interval]:
        return [guess.range(longest, shortest) for guess in self.machine.guesses]

    def starts(self, ranges: Sequence[Interval], most: int) -> Array | None:
        """The first state for all guesses in these ranges, or None if there are too many."""
        sizes = [high - low + 1 for low, high in ranges]
        if prod(sizes) > most:
            return None
        ranks, guesses = np.arange(prod(sizes)), []
        for size, (low, _) in zip(sizes, ranges, strict=True):
            ranks, digits = divmod(ranks, size)
            guesses.append(digits.astype(self._dtype) + low)
        return self._states(self._start(guesses), ranks.shape)

    def some_starts(self, ranges: Sequence[Interval], size: int, rng: np.random.Generator) -> Array:
        """The first state for random guesses in these ranges, which may be wider than int64."""
        shares = rng.integers(1 << 16, size=(len(ranges), size)).astype(object)
        pairs = zip(ranges, shares, strict=True)
        guesses = [low + (share * (high - low + 1) >> 16) for (low, high), share in pairs]
        return self._states(self._start([g.astype(self._dtype) for g in guesses]), (size,))

    def successors(self, states: Array) -> Iterator[tuple[Array, Array]]:
        """In chunks: edges, each as state · classes + class, and the states that they lead to."""
        classes = len(self.classes)
        for first in range(0, states.shape[1], self._chunk):
            check_deadline()
            some = states[:, first : first + self._chunk]
            rows = self._next([*some[:, :, None], *self._weights])
            for row, moves in self._moves.items():
                rows[row] = moves[some[row].astype(int)]
            edges = np.arange(first * classes, (first + some.shape[1]) * classes)
            yield edges, self._states(rows, (some.shape[1], classes))

    def accepts(self, states: Array) -> Array:
        return self._each(self._accepts, states, 0, bool)

    def may_accept(self, states: Array, remaining: int | None) -> Array:
        """False where no string of up to `remaining` symbols, or of any length, is accepted."""
        if remaining is None or remaining > LONGEST:
            return self._each(self._may_ever, states, 0, bool)
        return self._each(self._may_within, states, remaining, bool)

    def shortfall(self, states: Array) -> Array:
        return self._each(self._shortfall, states, 0, self._dtype)

    def _each(self, function: Any, states: Array, remaining: int, dtype: Any) -> Array:
        values, size = np.empty(states.shape[1], dtype), self._chunk * len(self.classes)
        for first in range(0, len(values), size):
            some = slice(first, first + size)
            values[some] = function([*states[:, some], remaining])[0]
        return values


def keys_of(states: Array) -> list[Hashable]:
    if states.dtype == object or not len(states):
        return list(map(tuple, states.T.tolist()))
    return np.ascontiguousarray(states.T).view(f"V{8 * len(states)}").ravel().tolist()


def distinct(states: Array) -> tuple[Array, Array]:
    """The columns at which the different states first stand, and each column's place in those."""
    firsts: dict[Hashable, int] = {}
    columns = np.fromiter(map(firsts.setdefault, keys_of(states), count()), int)
    is_first = columns == np.arange(len(columns))
    return np.flatnonzero(is_first), (is_first.cumsum() - 1)[columns]


def _largest(machine: Machine, outputs: list[Signal]) -> int:
    """A bound on every value, coefficient and partial sum."""
    sizes: dict[Signal, int] = {}
    for signal in walk([*machine.starts, *outputs, *machine.updates.values()]):
        if isinstance(signal, Affine):
            size = sum(abs(c) * sizes[number] for c, number in signal.terms) + abs(signal.constant)
        elif isinstance(signal, Counter):
            size = sizes[signal.start] + 2 * LONGEST * machine.ranges[signal.change].reach
        elif isinstance(signal, Guess):
            size = signal.range(LONGEST).reach
        elif isinstance(signal, Memory):
            size = signal.size
        elif isinstance(signal, Weights):
            size = machine.ranges[signal].reach
        else:
            size = max((sizes[operand] for operand in signal.children), default=1)
        sizes[signal] = max(1, size)
    return max(sizes.values())
