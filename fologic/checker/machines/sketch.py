"""A finite automaton that can follow every run of a machine, and some runs that it does not have.

A little outside its window, a counter keeps only its remainder by some period. If the sketch cannot
accept from a state, then neither can the machine, at any length.

With the limits 0 and 3 and the period 2, the values 3, 5, 7, … fold to 3, and 4, 6, 8, … to 4. So a
step down from the folded 3 leads to 2, or to 4, because that 3 may stand for 5.
"""

from collections.abc import Generator, Hashable
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.machines.machine import Memory
from fologic.checker.machines.simulator import LONGEST, Simulator, keys_of
from fologic.circuit.bounds import Interval
from fologic.circuit.stages import sources_of
from fologic.deadline import check_deadline

DEAD = -1


class _Folding(NamedTuple):
    low: Array
    high: Array
    period: int

    def __call__(self, states: Array) -> Array:
        inside = states.clip(self.low, self.high)
        if self.period == 1:
            return inside
        return inside + np.sign(states - inside) * (abs(states - inside) % self.period)


@dataclass
class Sketch:
    folded: _Folding
    numbers: dict[Hashable, int]
    steps: Array  # for each state by its number, and last for all those that were never reached

    def distance(self, states: Array) -> Array:
        """A lower bound on the symbols from each state to acceptance, or DEAD for no way."""
        keys = keys_of(self.folded(states))
        return self.steps[np.fromiter(map(self.numbers.get, keys, repeat(-1)), int)]

    @property
    def is_empty(self) -> bool:
        return bool((self.steps == DEAD).all())


def hopeful(
    simulator: Simulator, sketch: Sketch | None, states: Array, remaining: int | None
) -> tuple[Array, Array]:
    """The columns that may accept within `remaining` symbols, and how many each needs at least."""
    columns = np.flatnonzero(simulator.may_accept(states, remaining))
    steps = sketch.distance(states[:, columns]) if sketch else np.zeros_like(columns)
    is_near = (steps != DEAD) & (remaining is None or steps <= remaining)
    return columns[is_near], steps[is_near]


def sketch_of(simulator: Simulator, most_numbers: int) -> Sketch | None:
    steps = sketching(simulator, 1, 1, most_numbers)
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


def sketching(
    simulator: Simulator, margin: int, period: int, most_numbers: int
) -> Generator[None, None, Sketch | None]:
    """Yields between steps, and returns the sketch, or None if it is too large or there is none."""
    limits = _limits(simulator, margin)
    most = most_numbers // (len(simulator.registers) + 8)
    if limits is None or (frontier := _starts(simulator, limits, period, most)) is None:
        return None
    low, high = (simulator.column([limit[side] for limit in limits]) for side in (0, 1))
    folded = _Folding(low, high, period)
    numbers: dict[Hashable, int] = {}
    found: list[Array] = []
    accepting, sources, targets = [], [np.zeros(0, int)], [np.zeros(0, int)]

    def numbered(states: Array) -> tuple[Array, Array]:
        """Which states may still accept, and their numbers. The new ones are `found`."""
        is_alive, known = simulator.may_accept(states, None), len(numbers)
        states = folded(states[:, is_alive])
        given = np.array([numbers.setdefault(key, len(numbers)) for key in keys_of(states)], int)
        values, columns = np.unique(given, return_index=True)
        found.append(states[:, columns[values >= known]])
        return is_alive, given

    numbered(frontier)
    while (frontier := np.hstack(found)).shape[1]:
        found.clear()
        own = np.arange(len(numbers) - frontier.shape[1], len(numbers))
        accepting.append(own[simulator.accepts(frontier)])
        if (spread := _beyond(simulator, frontier, own, limits, period, most)) is None:
            return None
        unfolded, origins = spread
        for edges, states in simulator.successors(unfolded):
            is_alive, given = numbered(states)
            sources.append(origins[edges[is_alive] // len(simulator.classes)])
            targets.append(given)
            most_numbers -= len(edges)
            if len(numbers) > most or most_numbers < 0:
                return None
            yield
    ends = np.concatenate([np.zeros(0, int), *accepting])
    steps = _steps_to(ends, np.concatenate(sources), np.concatenate(targets), len(numbers) + 1)
    return Sketch(folded, numbers, steps)


def _limits(simulator: Simulator, margin: int) -> list[Interval] | None:
    """Where each register is kept exactly, or None if some counter has no window."""
    limits = []
    for register in simulator.registers:
        if isinstance(register, Memory):
            limits.append(Interval(0, register.size - 1))
        elif window := simulator.machine.windows.get(register):
            limits.append(Interval(window.low - margin, window.high + margin))
        else:
            return None
    return limits


def _starts(simulator: Simulator, limits: list[Interval], period: int, most: int) -> Array | None:
    """A guess past every limit starts as one near the limit does, unless it meets another guess."""
    reach = 1
    for start, limit in zip(simulator.machine.starts, limits, strict=True):
        guesses = sources_of([start])
        reach = max(reach, (limit.reach + period) * len(guesses))
        if len(guesses) > 1 or reach > LONGEST:
            return None
    ranges = simulator.guess_ranges(LONGEST)
    return simulator.starts([Interval(max(a, -reach), min(b, reach)) for a, b in ranges], most)


def _beyond(
    simulator: Simulator,
    states: Array,
    numbers: Array,
    limits: list[Interval],
    period: int,
    most: int,
) -> tuple[Array, Array] | None:
    """With the values that a folded one stands for, as far out as one symbol can come back."""
    for row, (register, limit) in enumerate(zip(simulator.registers, limits, strict=True)):
        change = simulator.machine.change(register) or Interval(0, 0)
        for end, sign, room in ((limit.high, 1, -change.low), (limit.low, -1, change.high)):
            laps = -(-room // period)
            if laps > 0 and len(columns := np.flatnonzero(sign * (states[row] - end) >= 0)):
                if len(numbers) + laps * len(columns) > most:
                    return None
                more = states[:, columns.repeat(laps)]
                more[row] += sign * period * np.tile(np.arange(1, laps + 1), len(columns))
                states = np.hstack([states, more])
                numbers = np.concatenate([numbers, numbers[columns].repeat(laps)])
    return states, numbers


def _steps_to(ends: Array, sources: Array, targets: Array, size: int) -> Array:
    """For each state, the fewest edges to one of `ends`, by a search backwards from those."""
    order = targets.argsort()
    sources, firsts = sources[order], targets[order].searchsorted(np.arange(size + 1))
    steps, level = np.full(size, DEAD), 0
    while len(ends):
        check_deadline()
        steps[ends], level = level, level + 1
        sizes = firsts[ends + 1] - firsts[ends]
        edges = (firsts[ends + 1] - sizes.cumsum()).repeat(sizes) + np.arange(sizes.sum())
        ends = np.unique(sources[edges][steps[sources[edges]] == DEAD])
    return steps
