"""The plan: a circuit fitted to an alphabet, as plain data that each target renders.

A tally is a total that is simple enough for a kernel. Each total of the circuit is rewritten as a
sum of tallies, so that large coefficients are left to the gates.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fologic.batch.rows import Array as Array
from fologic.batch.strings import characters_of
from fologic.circuit import to_circuits
from fologic.circuit.bounds import largest_value
from fologic.circuit.nodes import Bit, Gate, Outcome, Prefix, Shift, Total, Wire, affine
from fologic.circuit.stages import gates_of, has_order, sources_of
from fologic.circuit.sweeps import Sweep, is_causal, running, sweep_of, sweeps
from fologic.logic.alphabet import Alphabet
from fologic.logic.dag import fold, replaced, walk
from fologic.logic.syntax import ONES, Formula, Weights, weights

FEW_OPERATIONS = 100  # more are slow to compile, and gain nothing from unrolling
FEW_RUNS = 32  # a table with more is looked up, since comparing would take longer
_LIMB = 24  # bits, so that a limb's sum over any string that fits in memory fits in 64


class TokenRun(NamedTuple):
    """Consecutive tokens of one weight."""

    first: int
    last: int
    weight: int


@dataclass(frozen=True, eq=False)
class Table:
    """The weight of each token."""

    listed: Mapping[int, int]
    other: int  # of every other token, even one that is out of range

    @cached_property
    def runs(self) -> list[TokenRun]:
        runs: list[TokenRun] = []
        for token, weight in sorted(self.listed.items()):
            follows = runs and runs[-1][1:] == (token - 1, weight)
            runs.append(TokenRun(runs.pop().first if follows else token, token, weight))
        return runs

    @cached_property
    def largest(self) -> int:
        return max(map(abs, [self.other, *self.listed.values()]))

    @cached_property
    def is_count(self) -> bool:
        """Whether each weight is 0 or 1."""
        return {self.other, *self.listed.values()} <= {0, 1}

    def dense(self, size: int, dtype: Any = np.int64) -> Array:
        """The weights of the tokens below `size`, and then `other`, to clamp the rest to."""
        entries = np.full(size + 1, self.other, dtype)
        entries[list(self.listed)] = np.array([*self.listed.values()], dtype)
        return entries


@dataclass(frozen=True, eq=False)
class Plan:
    """Run each sweep over the string in turn, and then the gates on the sweeps' outcomes."""

    outputs: Sequence[Bit]
    codes: Mapping[str, int]  # the token that stands for each symbol
    size: int  # every such token is below it
    valid: Sequence[TokenRun]  # the tokens that may occur, or none if any may
    traced: bool = False  # whether the outputs are wires of the one sweep, wanted at each position
    _bits: dict[int, int] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return [sweep_of(self.outputs)] if self.traced else sweeps(self.outcomes)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """What the gates read."""
        return [source for source in sources_of(self.outputs) if isinstance(source, Outcome)]

    @cached_property
    def slots(self) -> dict[Outcome, int]:
        return {outcome: slot for slot, outcome in enumerate(self.outcomes)}

    @cached_property
    def gates(self) -> list[Gate]:
        """Of the last stage, operands first."""
        return [] if self.traced else gates_of(self.outputs)

    @cached_property
    def has_order(self) -> bool:
        """If not, there is at most one sweep, whose outcomes are tallies over residues."""
        return self.traced or has_order(self.outcomes)

    @cached_property
    def tables(self) -> dict[Weights, Table]:
        return {
            wire: Table({self.codes[s]: w for s, w in wire.entries if s in self.codes}, wire.other)
            for wire in walk(self.outputs if self.traced else self.outcomes)
            if isinstance(wire, Weights)
        }

    @cached_property
    def operations(self) -> int:
        """About how many the sweeps take at each position."""
        wires = [wire for sweep in self.sweeps for wire in (*sweep.wires, *sweep.outcomes)]
        return (
            sum(max(1, len(wire.children) - 1) for wire in wires)
            + sum(3 for wire in wires if isinstance(wire, Prefix))
            + sum(wire.offset // 32 for wire in wires if isinstance(wire, Shift))
            + sum(min(FEW_RUNS, len(table.listed)) for table in self.tables.values())
        )

    def bits(self, width: int) -> int:
        """A signed type of this size holds every intermediate value on rows up to `width`."""
        length = 1 << max(6, (width - 1).bit_length())
        if length not in self._bits:
            # Two more: a sign, and room for the difference of two branches.
            self._bits[length] = max(length, largest_value(self.outputs, length)).bit_length() + 2
        return self._bits[length]


def plan_of(sentences: Sequence[Formula], alphabet: Alphabet) -> Plan:
    """For the verdicts on whole strings of indices."""
    circuits = to_circuits(sentences)
    sources = sources_of(circuits)
    tallies = _in_tallies(_restricted(sources, alphabet))
    outputs = replaced(circuits, dict(zip(sources, tallies, strict=True)))
    return Plan(outputs, alphabet.indices, len(alphabet), _indices(alphabet))


def prefix_plan_of(sentences: Sequence[Formula], alphabet: Alphabet) -> Plan | None:
    """For the verdicts on each prefix but the empty one, or None if a sentence looks ahead."""
    circuits = _restricted(to_circuits(sentences), alphabet)
    if not is_causal(circuits):
        return None
    return Plan(running(circuits), alphabet.indices, len(alphabet), _indices(alphabet), traced=True)


def for_text(plan: Plan, alphabet: Alphabet) -> Plan:
    """The plan whose tokens are characters' codes, so that text is read as it is."""
    codes = characters_of(alphabet)
    valid = [] if alphabet.open else Table(dict.fromkeys(codes.values(), 1), 0).runs
    return replace(plan, codes=codes, size=max(codes.values(), default=0) + 1, valid=valid)


def _indices(alphabet: Alphabet) -> list[TokenRun]:
    return [TokenRun(0, len(alphabet) - 1, 1)]


def _restricted(circuits: Sequence[Wire], alphabet: Alphabet) -> list[Any]:
    """With tables that are equal on this alphabet, and list as few symbols as they can."""

    def visit(wire: Wire, operands: list[Any]) -> Wire:
        if not isinstance(wire, Weights):
            return wire.rebuilt(operands)
        listed = {symbol: w for symbol, w in wire.entries if symbol in alphabet.indices}
        if alphabet.open or 2 * len(listed) <= len(alphabet):
            return wire if len(listed) == len(wire.entries) else weights(listed, wire.other)
        every = {symbol: wire.of(symbol) for symbol in alphabet.symbols}
        uses = Counter(every.values())
        return weights(every, max([wire.other, *uses], key=uses.__getitem__))

    results = fold(circuits, visit)
    return [results[circuit] for circuit in circuits]


def _in_tallies(circuits: Sequence[Wire]) -> list[Wire]:
    tables = dict.fromkeys(wire.weights for wire in walk(circuits) if isinstance(wire, Total))
    small = [table for table in tables if len(table.entries) <= FEW_RUNS]
    parts = _by_class(small)
    parts |= {table: _by_limb(table) for table in tables if table not in parts}

    def visit(wire: Wire, operands: list[Any]) -> Any:
        if isinstance(wire, Total):
            return affine((c, Total(operands[0], part)) for c, part in parts[wire.weights])
        return wire.rebuilt(operands)

    results = fold(circuits, visit)
    return [results[circuit] for circuit in circuits]


_Parts = list[tuple[int, Weights]]  # a table is the sum of each coefficient times its part


def _by_class(tables: Sequence[Weights]) -> dict[Weights, _Parts]:
    """Parts that each count every symbol, or some symbols that no table tells apart."""
    uses: dict[str, list[tuple[Weights, int]]] = {}
    for table in tables:
        for symbol, weight in table.entries:
            uses.setdefault(symbol, []).append((table, weight - table.other))
    classes: dict[tuple[tuple[Weights, int], ...], list[str]] = {}
    for symbol, use in uses.items():
        classes.setdefault(tuple(use), []).append(symbol)
    parts = {table: [(table.other, ONES)] * bool(table.other) for table in tables}
    for shared, symbols in classes.items():
        part = weights(dict.fromkeys(symbols, 1))
        for table, coefficient in shared:
            parts[table].append((coefficient, part))
    return parts


def _by_limb(table: Weights) -> _Parts:
    """Parts with small weights."""
    bits = max(map(abs, [table.other, *table.table.values()])).bit_length()
    if bits <= _LIMB:
        return [(1, table)]

    def limb(weight: int, shift: int) -> int:
        return (abs(weight) >> shift) % (1 << _LIMB) * (1 if weight > 0 else -1)

    return [
        (1 << k, weights({s: limb(w, k) for s, w in table.entries}, limb(table.other, k)))
        for k in range(0, bits, _LIMB)
    ]
