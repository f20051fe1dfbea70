"""The renderer for CUDA: a plan as the source of one Triton kernel.

A few lanes share a row. They read it in aligned vectors of 16 bytes, from the one that holds its
first token, so its columns are counted from a little below 0. Bytes with few symbols and no order
are then taken 32 at a time, as bit planes. Any other token is an element of a tile.

The source holds only integers and generated names, never a user's text.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, assert_never

import numpy as np

from fologic.batch.plan import Array, Plan, Table
from fologic.batch.regions import mask
from fologic.circuit.code import assignments
from fologic.circuit.nodes import (
    ALWAYS,
    Affine,
    Bit,
    Constant,
    Gate,
    Last,
    Outcome,
    Prefix,
    Residue,
    Shift,
    Total,
    Wire,
)
from fologic.circuit.stages import period
from fologic.circuit.sweeps import Sweep
from fologic.compiler.program.packing import is_looked_up, packs
from fologic.logic.syntax import Weights

VECTOR_BYTES = 16
PLANE = 32  # tokens
EXCHANGED = 0x0F0F0F0F, 0x33333333, 0x55555555

_LONGEST_MASK = 1 << 16
_MOST_PLANE_RUNS = 16  # of one table
_BIT_OF_TOKEN = np.array([1 << 8 * (token % 4) + token // 4 for token in range(PLANE)], np.uint32)

_PARAMETERS = """
    tokens, lengths, tables, out, shared, flag, height, width, row_stride, column_stride, origin,
    edge, trips, nibbles, pairs, bits
"""
# Triton compiles again for each integer that is 1 or a multiple of 16. Only addresses gain by it.
_MODULE = """\
@triton.jit
def where(condition, then, otherwise):
    return tl.where(condition, tl.cast(then, {number}), tl.cast(otherwise, {number}))

@triton.jit
def program({parameters}, AT_EDGE: tl.constexpr):
    {body}

@triton.jit(do_not_specialize=["height", "width", "edge", "trips"])
def kernel({parameters}):
    if {at_edge}:
        program({parameters}, True)
    else:
        program({parameters}, False)
"""
_AT_EDGE = "tl.program_id(0) * tl.num_programs(1) + tl.program_id(1) >= edge"


class Variant(NamedTuple):
    """All that a kernel's source depends on, besides the plan."""

    width: int  # no row is longer
    itemsize: int
    valid: int  # tokens below this are in the alphabet, and are not negative in their type
    vector: int  # tokens in a load; 1 if they are not side by side
    in_planes: bool
    rows: int  # of a program
    columns: int  # that it reads of each on one trip of its loop
    unrolled: int  # the number of trips, or 0 if that is an argument
    has_edge: bool  # whether a vector could pass the buffer's end, so that some read no vectors
    ragged: bool
    check: bool
    shared: bool  # whether several programs share a row
    decides: bool  # if not, it stores the plan's outcomes


class KernelSource(NamedTuple):
    text: str
    tables: Array


def takes_planes(plan: Plan, width: int) -> bool:
    totals = [outcome for outcome in plan.outcomes if isinstance(outcome, Total)]
    return (
        not plan.has_order
        and all(t.is_count and len(t.runs) <= _MOST_PLANE_RUNS for t in plan.tables.values())
        and all(min(width, period(total.region)) <= _LONGEST_MASK for total in totals)
    )


def render(plan: Plan, variant: Variant) -> KernelSource:
    return (_Planes if variant.in_planes else _Elements)(plan, variant).source()


