"""A counter machine: all that the search, the proofs and the sampler read.

Its state is a few integer registers. The circuit's gates compute the next state from those and
from tables of the symbol's `Weights`, and the verdict from the registers alone.

Dyck-1 has two counters. `depth` gains 1 for an a and -1 for a b. `dips` gains 1 for a symbol that
leaves `depth` below 0. The machine accepts if both are 0. An offset or a MOD would add a memory.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from fologic.circuit import nodes
from fologic.circuit.bounds import Interval, bounds, hull, sum_range
from fologic.circuit.nodes import Affine, Bit, Choice, Total
from fologic.circuit.stages import gates_of, sources_of, symbol_classes
from fologic.deadline import check_deadline
from fologic.logic.dag import Vertex, interned
from fologic.logic.syntax import Weights
from fologic.regular.automaton import Automaton

Signal: TypeAlias = Any  # a gate, a table of weights or a register


@interned
class Guess(Vertex):
    """The value that a wire will have at the end. The machine starts once for each value.

    The verdict must check the guess, so that a string has at most one accepting run.
    """

    wire: Bit | Total

    def range(self, longest: int, shortest: int = 0) -> Interval:
        low, high = bounds([self.wire], longest)[self.wire]
        if isinstance(self.wire, Total) and self.wire.region is nodes.ALWAYS:
            table = self.wire.weights
            low += shortest * max(0, bounds([table], longest)[table].low)
        return Interval(low, high)


@interned
class Counter(Vertex):
    """A register to which each symbol adds `change`, a bounded number that does not read it."""

    start: Signal  # a linear form in guesses, which is 0 if there are none
    change: Signal


@interned
class Memory(Vertex):
    """A register that holds one of 0 to size - 1, and starts at 0."""

    name: Hashable
    size: int


@dataclass(frozen=True)
class Machine:
    """Registers are interned, so a product only joins the verdicts and merges `memories`."""

    symbols: Sequence[str]
    accepts: Signal
    memories: Mapping[Memory, Signal]  # the next value of each
    automata: Mapping[Memory, Automaton] = field(default_factory=dict)  # the same, as a table

    @cached_property
    def updates(self) -> dict[Signal, Signal]:
        """The next value of each register that the verdict depends on."""
        updates: dict[Signal, Signal] = {}
        readers = [self.accepts]
        while readers:
            check_deadline()
            sources: list[Signal] = sources_of(readers)
            new = [s for s in sources if isinstance(s, Counter | Memory) and s not in updates]
            readers = [self._update(register) for register in new]
            updates.update(zip(new, readers, strict=True))
        return updates

    def _update(self, register: Signal) -> Signal:
        if isinstance(register, Memory):
            return self.memories[register]
        return Affine(((1, register), (1, register.change)), 0)

    @cached_property
    def starts(self) -> list[Signal]:
        return [r.start if isinstance(r, Counter) else Affine((), 0) for r in self.updates]

    @cached_property
    def guesses(self) -> list[Signal]:
        return sources_of(self.starts)

    @property
    def guesses_numbers(self) -> bool:
        """If so, there are infinitely many states to start from."""
        return any(isinstance(guess.wire, Total) for guess in self.guesses)

    @cached_property
    def tables(self) -> list[Weights]:
        return [s for s in sources_of(self.updates.values()) if isinstance(s, Weights)]

    @cached_property
    def classes(self) -> dict[tuple[int, ...], list[str]]:
        """The symbols that act alike, under their weight in each table."""
        return symbol_classes(self.tables, self.symbols)

    @cached_property
    def gates(self) -> list[Signal]:
        return gates_of([self.accepts, *self.updates.values()])

    @cached_property
    def ranges(self) -> dict[Signal, Interval]:
        """The range of each number that stays bounded however long the string is."""
        known: dict[Signal, Interval] = {
            m: Interval(0, m.size - 1) for m in self.updates if isinstance(m, Memory)
        }
        for table, weights in zip(self.tables, zip(*self.classes, strict=True), strict=True):
            known[table] = Interval(min(weights), max(weights))
        for gate in self.gates:
            if isinstance(gate, Affine) and all(n in known for n in gate.children):
                known[gate] = sum_range([(c, known[n]) for c, n in gate.terms], gate.constant)
            elif isinstance(gate, Choice) and {gate.then, gate.otherwise} <= known.keys():
                known[gate] = hull(known[gate.then], known[gate.otherwise])
        return known

    @cached_property
    def windows(self) -> dict[Counter, Interval]:
        """For a counter that is only compared with bounded numbers, where its value matters.

        No reader tells the values from the upper end on apart, nor those up to the lower end.
        A counter that is only read as `x > 5` has the window 0 to 6.
        """
        windows: dict[Signal, Interval | None] = {}

        def widen(number: Signal, window: Interval | None) -> None:
            old = windows.get(number, Interval(0, 0))
            windows[number] = old and window and hull(old, window)

        for gate in reversed(gates_of([self.accepts, *map(self._read_by, self.updates)])):
            if isinstance(gate, nodes.Positive | nodes.Zero):
                widen(gate.operand, Interval(-isinstance(gate, nodes.Zero), 1))
            elif isinstance(gate, Choice):
                widen(gate.then, windows.get(gate))
                widen(gate.otherwise, windows.get(gate))
            elif isinstance(gate, Affine):
                free = [(c, n) for c, n in gate.terms if n not in self.ranges]
                bounded = [(c, self.ranges[n]) for c, n in gate.terms if n in self.ranges]
                window = windows.get(gate) if len(free) == 1 else None
                rest = sum_range(bounded, gate.constant)
                for c, number in free:
                    widen(number, window and _solved(c, rest, window))
        return {c: window for c, window in windows.items() if isinstance(c, Counter) and window}

    def _read_by(self, register: Signal) -> Signal:
        return register.change if isinstance(register, Counter) else self.memories[register]

    def change(self, register: Signal) -> Interval | None:
        """What one symbol can add to a counter. A memory has none."""
        return self.ranges[register.change] if isinstance(register, Counter) else None


def _solved(factor: int, rest: Interval, window: Interval) -> Interval:
    """The window of x, given that of factor · x + rest."""
    low = (window.low - rest.high) // abs(factor)
    high = -((rest.low - window.high) // abs(factor))
    return Interval(low, high) if factor > 0 else Interval(-high, -low)
