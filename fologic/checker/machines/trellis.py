"""The states after each number of symbols, with how many strings lead to each.

Walking back from the accepting states of a layer draws its accepted strings uniformly. A layer that
is too wide keeps only some states, and from then on the trellis holds only some of the strings.
"""

from typing import NamedTuple

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.machines.simulator import Simulator, distinct
from fologic.checker.machines.sketch import Sketch, hopeful


class _Lottery(NamedTuple):
    """For each of some groups, a draw among its prizes.

    If group 0 has two equal prizes and group 1 has one, the thresholds are 0.5, 1 and 2.
    """

    prizes: Array
    thresholds: Array  # the group's number, plus the chance of this prize or an earlier one
    firsts: Array  # where each group starts
    most: int  # prizes in a group

    def draw(self, groups: Array, rng: np.random.Generator) -> Array:
        """By bisection within each group, since most have only a few prizes."""
        tickets = groups + rng.uniform(1e-9, 1 - 1e-9, len(groups))  # clear of rounding errors
        places = self.firsts.take(groups)
        for bit in reversed(range((self.most - 1).bit_length())):
            last = self.thresholds[(1 << bit) - 1 :].take(places, mode="clip")
            places += (last < tickets) * np.int32(1 << bit)
        return self.prizes.take(places)


def _lottery(prizes: Array, groups: Array, weights: Array) -> tuple[_Lottery, Array]:
    """Also each group's whole weight. Weights are logarithms, and no group is empty."""
    order = groups.argsort(kind="stable")
    groups, weights = groups[order], weights[order]
    firsts = np.flatnonzero(np.diff(groups, prepend=-1))
    totals = np.logaddexp.reduceat(weights, firsts)
    chances = np.exp(weights - totals[groups])
    chances /= np.add.reduceat(chances, firsts)[groups]
    so_far = chances.cumsum()
    thresholds = groups + (so_far - (so_far - chances)[firsts][groups])
    prizes, most = prizes[order].astype(np.int32), int(np.bincount(groups).max())
    return _Lottery(prizes, thresholds, firsts.astype(np.int32), most), totals


class Trellis:
    """For strings with one of these lengths, with up to `width` states a layer."""

    def __init__(
        self,
        simulator: Simulator,
        sketch: Sketch | None,
        lengths: range,
        width: int,
        rng: np.random.Generator,
    ) -> None:
        self._simulator, self._sketch, self._rng = simulator, sketch, rng
        self._longest, self._width = lengths[-1], width
        self._class_weights = np.log([len(alike) for alike in simulator.classes])
        self._arrivals: list[_Lottery] = []  # for each layer, of the edge into each state
        self._ends: dict[int, _Lottery] = {}
        self.length = -1  # of the last layer
        self.complete_below = lengths.stop  # every accepted string that is shorter is held

        ranges = simulator.guess_ranges(lengths[-1], lengths[0])
        states = simulator.starts(ranges, 4 * width)
        if states is None:
            states, self.complete_below = simulator.some_starts(ranges, 4 * width, rng), 0
        self._add_layer(np.arange(states.shape[1]), states, np.zeros(states.shape[1]))

    def has(self, length: int) -> bool:
        return length in self._ends

    def grow(self) -> bool:
        """Add a layer, unless no longer string is accepted."""
        if self.length == self._longest or not len(self._weights):
            return False
        edges, states = map(np.hstack, zip(*self._simulator.successors(self._states), strict=True))
        self._add_layer(edges, states, (self._weights[:, None] + self._class_weights).ravel())
        return True

    def _add_layer(self, edges: Array, states: Array, weights: Array) -> None:
        """Each edge leads to a column of `states`. A weight is the log of a number of strings."""
        self.length += 1
        columns, targets = distinct(states)
        kept = self._chosen(states[:, columns])
        self._states, self._weights = states[:, columns[kept]], np.zeros(0)
        if not len(kept):
            return
        places = np.full(len(columns), -1)
        places[kept] = np.arange(len(kept))
        used = places[targets] >= 0
        arrivals, self._weights = _lottery(edges[used], places[targets[used]], weights[used])
        self._arrivals.append(arrivals)
        if len(ends := np.flatnonzero(self._simulator.accepts(self._states))):
            self._ends[self.length], _ = _lottery(ends, np.zeros_like(ends), self._weights[ends])

    def _chosen(self, states: Array) -> Array:
        """Those that may still accept. Of too many, half are the nearest, and half are random."""
        alive, steps = hopeful(self._simulator, self._sketch, states, self._longest - self.length)
        if len(alive) <= self._width:
            return alive
        self.complete_below = min(self.complete_below, self.length)
        order = self._rng.permutation(len(alive))
        alive, half = alive[order], self._width // 2
        ranked = (self._simulator.shortfall(states[:, alive]) + steps[order]).argsort(kind="stable")
        return alive[np.concatenate([ranked[:half], np.sort(ranked[half:])[:half]])]

    def draw(self, lengths: Array) -> Array:
        """An accepted string of each length, which it must have: classes of symbols, end to end."""
        order = np.argsort(-lengths, kind="stable")
        starts, falling = (lengths.cumsum() - lengths)[order], lengths[order]
        strings, states = np.empty(lengths.sum(), np.int32), np.zeros(0, np.int32)
        for length in range(int(lengths.max(initial=0)), 0, -1):
            if joining := np.count_nonzero(falling == length):
                ends = self._ends[length].draw(np.zeros(joining, int), self._rng)
                states = np.concatenate([states, ends])
            edges = self._arrivals[length].draw(states, self._rng)
            states, classes = np.divmod(edges, len(self._class_weights))
            strings[starts[: len(states)] + length - 1] = classes
        return strings
