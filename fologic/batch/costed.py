"""How to run sentences on a batch: a kernel takes tallies, and gates turn them into verdicts.

A tally is a count that is simple enough for a kernel. Each count of the normal form is rewritten
as a sum of tallies, so that large coefficients are left to the gates.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fologic.batch import single
from fologic.batch.lookups import MOST_PACKED_SYMBOLS, Lookups
from fologic.batch.planes import Planes
from fologic.batch.rows import Array, Rows, all_below
from fologic.batch.strings import Strings, as_rows, to_indices
from fologic.batch.tables import Parts, by_limb, by_symbol, restricted
from fologic.circuit import to_circuits
from fologic.circuit.bounds import largest_value
from fologic.circuit.code import gate_function
from fologic.circuit.nodes import (
    Total,
    affine,
)
from fologic.circuit.stages import gates_of, period, totals_of
from fologic.logic.alphabet import Alphabet
from fologic.logic.dag import replaced
from fologic.logic.syntax import Formula, Weights

_FEW_SYMBOLS = 32  # a table that lists more is never split into its symbols
_FEW_ROWS = 16  # for which Python's integers are faster than arrays
_MOST_ROWS = 1 << 16
_VALUES_A_BLOCK = 1 << 25


class BadInput(Exception):
    """Some token or length is out of range. The caller finds out which."""


class Plan:
    """Runs itself with NumPy. `fologic.compiler.program` runs it with torch."""

    def __init__(self, sentences: Sequence[Formula], alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        circuits = to_circuits(sentences)
        counts = totals_of(circuits)
        self.kernel, parts = _cheapest_kernel(counts, alphabet)
        sums = {
            count: affine((c, Total(count.region, part)) for c, part in parts[count.weights])
            for count in counts
        }
        self.outputs = replaced(circuits, sums)
        self.tallies = self.kernel.tallies
        self.gates = gates_of(self.outputs)
        self.period = period(*self.kernel.regions)
        self._largest: dict[int, int] = {}

    def bits(self, width: int) -> int:
        """A signed type of this size holds every intermediate value on rows up to `width`."""
        length = 1 << max(6, (width - 1).bit_length())
        if length not in self._largest:
            self._largest[length] = max(
                length, largest_value([*self.outputs, *self.tallies], length)
            )
        # Two more: a sign, and room for the difference of two branches.
        return self._largest[length].bit_length() + 2

    def widest(self, size: int) -> int:
        """A width to cut long rows at, such that all their tiles look alike if they can."""
        unit = lcm(self.period, 64)
        return size - size % (unit if unit <= size else 64)

    def run(self, rows: Rows, *, check: bool = False) -> Array:
        """bool [rows, sentences]. With `check`, each tile is validated while it is in the cache."""
        if check and not rows.lengths_fit():
            raise BadInput
        if len(rows) == 1 and rows.width <= single.LONGEST and self._single:
            return self._run_one(rows.first(), check)
        verdicts = np.empty((len(rows), len(self.outputs)), bool)
        most = min(_MOST_ROWS, 1 + _VALUES_A_BLOCK // (len(self.gates) + len(self.tallies)))
        for start in range(0, len(rows), most):
            block, found = rows.take(slice(start, start + most)), verdicts[start : start + most]
            bits = self.bits(block.width)
            dtype = np.int16 if bits <= 16 else np.int32 if bits <= 32 else np.int64
            totals = self._tally(block, dtype, check)
            if bits > 64 or len(block) <= _FEW_ROWS:
                found[:] = self.decide_exactly(totals)
            else:
                for column, values in enumerate(self.on_arrays(totals)):
                    found[:, column] = values
        return verdicts

    def _tally(self, rows: Rows, dtype: DTypeLike, check: bool) -> Array:
        """[tallies, rows]."""
        totals = np.zeros((len(self.tallies), len(rows)), dtype)
        if buckets := rows.buckets(self.kernel.cost, len(self.tallies)):
            for bucket in buckets:
                totals[:, bucket] = self._tally(rows.take(bucket), dtype, check)
            return totals
        size = self.kernel.tile_size(rows.tokens.itemsize)
        for some, tile in rows.tiles(size, self.widest(size)):
            if check and not tile.fits(len(self.alphabet)):
                raise BadInput
            self.kernel.add(totals[:, some], tile._replace(offset=tile.offset % self.period))
        return totals

    def _run_one(self, tokens: Array, check: bool) -> Array:
        if check and not all_below(tokens, len(self.alphabet)):
            raise BadInput
        return np.array([self._on_integers([tally(tokens) for tally in self._single])])

    def run_strings(self, strings: Strings) -> Array:
        rows = as_rows(strings)
        verdicts = np.empty((len(rows), len(self.outputs)), bool)
        for start in range(0, len(rows), _MOST_ROWS):
            place = slice(start, start + _MOST_ROWS)
            flat, lengths = to_indices(self.alphabet, rows[place], first_row=start)
            verdicts[place] = self.run(Rows.end_to_end(flat, lengths))
        return verdicts

    def decide_exactly(self, totals: Array) -> list[list[bool]]:
        """Each row's verdicts, in Python's unbounded integers."""
        return [*map(self._on_integers, totals.T.tolist())]

    @cached_property
    def on_arrays(self) -> Callable[[Any], list[Any]]:
        """The gates, for arrays or tensors whose type has `bits`."""
        return gate_function(self.outputs, self.tallies, _choose)

    @cached_property
    def _single(self) -> list[Callable[[Array], int]]:
        if len(self.tallies) > single.MOST_TALLIES:
            return []
        return [single.tally_function(tally, self.alphabet) for tally in self.tallies]

    @cached_property
    def _on_integers(self) -> Callable[[Any], list[Any]]:
        return gate_function(self.outputs, self.tallies)


def _cheapest_kernel(
    counts: Sequence[Total], alphabet: Alphabet
) -> tuple[Planes | Lookups, dict[Weights, Parts]]:
    """The kernel, and the parts into which it needs each table split."""
    distinct = dict.fromkeys(count.weights for count in counts)
    tables = {table: restricted(table, alphabet) for table in distinct}
    few = {old: by_symbol(new) for old, new in tables.items() if len(new.entries) <= _FEW_SYMBOLS}
    limbs = {old: by_limb(new) for old, new in tables.items()}
    if len(few) > MOST_PACKED_SYMBOLS:
        limbs |= few  # so many small tables are cheaper through a histogram of their symbols

    def tallies(parts: dict[Weights, Parts]) -> list[Total]:
        found = (Total(c.region, part) for c in counts for _, part in parts[c.weights])
        return list(dict.fromkeys(found))

    options: list[tuple[Planes | Lookups, dict[Weights, Parts]]]
    options = [(Lookups(tallies(limbs), alphabet), limbs)]
    if len(few) == len(tables):
        options.append((Planes(tallies(few), alphabet), few))
    return min(options, key=lambda option: option[0].cost)


def _choose(condition: Any, then: Any, otherwise: Any) -> Any:
    """`where` without branches, which random conditions would mispredict."""
    if type(otherwise) is int and not otherwise:
        return condition * then
    return condition * (then - otherwise) + otherwise
