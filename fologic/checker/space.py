"""Strings as a circuit sees them: how many positions of each cell hold each class of symbol."""

from collections.abc import Iterable, Sequence, Set
from itertools import chain, count
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fologic.checker.positions import Cell, Positions, Venn
from fologic.circuit.analysis import counts_of, symbol_classes
from fologic.errors import FologicError
from fologic.logic.alphabet import named_symbols
from fologic.logic.syntax import Formula, Weights

# For each cell, how many of its positions hold a symbol of each of its classes.
Tally = list[list[int]]


def symbols_for(sentence: Formula, alphabet: Iterable[str] | None) -> list[str]:
    """A closed alphabet as it is; for an open one, the named symbols and one for all others."""
    if alphabet is None:
        named = named_symbols(sentence)
        words = ["other"] if any(len(symbol) > 1 for symbol in named) else []
        spare = chain(words, ascii_lowercase, map(chr, count(ord("α"))))
        taken = set(named)
        return [*named, next(s for s in spare if s not in taken and s.isalpha())]
    symbols = list(alphabet) if isinstance(alphabet, Iterable) else []
    if not symbols or not all(isinstance(symbol, str) for symbol in symbols):
        raise FologicError(
            f"an alphabet is a str of characters or a list of str tokens, not {alphabet!r}"
        )
    return sorted(symbols) if isinstance(alphabet, Set) else list(dict.fromkeys(symbols))


class Block(NamedTuple):
    """A cell, the counts that read its symbols, and the symbols under their weights in those."""

    cell: Cell
    readers: list[int]
    classes: dict[tuple[int, ...], list[str]]


class Space:
    """The strings over `symbols` of up to `longest` positions, as tallies."""

    def __init__(self, circuit: Formula, symbols: Sequence[str], longest: int | None) -> None:
        self.circuit, self.symbols, self.longest = circuit, symbols, longest
        self.counts = counts_of([circuit])
        venn = Venn([count.body for count in self.counts], longest)
        tables = {count.weights for count in self.counts}
        weights = {table: set(map(table.of, symbols)) for table in tables}

        # A count that weighs all symbols alike follows from the length, and splits no cell.
        self.blind: dict[int, Positions] = {}
        readers: dict[Formula, list[int]] = {}
        for index, term in enumerate(self.counts):
            weight, *others = weights[term.weights]
            if others:
                readers.setdefault(term.body, []).append(index)
            else:
                self.blind[index] = {p: weight * c for p, c in venn.of[term.body].items()}

        self.blocks: list[Block] = []
        classes: dict[tuple[Weights, ...], dict[tuple[int, ...], list[str]]] = {}
        for cell in venn.cells(readers):
            here = [index for region in cell.regions for index in readers[region]]
            key = tuple(self.counts[index].weights for index in here)
            if key not in classes:
                classes[key] = symbol_classes(key, symbols)
            self.blocks.append(Block(cell, here, classes[key]))

    def cell_at(self) -> NDArray[np.intp]:
        """Each position's cell, in a bounded space."""
        assert self.longest is not None
        cells = np.zeros(self.longest, np.intp)
        for index, block in enumerate(self.blocks):
            cells[block.cell.members(self.longest)] = index
        return cells