class _Kernel:
    """What both kinds share. A value for each row has the shape [rows, 1]."""

    def __init__(self, plan: Plan, variant: Variant) -> None:
        self.plan, self.variant = plan, variant
        self.number = "tl.int32" if plan.bits(variant.width) <= 32 else "tl.int64"
        self.position = "tl.int32" if variant.width < 1 << 30 else "tl.int64"
        self.names: dict[Wire, str] = {}
        self.tables: list[Array] = []

    def source(self) -> KernelSource:
        lines = [*self.start()]
        for sweep in self.plan.sweeps:
            lines += self.sweep(sweep)
        if self.variant.check:
            lines.append("tl.store(flag + tl.zeros(bad.shape, tl.int32), 1, bad)")
        lines += self.finish()
        text = _MODULE.format(
            number=self.number,
            parameters=" ".join(_PARAMETERS.split()),
            body="\n    ".join(lines),
            at_edge=_AT_EDGE if self.variant.has_edge else False,
        )
        return KernelSource(text, np.concatenate(self.tables or [np.zeros(1, np.int64)]))

    def start(self) -> Iterator[str]:
        rows, vector = self.variant.rows, self.variant.vector
        yield f"rows = tl.program_id(0).to(tl.int64) * {rows} + tl.arange(0, {rows})[:, None]"
        yield "stored = rows < height"
        if self.variant.ragged:
            yield "ends, bad = row_ends(lengths, rows, height, width)"
        else:
            yield "ends, bad = tl.where(stored, width, 0), rows < 0"
        yield f"ends = ends.to({self.position})"
        yield "starts = rows * row_stride + origin"
        yield f"first = tl.where(ends > 0, -(starts & {vector - 1}), 0).to({self.position})"
        yield f"starts >>= {vector.bit_length() - 1}"
        if self.variant.shared:
            yield f"skipped = tl.program_id(1).to({self.position}) * trips * {self.variant.columns}"
            yield f"first, starts = first + skipped, starts + skipped // {vector}"

    def sweep(self, sweep: Sweep) -> Iterator[str]:
        raise NotImplementedError

    def loop(self, body: Iterable[str]) -> Iterator[str]:
        trips = self.variant.unrolled
        yield f"for trip in {f'tl.static_range({trips})' if trips else 'range(trips)'}:"
        yield from (f"    {line}" for line in body)

    def finish(self) -> Iterator[str]:
        plan = self.plan
        if plan.traced:
            return
        if self.variant.shared:
            yield from self._gathered([self.names[outcome] for outcome in plan.outcomes])
        if self.variant.decides:
            for gate in plan.gates:
                yield from self.gate(gate)
        results: Sequence[Wire] = plan.outputs if self.variant.decides else plan.outcomes
        for column, wire in enumerate(results):
            yield f"tl.store(out + rows * {len(results)} + {column}, {self.names[wire]}, stored)"

    def _gathered(self, totals: Sequence[str]) -> Iterator[str]:
        """Each program of a row adds its totals and takes a ticket. The last reads the sums."""
        yield f"shared += rows * {len(totals) + 1}"
        for slot, name in enumerate(totals, 1):
            yield f"tl.atomic_add(shared + {slot}, {name}.to(tl.int64))"
        yield "tl.debug_barrier()"
        yield "stored &= tl.atomic_add(shared, 1) == tl.num_programs(1) - 1"
        for slot, name in enumerate(totals, 1):
            yield f"{name} = tl.atomic_add(shared + {slot}, 0).to({self.number})"

    def gate(self, gate: Gate) -> Iterator[str]:
        """Each wire is a tensor of its own type, since Triton would guess a literal's."""
        if isinstance(gate, Constant):
            self.names[gate] = f"tl.full((1, 1), {gate.value:d}, tl.int1)"
        elif isinstance(gate, Affine) and not gate.terms:
            self.names[gate] = f"tl.full((1, 1), {gate.constant:d}, {self.number})"
        else:
            yield from assignments(gate, self.names)

    def name(self, wire: Wire) -> str:
        return self.names.setdefault(wire, f"v{len(self.names)}")

    def table(self, entries: Array) -> str:
        """The address of the entries."""
        self.tables.append(entries)
        return f"tables + {sum(map(len, self.tables[:-1]))}"


