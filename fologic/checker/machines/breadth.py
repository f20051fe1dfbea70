"""Breadth-first search of a machine's states, which finds a shortest accepted string."""

from collections.abc import Callable, Hashable, Iterator

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.machines.simulator import LONGEST, Simulator, keys_of

_MOST_BYTES = 400_000_000
_BYTES_A_LAYER = 200


class Breadth:
    """No string shorter than `length` is accepted, from these starts and through states in `keep`.

    `keep` takes states and the length at which they were reached, and gives some of their columns.
    """

    def __init__(self, simulator: Simulator, keep: Callable[[Array, int], Array]) -> None:
        self._simulator, self._keep = simulator, keep
        self.most_states = _MOST_BYTES // (16 * len(simulator.registers) + 120)
        self._seen: set[Hashable] = set()
        self._arrivals: list[Array] = []  # for each layer, the edge into each state
        self.length = 0
        self.found: list[int] | None = None  # the classes of an accepted string
        self.is_exhausted = False

    def run(self, starts: Array) -> Iterator[None]:
        """Yields between steps. It ends with a string, with no new state, or out of room."""
        chunks = iter([(np.arange(starts.shape[1]), starts)])
        while self.length < min(LONGEST, _MOST_BYTES // _BYTES_A_LAYER):
            layer = []
            for edges, states in chunks:
                new = self._new(states)
                edges, states = edges[new], states[:, new]
                if (accepted := self._simulator.accepts(states)).any():
                    self.found = self._path(int(edges[accepted.argmax()]))
                    return
                if len(self._seen) > self.most_states:
                    return
                layer.append((edges, states))
                yield
            edges, states = map(np.hstack, zip(*layer, strict=True))
            if not len(edges):
                self.is_exhausted = True
                return
            self._arrivals.append(edges)
            self.length += 1
            chunks = self._simulator.successors(states)

    def _new(self, states: Array) -> Array:
        kept, new = self._keep(states, self.length), []
        for column, key in zip(kept.tolist(), keys_of(states[:, kept]), strict=True):
            if key not in self._seen:
                self._seen.add(key)
                new.append(column)
        return np.array(new, int)

    def _path(self, edge: int) -> list[int]:
        classes = []
        for arrivals in reversed(self._arrivals):
            state, symbol_class = divmod(edge, len(self._simulator.classes))
            classes.append(symbol_class)
            edge = int(arrivals[state])
        return classes[::-1]
