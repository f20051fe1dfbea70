"""A bounded space on NumPy arrays, to judge many tallies at once."""

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.arrays import array_function, exact_type
from fologic.checker.counts.positions import size
from fologic.checker.counts.space import Space
from fologic.circuit.bounds import largest_value
from fologic.circuit.stages import gates_of


class Judge:
    """Works on `values`, which has a row for each count and a column for each string."""

    def __init__(self, space: Space) -> None:
        assert space.longest is not None
        self._space = space
        gates = gates_of([space.circuit])
        self.cost = len(space.counts) + sum(len(gate.children) for gate in gates)
        self._dtype = exact_type(largest_value([space.circuit], space.longest))
        self._gates = array_function([space.circuit], space.counts, self._dtype)

    def weights(self, cell: int) -> Array:
        """The values that one position of a cell adds, with a column for each class."""
        _, readers, classes = self._space.sectors[cell]
        table = np.zeros((len(self._space.counts), len(classes)), self._dtype)
        table[readers] = np.array(list(classes), self._dtype).T
        return table

    def blind(self, length: int) -> Array:
        """The values that follow from the length, as a column."""
        column = np.zeros((len(self._space.counts), 1), self._dtype)
        for index, positions in self._space.blind.items():
            column[index] = size(positions, length)
        return column

    def accepts(self, values: Array) -> Array:
        return np.broadcast_to(self._gates(values)[0], values.shape[1])
