"""From circuits to gates, for one alphabet and strings up to one length."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, assert_never, cast

import numpy as np

from fologic.batch.rows import Array
from fologic.circuit.code import region_function
from fologic.circuit.nodes import ALWAYS, Bit, Choice, Gate, Total, Wire
from fologic.circuit.stages import gates_of, period, totals_of
from fologic.circuit.threshold import Activation, as_threshold
from fologic.compiler.transformer import gates
from fologic.compiler.transformer.gates import Atom, Form
from fologic.errors import LimitError
from fologic.logic.alphabet import Alphabet
from fologic.logic.syntax import ONES, Weights

MAX_POSITION_ENTRIES = 1 << 25  # rows of the table of positions, times the regions in it


@dataclass(eq=False)
class OfSymbol(Atom):
    """What the token embedding gives a position: a weight for each symbol."""

    values: Sequence[int]


@dataclass(eq=False)
class OfPosition(Atom):
    """What the position embedding gives it: 1 if it is inside. `size` positions are."""

    values: Array
    size: int


@dataclass(eq=False)
class Average(Atom):
    """A count: the sum over the string of a table, a region or their product."""

    summand: Form


class Lowering:
    """`logits` has a form for each circuit. Their regions repeat after `positions` positions."""

    def __init__(self, circuits: Sequence[Bit], alphabet: Alphabet, max_length: int) -> None:
        self.alphabet, self.max_length = alphabet, max_length
        counts = totals_of(circuits)
        bodies = {count.region for count in counts}
        self.positions = min(period(*bodies), max_length)
        if self.positions * len(bodies) > MAX_POSITION_ENTRIES:
            raise LimitError(
                f"the moduli need {self.positions:,} position embeddings for {len(bodies):,} "
                f"regions, which is over {MAX_POSITION_ENTRIES:,} entries; lower max_length"
            )
        self._inputs: dict[object, Any] = {}  # by their values, so that equal ones are shared
        self._totals: dict[tuple[OfSymbol, OfPosition], Form] = {}
        self.table, self.region = cache(self._table), cache(self._region)
        self.is_token = self.table(ONES)
        forms: dict[Wire, Form] = {count: self._count(count) for count in counts}
        for gate in gates_of(circuits):
            forms[gate] = _lowered(gate, [forms[operand] for operand in gate.children])
        self.logits = [gates.logit(forms[circuit]) for circuit in circuits]

    def _table(self, weights: Weights) -> OfSymbol:
        values = (*map(weights.of, self.alphabet.symbols), *[weights.other] * self.alphabet.open)
        table = OfSymbol(Total(ALWAYS, weights), min(0, *values), max(0, *values), values)
        return self._inputs.setdefault(values, table)

    def _region(self, body: Bit) -> OfPosition:
        places = np.arange(1, self.positions + 1, dtype=int if period(body) < 2**63 else object)
        inside = np.broadcast_to(region_function(body)(places), self.positions).astype(bool)
        periods, rest = divmod(self.max_length, self.positions)
        size = periods * int(inside.sum()) + int(inside[:rest].sum())
        region = OfPosition(Total(body, ONES), 0, 1, inside, size)
        return self._inputs.setdefault(inside.tobytes(), region)

    def _count(self, count: Total) -> Form:
        table, region = key = self.table(count.weights), self.region(count.region)
        if not region.size or table.low == table.high:
            return gates.number(0)
        if key not in self._totals:
            summand = Form({table: 1})
            if region.size < self.max_length:
                inside = Form({region: 1})
                product = gates.choose(count, inside, summand, gates.number(0))
                summand = inside if table is self.is_token else product
            total = Average(count, region.size * table.low, region.size * table.high, summand)
            self._totals[key] = Form({total: 1})
        return self._totals[key]


def _lowered(gate: Gate, operands: list[Form]) -> Form:
    threshold = as_threshold(gate)
    if isinstance(threshold, Choice):
        return gates.choose(gate, *operands)
    form = gates.linear(zip(threshold.coefficients, operands, strict=True), threshold.constant)
    match threshold.activation:
        case Activation.IDENTITY:
            return form
        case Activation.POSITIVE:
            return gates.positive(cast(Bit, gate), form)
        case Activation.ZERO:
            return gates.zero(cast(Bit, gate), form)
    assert_never(threshold.activation)
