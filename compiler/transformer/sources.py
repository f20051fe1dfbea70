"""The atoms that no feed-forward block computes: those of the embeddings, and of attention.

The embeddings have a channel for each table of weights, and not for each symbol, so the width does
not grow with the vocabulary. For an offset, the embedding of position j holds j and j². A head with
the score 2tj - j² then attends to the position t = p - offset, or to CLS if there is none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import lcm

import numpy as np

from fologic.batch.rows import Array
from fologic.circuit.code import region_function
from fologic.circuit.nodes import ALWAYS, Bit, Positive, Prefix, Total, Wire
from fologic.circuit.stages import period
from fologic.compiler.transformer.gates import Atom, Form, number
from fologic.errors import LimitError
from fologic.logic.alphabet import Alphabet
from fologic.logic.syntax import ONES, Weights, weights

MAX_POSITION_ENTRIES = 1 << 25  # rows of the table of positions, times the columns in use


@dataclass(eq=False, kw_only=True)
class OfSymbol(Atom):
    """What the token embedding gives a position: a weight for each symbol. CLS gets 0."""

    weights: Weights
    values: Sequence[int]


@dataclass(eq=False, kw_only=True)
class OfPosition(Atom):
    """What the position embedding gives it. CLS gets 0."""

    values: Array


@dataclass(eq=False, kw_only=True)
class Attended(Atom):
    """Its input as it was `offset` positions before, or with no offset the input's average."""

    offset: int = 0


class Embeddings:
    """The columns of the two embeddings. That of positions repeats after `positions` rows."""

    def __init__(
        self, alphabet: Alphabet, regions: set[Bit], max_length: int, *, causal: bool, shifts: bool
    ) -> None:
        self.alphabet, self.max_length, self.causal = alphabet, max_length, causal
        self.positions = max_length if shifts else min(lcm(*map(period, regions)), max_length)
        if self.positions * (columns := len(regions) + 2 * shifts) > MAX_POSITION_ENTRIES:
            raise LimitError(
                f"the moduli and offsets need {self.positions:,} position embeddings with "
                f"{columns:,} columns, which is over {MAX_POSITION_ENTRIES:,} entries; "
                "lower max_length"
            )
        # Both go by values, so that equal columns are shared.
        self._tables: dict[Sequence[int], Form] = {}
        self._regions: dict[bytes, Form] = {}
        self.region_sizes: dict[Form, int] = {}  # how many positions are inside
        self.is_token = self.table(ONES)

    def table(self, table: Weights) -> Form:
        values = (*map(table.of, self.alphabet.symbols), *[table.other] * self.alphabet.open)
        if values not in self._tables:
            low, high = min((0, *values)), max((0, *values))
            node: Wire = Total(ALWAYS, table)  # a position holds its part of this
            if self.causal:
                node = (
                    ALWAYS if table is ONES else Positive(table) if low == high - 1 == 0 else table
                )
            atom = OfSymbol(node, low, high, weights=table, values=values)
            self._tables[values] = Form({atom: 1} if low < high else {})
        return self._tables[values]

    def digits(self, atom: OfSymbol) -> list[tuple[int, Form]]:
        """A table as a sum of signed powers of two, each times a table of truth values."""

        def digit(sign: int, place: int) -> Form:
            def of(weight: int) -> int:
                return max(0, sign * weight) >> place & 1

            table = atom.weights
            return self.table(weights({s: of(w) for s, w in table.entries}, of(table.other)))

        ends = (1, atom.high), (-1, -atom.low)
        return [(s << k, digit(s, k)) for s, end in ends for k in range(end.bit_length())]

    def region(self, body: Bit) -> Form:
        places = np.arange(1, self.positions + 1, dtype=int if period(body) < 2**63 else object)
        inside = np.broadcast_to(region_function(body)(places), self.positions).astype(bool)
        if inside.all() or not inside.any():
            return number(int(inside[0]))
        atom = OfPosition(body if self.causal else Total(body, ONES), 0, 1, values=inside)
        region = self._regions.setdefault(inside.tobytes(), Form({atom: 1}))
        periods, rest = divmod(self.max_length, self.positions)
        self.region_sizes[region] = periods * int(inside.sum()) + int(inside[:rest].sum())
        return region

    @cached_property
    def place(self) -> tuple[Form, Form]:
        """The position and its square, by which a head finds an earlier position."""
        last, places = self.positions, np.arange(1, self.positions + 1)
        return (
            Form({OfPosition(Prefix(ALWAYS, ONES), 0, last, values=places): 1}),
            Form({OfPosition("p²", 0, last**2, values=places**2): 1}),
        )
