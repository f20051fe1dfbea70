"""The plan in plain NumPy, for jobs too small to be worth compiling and circuits too large to."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from math import gcd
from typing import Any, assert_never

import numpy as np

from fologic.batch.groups import Group
from fologic.batch.plan import FEW_RUNS, Plan, Table, TokenRun
from fologic.batch.regions import stride
from fologic.batch.rows import Array, BadInput, Rows, Tile, all_below, windows
from fologic.circuit import nodes
from fologic.circuit.code import assignments, define
from fologic.circuit.nodes import ALWAYS, Gate, Source, Total, Wire
from fologic.circuit.sweeps import Sweep
from fologic.logic.syntax import Weights

TILE = 1 << 18  # tokens, to stay in the cache
_VALUES_A_TILE = 1 << 23
_dense = lru_cache(maxsize=64)(Table.dense)


def number_type(bits: int) -> Any:
    return object if bits > 64 else np.dtype(f"i{2 if bits <= 16 else 4 if bits <= 32 else 8}")


def choose(condition: Any, then: Any, otherwise: Any) -> Any:
    """`where` without branches, which random conditions would mispredict."""
    if type(otherwise) is int and not otherwise:
        return condition * then
    return condition * (then - otherwise) + otherwise


def validate(rows: Rows, valid: Sequence[TokenRun]) -> None:
    for tile in rows.tiles(TILE) if valid else []:
        if not _are_valid(tile.tokens, valid) and not _are_valid(tile.tokens[_inside(tile)], valid):
            raise BadInput


def _are_valid(tokens: Array, valid: Sequence[TokenRun]) -> bool:
    if len(valid) == 1 and not valid[0].first:
        return all_below(tokens, valid[0].last + 1)
    return bool(_among(tokens, valid).all())


def _among(tokens: Array, runs: Iterable[TokenRun]) -> Array:
    found = [tokens == a if a == b else (tokens >= a) & (tokens <= b) for a, b, _ in runs]
    return reduce(np.bitwise_or, found) if found else np.zeros(tokens.shape, bool)


def _inside(tile: Tile) -> Any:
    if tile.lengths is None:
        return True
    width = tile.tokens.shape[1]
    return windows(np.repeat([True, False], width), width - tile.lengths, width)


def _count(bits: Array) -> Array:
    """For each row."""
    height, width = bits.shape
    is_in_bytes = width % 8 == 0 and bits.flags.c_contiguous
    if width < 256 and not is_in_bytes:  # packing row by row is slow, and the sums fit in a byte
        return np.einsum("ij->i", bits.view(np.uint8))
    words = np.packbits(bits, None if is_in_bytes else 1).reshape(height, -1)
    ones = np.bitwise_count(np.ascontiguousarray(words).view(f"u{gcd(8, words.shape[1])}"))
    return ones[:, 0] if ones.shape[1] == 1 else np.einsum("ij->i", ones, dtype=np.int32)


def look_up(groups: Sequence[Group], rows: Rows, totals: Array) -> None:
    """Adds the groups' tallies to `totals`."""
    for tile in rows.tiles(TILE // max([1, *(group.entries.shape[1] for group in groups)])):
        some = totals[:, tile.rows]
        for group in groups:
            group.add(some, _sums(group, tile))
        totals[:, tile.rows] = some


def _sums(group: Group, tile: Tile) -> Array:
    (height, width), padding = tile.tokens.shape, np.intp(len(group.entries))
    columns, firsts = group.columns(tile.offset, width)
    inside = columns < (width if tile.lengths is None else tile.lengths[:, None])
    tokens = np.where(inside, tile.tokens.take(columns, 1, mode="clip"), padding)
    found = group.entries.take(tokens, 0, mode="clip")
    if not group.is_binned:
        return np.add.reduceat(found, firsts, 1, np.int64)
    regions = firsts.searchsorted(np.arange(len(columns)), "right") - 1
    cells = np.arange(height)[:, None] * len(firsts) + regions
    keys, size = cells * group.sums_a_region + found[..., 0], len(firsts) * group.sums_a_region
    return np.bincount(keys.ravel(), minlength=height * size).reshape(height, size)


def render_one_row(plan: Plan) -> Callable[[Array, bool], list[int]] | None:
    """The tallies of one row in the fewest calls, if each is a count or a sum over a residue."""

    def render(tally: Total) -> Callable[[Array], int]:
        table = plan.tables[tally.weights]
        some = stride(tally.region, 0) if isinstance(tally.region, nodes.Residue) else slice(None)
        if table.is_count and not table.other and len(table.listed) == 1:
            [token] = table.listed
            return lambda tokens: int(np.count_nonzero(tokens[some] == token))
        entries = table.dense(plan.size)
        return lambda tokens: int(entries.take(tokens[some], mode="clip").sum())

    def tallies(tokens: Array, check: bool) -> list[int]:
        if check and plan.valid and not _are_valid(tokens, plan.valid):
            raise BadInput
        return [function(tokens) for function in functions]

    simple = [
        tally
        for tally in plan.outcomes
        if isinstance(tally, Total) and isinstance(tally.region, nodes.Residue | nodes.Constant)
    ]
    if plan.has_order or not len(plan.outcomes) == len(simple) <= FEW_RUNS:
        return None
    functions = [*map(render, simple)]
    return tallies


def render(plan: Plan) -> Callable[[Rows], Array]:
    """The outcomes [outcomes, rows], or for a traced plan bool [rows, width, outputs]."""
    steps = [_step(sweep, plan.outputs if plan.traced else []) for sweep in plan.sweeps]

    def run(rows: Rows) -> Array:
        state = _State(plan, rows)
        trace = np.zeros((rows.height, rows.width + 63, len(plan.outputs) * plan.traced), bool)
        for sweep, step in zip(plan.sweeps, steps, strict=True):
            state.forget(sweep.wires)
            for tile in rows.tiles(min(TILE, _VALUES_A_TILE // (len(sweep.wires) + 1))):
                state.tile, state.inside = tile, _inside(tile)
                columns = slice(tile.offset, tile.offset + tile.tokens.shape[1])
                for slot, bits in enumerate(step(state)):
                    trace[tile.rows, columns, slot] = bits & state.inside
        if plan.traced:
            return trace[:, : rows.width]
        totals = np.array([*map(state.carried, plan.outcomes)], state.dtype)
        return totals.reshape(-1, rows.height)

    return run


def _step(sweep: Sweep, traced: Sequence[Wire]) -> Callable[["_State"], list[Any]]:
    """Straight-line Python for one tile."""
    names: dict[Wire, str] = {}
    sources: list[Source] = []
    lines = ["where = state.where"]
    gates = [wire for wire in sweep.wires if isinstance(wire, Gate)]
    read = {operand for gate in gates for operand in gate.children}
    for wire in [*sweep.given, *sweep.wires, *sweep.outcomes]:
        if isinstance(wire, Gate):
            lines += assignments(wire, names)
        elif wire in read or not isinstance(wire, Weights):
            method, bits = ("given", []) if wire in sweep.given else ("read", wire.children[:1])
            arguments = ", ".join([f"sources[{len(sources)}]", *(names[bit] for bit in bits)])
            names[wire] = f"v{len(names)}"
            lines.append(f"{names[wire]} = state.{method}({arguments})")
            sources.append(wire)
    lines.append(f"return [{', '.join(names[wire] for wire in traced)}]")
    return define("state", lines, {"sources": sources})


class _State:
    """What the sources carry from one tile of some rows to the next."""

    tile: Tile
    inside: Any

    def __init__(self, plan: Plan, rows: Rows) -> None:
        self.plan, self.rows, self.dtype = plan, rows, number_type(plan.bits(rows.width))
        self._carried: dict[Wire, Array] = {}

    def carried(self, wire: Wire, *shape: int) -> Array:
        if wire not in self._carried:
            dtype = bool if isinstance(wire, nodes.Bit) else self.dtype
            self._carried[wire] = np.zeros((self.rows.height, *shape), dtype)
        return self._carried[wire]

    def forget(self, wires: Iterable[Wire]) -> None:
        """A scan starts afresh in each sweep that has it."""
        for wire in wires:
            self._carried.pop(wire, None)

    def where(self, condition: Any, then: Any, otherwise: Any) -> Any:
        return choose(np.atleast_1d(condition).astype(self.dtype), then, otherwise)

    def given(self, outcome: nodes.Outcome) -> Array:
        return self.carried(outcome)[self.tile.rows, None]

    def read(self, source: Source, bits: Any = None) -> Any:
        tile, (height, width) = self.tile, self.tile.tokens.shape
        match source:
            case Total(_, table):
                self.carried(source)[tile.rows] += self._total(source, bits)
            case Weights():
                return self._weigh(self.plan.tables[source])
            case nodes.Residue():
                bits = np.zeros(width, bool)
                bits[stride(source, tile.offset)] = True
                return bits
            case nodes.Prefix(region, table):
                weights, carry = self.read(table), self.carried(source)
                sums = (weights if region is ALWAYS else weights * bits).cumsum(1, self.dtype)
                sums += carry[tile.rows, None]
                carry[tile.rows] = sums[:, -1]
                return sums
            case nodes.Shift(_, offset):
                reach = min(offset, self.rows.width)
                waiting, bits = self.carried(source, reach), np.broadcast_to(bits, (height, width))
                both = np.concatenate([waiting[tile.rows], bits], 1)
                waiting[tile.rows] = both[:, width:]
                return both[:, :width]
            case nodes.Last():
                ends = np.full(height, width) if tile.lengths is None else tile.lengths
                final = np.broadcast_to(bits, (height, width))[np.arange(height), ends - 1]
                self.carried(source)[tile.rows] = final & (ends > 0)
            case _:
                assert_never(source)

    def _total(self, total: Total, region: Any) -> Array:
        table, tokens = self.plan.tables[total.weights], self.tile.tokens
        is_count = table.is_count and len(table.runs) <= FEW_RUNS
        found = _among(tokens, table.runs) if is_count else self._weigh(table)
        if is_count and table.other:
            found ^= True
        for bits in (region, self.inside):
            if bits is not True:
                (np.bitwise_and if is_count else np.multiply)(found, bits, out=found)
        return _count(found).astype(self.dtype) if is_count else found.sum(1, self.dtype)

    def _weigh(self, table: Table) -> Array:
        tokens = self.tile.tokens
        if len(table.runs) > 4:
            return _dense(table, self.plan.size, self.dtype).take(tokens, mode="clip")
        weights = np.full(tokens.shape, table.other, self.dtype)
        for run in table.runs:
            weights += _among(tokens, [run]).astype(self.dtype) * (run.weight - table.other)
        return weights