class _Planes(_Kernel):
    def sweep(self, sweep: Sweep) -> Iterator[str]:
        totals = [outcome for outcome in sweep.outcomes if isinstance(outcome, Total)]
        lanes = self.variant.columns // PLANE
        below = self.table(np.append(np.uint32(0), _BIT_OF_TOKEN.cumsum(dtype=np.uint32)))
        yield f"lanes = tl.arange(0, {lanes})[None, :]"
        yield f"column, vectors = first + lanes * {PLANE}, starts + lanes * 2"
        yield "start = column"
        yield f"before = tl.load({below} + tl.maximum(-column, 0))"
        yield "none = tl.zeros(column.shape, tl.uint32)"
        yield "wrong = none"
        yield from (f"s{self.name(total)} = none.to({self.position})" for total in totals)
        yield from self.loop(self._trip(totals, below))
        for name in map(self.name, totals):
            yield f"{name} = tl.sum(s{name}, 1, keep_dims=True).to({self.number})"
        yield "bad = bad | (wrong != 0)"

    def _trip(self, totals: Sequence[Total], below: str) -> Iterator[str]:
        yield "w0, w1, w2, w3 = four_words(tokens, vectors, ends - column, AT_EDGE)"
        yield "w4, w5, w6, w7 = four_words(tokens, vectors + 1, ends - column - 16, AT_EDGE)"
        words, planes = (", ".join(f"{letter}{k}" for k in range(8)) for letter in "wp")
        yield f"{planes} = bit_planes({words}, nibbles, pairs, bits)"
        yield f"inside = tl.load({below} + tl.minimum(tl.maximum(ends - column, 0), {PLANE}))"
        yield "inside &= flipped(before)"
        digits = (self.variant.valid - 1).bit_length()
        yield f"wrong |= inside & flipped({_below(self.variant.valid, 8)})"
        regions: dict[Bit, str] = {ALWAYS: "inside"}
        for total in totals:
            if total.region not in regions:
                regions[total.region] = f"r{len(regions)}"
                yield f"{regions[total.region]} = inside & {self._region(total.region)}"
            found = _found(self.plan.tables[total.weights], digits)
            yield f"s{self.name(total)} += ones_in({regions[total.region]} & {found})"
        yield "before &= 0"
        yield f"column += {self.variant.columns}"
        yield f"vectors += {self.variant.columns // VECTOR_BYTES}"

    def _region(self, region: Bit) -> str:
        """A table has the region's plane for each first column, up to its period."""
        length = min(period(region), self.variant.width + VECTOR_BYTES)
        # It goes on past the period, so that one division serves all trips.
        ahead = self.variant.unrolled * self.variant.columns
        flags = mask(region, -VECTOR_BYTES, length + ahead + PLANE - 1)
        planes = np.lib.stride_tricks.sliding_window_view(flags, PLANE) @ _BIT_OF_TOKEN
        unsigned = self.position.replace("int", "uint")
        column, step = ("start", f"trip * {self.variant.columns}") if ahead else ("column", "0")
        phase = f"({column} + {VECTOR_BYTES}).to({unsigned}) % {length}"
        return f"tl.load({self.table(planes)} + {phase} + {step})"


def _below(bound: int, digits: int) -> str:
    """Whether the number that the lowest planes spell is below the bound."""
    if bound >> digits:
        return "flipped(none)"
    below = "none"
    for digit in range(digits):
        below = f"(flipped(p{digit}) {'|' if bound >> digit & 1 else '&'} {below})"
    return below


def _found(table: Table, digits: int) -> str:
    """The plane of a table of 0s and 1s. Valid tokens have only so many binary digits."""
    runs = ["none"]
    for first, last, _ in table.runs:
        if first == last and not first >> digits:
            matches = (f"p{k}" if first >> k & 1 else f"flipped(p{k})" for k in range(digits))
            runs.append(" & ".join(["flipped(none)", *matches]))
        else:
            runs.append(f"{_below(last + 1, digits)} & flipped({_below(first, digits)})")
    return f"{'flipped' * table.other}({' | '.join(runs)})"


