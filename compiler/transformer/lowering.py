"""From circuits to gates, for one alphabet and strings up to one length."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from fologic.batch.vocabulary import Array, Vocabulary
from fologic.circuit.analysis import counts_of, period
from fologic.circuit.code import region_function
from fologic.compiler.transformer import gates
from fologic.compiler.transformer.gates import Atom, Form
from fologic.errors import LimitError
from fologic.logic import syntax
from fologic.logic.dag import fold
from fologic.logic.syntax import ONES, TRUE, Count, Formula, Weights

MAX_POSITION_ENTRIES = 1 << 25  # rows of the table of positions, times the regions in it


@dataclass(eq=False)
class Table(Atom):
    """What the token embedding gives a position: a weight for each symbol."""

    values: Sequence[int]


@dataclass(eq=False)
class Region(Atom):
    """What the position embedding gives it: 1 if it is inside. `size` positions are."""

    values: Array
    size: int


@dataclass(eq=False)
class Total(Atom):
    """A count: the sum over the string of a table, a region or their product."""

    summand: Form


class Lowering:
    """`logits` has a form for each circuit. Their regions repeat after `positions` positions."""

    def __init__(self, circuits: Sequence[Formula], alphabet: Vocabulary, max_length: int) -> None:
        self.alphabet, self.max_length = alphabet, max_length
        counts = counts_of(circuits)
        bodies = {count.body for count in counts}
        self.positions = min(period(*bodies), max_length)
        if self.positions * len(bodies) > MAX_POSITION_ENTRIES:
            raise LimitError(
                f"the moduli need {self.positions:,} position embeddings for {len(bodies):,} "
                f"regions, which is over {MAX_POSITION_ENTRIES:,} entries; lower max_length"
            )
        self._inputs: dict[object, Any] = {}  # by their values, so that equal ones are shared
        self._totals: dict[tuple[Table, Region], Form] = {}
        self.table, self.region = cache(self._table), cache(self._region)
        self.is_token = self.table(ONES)
        totals = {count: self._count(count) for count in counts}
        forms = fold(
            circuits,
            lambda node, children: _gate(node, [totals.get(child, child) for child in children]),
            lambda node: node not in totals,
        )
        self.logits = [gates.logit(forms[circuit]) for circuit in circuits]

    def _table(self, weights: Weights) -> Table:
        values = (*map(weights.of, self.alphabet.symbols), *[weights.other] * self.alphabet.open)
        table = Table(Count("p", TRUE, weights), min(0, *values), max(0, *values), values)
        return self._inputs.setdefault(values, table)

    def _region(self, body: Formula) -> Region:
        places = np.arange(1, self.positions + 1, dtype=int if period(body) < 2**63 else object)
        inside = np.broadcast_to(region_function(body)(places), self.positions).astype(bool)
        periods, rest = divmod(self.max_length, self.positions)
        size = periods * int(inside.sum()) + int(inside[:rest].sum())
        region = Region(Count("p", body, ONES), 0, 1, inside, size)
        return self._inputs.setdefault(inside.tobytes(), region)

    def _count(self, count: Count) -> Form:
        table, region = key = self.table(count.weights), self.region(count.body)
        if not region.size or table.low == table.high:
            return gates.number(0)
        if key not in self._totals:
            summand = Form({table: 1})
            if region.size < self.max_length:
                inside = Form({region: 1})
                product = gates.choose(count, inside, summand, gates.number(0))
                summand = inside if table is self.is_token else product
            total = Total(count, region.size * table.low, region.size * table.high, summand)
            self._totals[key] = Form({total: 1})
        return self._totals[key]


def _gate(node: Any, children: list[Form]) -> Form:
    match node:
        case syntax.Truth(value):
            return gates.number(int(value))
        case syntax.Not():
            return gates.opposite(*children)
        case syntax.Junction():
            spare = len(children) - 1 if isinstance(node, syntax.And) else 0
            return gates.positive(node, gates.linear(((1, child) for child in children), -spare))
        case syntax.Iff():
            return gates.zero(node, gates.linear(zip((1, -1), children, strict=True)))
        case syntax.Compare(relation):
            return (gates.zero if relation == "=" else gates.positive)(node, children[0])
        case syntax.IfThenElse():
            return gates.choose(node, *children)
    return gates.linear(zip((c for c, _ in node.terms), children, strict=True), node.constant)
