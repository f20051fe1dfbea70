"""Strings as a circuit sees them: how many positions of each cell hold each class of symbol.

A cell is a set of positions that the circuit's counts do not tell apart, and a class is the symbols
that a cell's counts weigh alike. Z3 gets one integer for each pair, so a list of 3,000 words costs
what one word does.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fologic.checker.counts.positions import TOO_MANY, Cell, Positions, Venn, are_too_many
from fologic.circuit import to_circuit
from fologic.circuit.nodes import Bit
from fologic.circuit.stages import has_order, residues_of, symbol_classes, totals_of
from fologic.deadline import check_deadline
from fologic.errors import LimitError
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import Formula, Weights

# For each cell, how many of its positions hold a symbol of each of its classes.
Tally = list[list[int]]


def counting_circuit(sentence: Formula) -> Bit | None:
    """The sentence's circuit, or None if order or a pattern makes it more than a test of counts."""
    if patterns_in([sentence]) or has_order([circuit := to_circuit(sentence)]):
        return None
    return circuit


def is_too_fine(circuit: Bit, symbols: Sequence[str], longest: int | None) -> bool:
    """Whether the space is past its limit, where that can be told without building it."""
    moduli: dict[Weights, list[int]] = {}
    for count in totals_of([circuit]):
        if len(atoms := residues_of(count.region)) == 1:
            moduli.setdefault(count.weights, []).append(atoms[0].modulus)
    splitting = (table for table in moduli if len(set(map(table.of, symbols))) > 1)
    return are_too_many((modulus for table in splitting for modulus in moduli[table]), longest)


class Sector(NamedTuple):
    """A cell, the counts that read its symbols, and the symbols under their weights in those."""

    cell: Cell
    readers: list[int]
    classes: dict[tuple[int, ...], list[str]]


class Space:
    """The strings over `symbols` of up to `longest` positions, as tallies."""

    def __init__(self, circuit: Bit, symbols: Sequence[str], longest: int | None) -> None:
        if is_too_fine(circuit, symbols, longest):
            raise LimitError(TOO_MANY)
        self.circuit, self.symbols, self.longest = circuit, symbols, longest
        self.counts = totals_of([circuit])
        venn = Venn([count.region for count in self.counts], longest)
        tables = {count.weights for count in self.counts}
        weights = {table: set(map(table.of, symbols)) for table in tables}

        # A count that weighs all symbols alike follows from the length, and splits no cell.
        self.blind: dict[int, Positions] = {}
        readers: dict[Bit, list[int]] = {}
        for index, term in enumerate(self.counts):
            weight, *others = weights[term.weights]
            if others:
                readers.setdefault(term.region, []).append(index)
            else:
                self.blind[index] = {p: weight * c for p, c in venn.of[term.region].items()}

        self.sectors: list[Sector] = []
        classes: dict[tuple[Weights, ...], dict[tuple[int, ...], list[str]]] = {}
        for cell in venn.cells(readers):
            check_deadline()
            here = [index for region in cell.regions for index in readers[region]]
            key = tuple(self.counts[index].weights for index in here)
            if key not in classes:
                classes[key] = symbol_classes(key, symbols)
            self.sectors.append(Sector(cell, here, classes[key]))

    def cell_at(self) -> NDArray[np.intp]:
        """Each position's cell, in a bounded space."""
        assert self.longest is not None
        cells = np.zeros(self.longest, np.intp)
        for index, sector in enumerate(self.sectors):
            cells[sector.cell.members(self.longest)] = index
        return cells