class _Elements(_Kernel):
    def sweep(self, sweep: Sweep) -> Iterator[str]:
        columns = self.variant.columns
        start: list[str] = []
        step = [*self._read()]
        end = [f"bad = bad | (tl.max(highest, 1, keep_dims=True) == {self.plan.size})"]
        read = {operand for wire in sweep.wires for operand in wire.children}
        totals = [outcome for outcome in sweep.outcomes if isinstance(outcome, Total)]
        packed = [total for total in totals if is_looked_up(self.plan.tables[total.weights])]
        read |= {total.weights for total in totals if total not in packed}
        for wire in sweep.wires:
            if isinstance(wire, Gate):
                step += self.gate(wire)
            elif wire in read or not isinstance(wire, Weights):
                self._source(wire, start, step)
        for outcome in sweep.outcomes:
            if outcome not in packed:
                self._outcome(outcome, start, step, end)
        for number, pack in enumerate(packs(self.plan, packed, self.variant.width)):
            name = f"t{len(self.names)}_{number}"
            entry = self._looked_up(pack.entries(self.plan))
            start.append(f"{name} = tl.zeros(column.shape, tl.int64)")
            step.append(f"{name} += tl.where({self.names[pack.region]}, {entry}, 0)")
            end.append(f"{name}_sum = tl.sum({name}, 1, keep_dims=True)")
            for total, field in pack.unpacked(f"{name}_sum"):
                end.append(f"{self.name(total)} = ({field}).to({self.number})")
        if self.plan.traced:
            step += self._traced()
        yield f"places = tl.arange(0, {columns})[None, :]"
        yield "column = first + places"
        yield "highest = tl.zeros(column.shape, tl.int32)"
        yield from start
        yield from self.loop([*step, f"column += {columns}"])
        yield from end

    def _read(self) -> Iterator[str]:
        """Each token is at most `size`, which stands for a bad one, and is -1 outside its row."""
        columns, vector = self.variant.columns, self.variant.vector
        yield f"done = tl.cast(trip, {self.position}) * {columns}"
        yield "left = ends - first - done"
        yield "if not AT_EDGE:"
        yield f"    left = ((left + {vector - 1}) >> {vector.bit_length() - 1}) * {vector}"
        if vector > 1:
            yield f"addresses = tokens + starts * {vector} + done + places"
        else:
            yield "addresses = tokens + starts + (done + places).to(tl.int64) * column_stride"
        yield "loaded = tl.load(addresses, places < left)"
        bits = 64 if self.variant.itemsize == 8 else 32
        yield f"unsigned = loaded.to(tl.int{bits}).to(tl.uint{bits})"
        yield f"token = tl.minimum(unsigned, tl.cast({self.plan.size}, tl.uint{bits})).to(tl.int32)"
        unsigned = self.position.replace("int", "uint")
        yield f"inside = column.to({unsigned}) < ends.to({unsigned})"
        yield "token = tl.where(inside, token, -1)"
        yield "highest = tl.maximum(highest, token)"

    def _source(
        self, source: Residue | Weights | Prefix | Shift, start: list[str], step: list[str]
    ) -> None:
        name = self.name(source)
        match source:
            case Weights():
                step.append(f"{name} = {self._weights(self.plan.tables[source])}")
            case Residue(remainder, modulus):
                unsigned, width = self.position.replace("int", "uint"), self.variant.width
                rest = f"(column + 1).to({unsigned})" + f" % {modulus:d}" * (modulus <= width)
                step.append(f"{name} = {rest} == {min(remainder, width + 1):d}")
            case Prefix(region, weights):
                start.append(f"c{name} = tl.zeros(rows.shape, {self.number})")
                step.append(f"{name} = tl.where({self.names[region]}, {self.names[weights]}, 0)")
                step.append(f"n{name} = c{name} + tl.sum({name}, 1, keep_dims=True)")
                step.append(f"{name}, c{name} = c{name} + tl.cumsum({name}, 1), n{name}")
            case Shift(operand, offset):
                start.append(f"c{name} = tl.zeros(column.shape, tl.int1)")
                step.append(f"n{name} = {self.names[operand]} & inside")
                step.append(f"{name}, c{name} = shifted(n{name}, c{name}, {offset:d}), n{name}")
            case _:
                assert_never(source)

    def _outcome(self, outcome: Outcome, start: list[str], step: list[str], end: list[str]) -> None:
        name, operands = self.name(outcome), [self.names[wire] for wire in outcome.children]
        summed = f"tl.sum(s{name}, 1, keep_dims=True)"
        start.append(f"s{name} = tl.zeros(column.shape, {self.number})")
        match outcome:
            case Total():
                step.append(f"s{name} += tl.where({operands[0]}, {operands[1]}, 0)")
                end.append(f"{name} = {summed}")
            case Last():
                step.append(
                    f"s{name} += where({operands[0]} & inside & (column + 1 == ends), 1, 0)"
                )
                end.append(f"{name} = {summed} != 0")
            case _:
                assert_never(outcome)

    def _weights(self, table: Table) -> str:
        """The weight of each token, and 0 outside its row."""
        if is_looked_up(table):
            return f"{self._looked_up(table.dense(self.plan.size))}.to({self.number})"
        weights = f"where(inside, {table.other:d}, 0)"
        for first, last, weight in table.runs:
            found = (
                f"token == {first}" if first == last else f"(token >= {first}) & (token <= {last})"
            )
            weights = f"where({found}, {weight:d}, {weights})"
        return weights

    def _looked_up(self, entries: Array) -> str:
        return f"tl.load({self.table(np.append(0, entries))} + 1 + token)"

    def _traced(self) -> Iterator[str]:
        outputs = self.plan.outputs
        yield f"results = out + (rows * width + column) * {len(outputs)}"
        for number, output in enumerate(outputs):
            yield f"tl.store(results + {number}, {self.names[output]} & inside, inside)"
