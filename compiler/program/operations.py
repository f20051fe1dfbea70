"""The renderer for any device: each sweep is a Python function that runs torch on one tile."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, assert_never

import numpy as np
import torch
from torch import Tensor

from fologic.batch.plan import Plan
from fologic.circuit.code import assignments, define
from fologic.circuit.nodes import (
    ALWAYS,
    Bit,
    Gate,
    Last,
    Number,
    Outcome,
    Prefix,
    Residue,
    Shift,
    Total,
    Wire,
)
from fologic.circuit.sweeps import Sweep
from fologic.compiler.program.memory import upload
from fologic.compiler.program.packing import is_looked_up, packs
from fologic.compiler.program.tiles import Histogram, TorchTile
from fologic.logic.syntax import ONES, Weights

_MANY = 8  # totals that are alike; a histogram takes more than these together
_SPARSEST = 64  # residues of a histogram for each of its totals
_BYTES_A_LOOKUP = 32  # for each token: its index, its entry, and that again with a mask


def choose(condition: Any, then: Any, otherwise: Any) -> Any:
    """`where`, for any mixture of tensors and Python's numbers."""
    if isinstance(condition, Tensor):
        return torch.where(condition, then, otherwise)
    return then if condition else otherwise


class Operations:
    """For rows up to `width`. Each value at a position must fit in 64 bits."""

    def __init__(self, plan: Plan, device: torch.device, width: int) -> None:
        self.plan, self.device, self.width = plan, device, width
        bits = plan.bits(width)
        self.dtype = torch.int16 if bits <= 16 else torch.int32 if bits <= 32 else torch.int64
        self.slots: dict[Outcome, int] = {}
        self.bytes_a_token, self.bytes_a_row = 16, 0  # a bound on what a sweep allocates
        self._constants: dict[str, Any] = {"where": choose}
        self._sweeps: list[Callable[..., Any]] = [
            define("tile, sums", [*self._lines(sweep)], self._constants) for sweep in plan.sweeps
        ]
        self.order = tuple(self.slots)

    def outcomes(self, tokens: Tensor, lengths: Tensor | None, across: int) -> Tensor:
        """[slots, rows], from tiles of so many columns."""
        shape = len(self.slots), len(tokens)
        sums = torch.zeros(shape, dtype=self.dtype, device=self.device)
        for sweep in self._sweeps:
            for tile in self._tiles(tokens, lengths, across):
                sweep(tile, sums)
        return sums

    def trace(self, tokens: Tensor, lengths: Tensor | None, across: int, verdicts: Tensor) -> None:
        """Fill bool [rows, width, outputs], for a traced plan."""
        for tile in self._tiles(tokens, lengths, across):
            columns = verdicts[:, tile.offset : tile.offset + across].unbind(2)
            for column, bit in zip(columns, self._sweeps[0](tile, None), strict=True):
                column.copy_(tile.at_each_position(bit))

    def _tiles(self, tokens: Tensor, lengths: Tensor | None, across: int) -> Iterator[TorchTile]:
        ends = tokens.shape[1] if lengths is None else lengths
        carried: dict[int, Tensor] = {}
        for offset in range(0, tokens.shape[1], across):
            some = upload(tokens[:, offset : offset + across], self.device)
            yield TorchTile(some, offset, ends, carried, self.plan.size, self.dtype)

    def _lines(self, sweep: Sweep) -> Iterator[str]:
        names: dict[Wire, str] = {
            given: f"sums[{self.slots[given]}, :, None]" + ".bool()" * isinstance(given, Last)
            for given in sweep.given
        }
        histograms, singles = self._grouped([o for o in sweep.outcomes if isinstance(o, Total)])
        lasts = [outcome for outcome in sweep.outcomes if isinstance(outcome, Last)]
        traced = self.plan.outputs if self.plan.traced else []
        # Totals look their own tables up, and a histogram has its own residues.
        read = {operand for wire in (*sweep.wires, *lasts) for operand in wire.children}
        read |= {*traced, *(total.region for total in singles), *(h[0] for h in histograms)}
        names[ALWAYS] = "True"
        for wire in filter(read.__contains__, sweep.wires):
            self.bytes_a_token += 2 * self.dtype.itemsize if isinstance(wire, Number) else 1
            if wire is ALWAYS:
                continue
            if isinstance(wire, Gate):
                yield from assignments(wire, names)
            else:
                value = self._source(wire, names)
                yield f"{names.setdefault(wire, f'v{len(names)}')} = {value}"
        for region, modulus, totals in histograms:
            yield self._add(totals, self._histogram(names[region], modulus, totals))
        yield from self._totals(singles, names)
        for last in lasts:
            yield self._add([last], f"tile.last({names[last.operand]})")
        yield f"return [{', '.join(names[output] for output in traced)}]"

    def _source(self, source: Residue | Weights | Prefix | Shift, names: dict[Wire, str]) -> str:
        match source:
            case Residue(remainder, modulus):
                return f"tile.residue({remainder:d}, {modulus:d})"
            case Prefix(region, weights):
                return f"tile.prefix({len(names)}, {names[region]}, {names[weights]})"
            case Shift(operand, offset):
                self.bytes_a_row += 3 * offset
                return f"tile.shift({len(names)}, {names[operand]}, {offset:d})"
            case Weights():
                table = self.plan.tables[source]
                if not is_looked_up(table):
                    return f"tile.weights({self._constant(table)})"
                self.bytes_a_token += 8
                entries = upload(table.dense(self.plan.size), self.device).to(self.dtype)
                return f"tile.look_up({self._constant(entries)})"
        assert_never(source)

    def _totals(self, totals: Sequence[Total], names: dict[Wire, str]) -> Iterator[str]:
        looked_up = []
        for total in totals:
            table = self.plan.tables[total.weights]
            if is_looked_up(table) or not table.is_count:
                looked_up.append(total)
                continue
            self.bytes_a_token += 1
            found = f"tile.found({self._constant(table)})"
            yield self._add([total], f"tile.count({names[total.region]}, {found})")
        self.bytes_a_token += _BYTES_A_LOOKUP * bool(looked_up)
        for pack in packs(self.plan, looked_up, self.width):
            entries = self._constant(upload(pack.entries(self.plan), self.device))
            yield f"packed = tile.total({names[pack.region]}, tile.look_up({entries}))"
            yield from (self._add([total], value) for total, value in pack.unpacked("packed"))

    def _grouped(
        self, totals: Iterable[Total]
    ) -> tuple[list[tuple[Bit, int, list[Total]]], list[Total]]:
        """The region, modulus and totals of each histogram; and the totals that are left."""
        alike: dict[tuple[Bit, int, Weights | None], list[Total]] = {}
        owners: dict[int, Weights] = {}  # a token is in one class only
        for total in totals:
            table, region = self.plan.tables[total.weights], total.region
            is_class = (
                table.is_count
                and not table.other
                and all(owners.setdefault(t, total.weights) is total.weights for t in table.listed)
            )
            place = (ALWAYS, region.modulus) if isinstance(region, Residue) else (region, 1)
            alike.setdefault((*place, None if is_class else total.weights), []).append(total)
        histograms, singles = [], []
        for (region, modulus, _), some in alike.items():
            if len(some) > _MANY and modulus <= _SPARSEST * len(some):
                histograms.append((region, modulus, some))
            else:
                singles += some
        return histograms, singles

    def _histogram(self, region: str, modulus: int, totals: Sequence[Total]) -> str:
        plan, weights, classes = self.plan, None, None
        firsts = {table: k * modulus for k, table in enumerate({t.weights: 0 for t in totals})}
        size = len(firsts) * modulus
        if len(firsts) > 1:
            first_bins = np.full(plan.size + 1, size)  # a last class takes every other token
            for table, first in firsts.items():
                first_bins[list(plan.tables[table].listed)] = first
            classes, size = upload(first_bins, self.device), size + modulus
        elif totals[0].weights is not ONES:
            weights = upload(plan.tables[totals[0].weights].dense(plan.size), self.device)
        remainders = (t.region.remainder if isinstance(t.region, Residue) else 0 for t in totals)
        bins = np.array([firsts[t.weights] + r for t, r in zip(totals, remainders, strict=True)])
        self.bytes_a_token = max(self.bytes_a_token, 2 * _BYTES_A_LOOKUP)
        self.bytes_a_row += 8 * size
        histogram = Histogram(modulus, weights, classes, size, upload(bins, self.device))
        return f"tile.histogram({region}, {self._constant(histogram)})"

    def _add(self, outcomes: Sequence[Outcome], value: str) -> str:
        first = len(self.slots)
        self.slots |= {outcome: slot for slot, outcome in enumerate(outcomes, first)}
        return f"sums[{first}:{len(self.slots)}].add_({value})"

    def _constant(self, value: Any) -> str:
        self._constants[name := f"k{len(self._constants)}"] = value
        return name
