"""Choosing a kernel for a plan and some rows, compiling it once, and calling it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fologic.batch.groups import Group
from fologic.batch.native import automata, lookups, splitting, vectors
from fologic.batch.native.code import Code, RowLayout
from fologic.batch.native.machine import Kernel, compiling
from fologic.batch.native.reading import MOST_UNROLLED, STEP
from fologic.batch.plan import FEW_OPERATIONS, Plan
from fologic.batch.rows import Array, BadInput, Rows
from fologic.circuit.nodes import ALWAYS

_WIDEST = 1 << 18  # columns of a tile, since a group lists those of each region


class Native:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._unrolled = MOST_UNROLLED if plan.operations <= FEW_OPERATIONS else STEP
        self._kernels: dict[tuple[Any, ...], Kernel] = {}

    def run(self, rows: Rows, fused: bool, group: Group | None, check: bool, stop: Array) -> Array:
        """The verdicts if `fused`, and otherwise the outcomes."""
        plan, longest = self.plan, self._longest(rows, rows.height >= 8 and not group)
        if plan.traced:
            size = -(-max(1, rows.width) // STEP) * min(longest, STEP) // 8
            out = np.zeros((len(plan.outputs), rows.height, size), np.uint8)
        elif fused:
            out = np.empty((rows.height, len(plan.outputs)), bool)
        else:
            out = np.empty((len(plan.outcomes), rows.height), np.int64)
        if (key := (_layout(rows), longest, fused, group)) not in self._kernels:
            with compiling:
                if key not in self._kernels:
                    self._kernels[key] = Kernel(vectors.render(plan, RowLayout(*key[0]), *key[1:]))
        if not self._kernels[key](rows, out, stop) and check:
            raise BadInput
        if plan.traced:
            return np.unpackbits(out, 2, rows.width, "little").view(bool).transpose(1, 2, 0)
        return out

    def _longest(self, rows: Rows, may_share: bool) -> int:
        """Rounded up far, so that few kernels serve every width."""
        width = rows.width
        if width <= STEP:
            return 1 << (max(8, width) - 1).bit_length() if may_share else STEP
        if width <= self._unrolled:
            return width + -width % STEP
        exact = max(2 * MOST_UNROLLED, 1 << (width - 1).bit_length())
        rough = max(exact, 1 << 14 if width <= 1 << 14 else 1 << 30)
        return rough if self.plan.bits(rough) <= 64 else exact

    def look_up(
        self, groups: Sequence[Group], rows: Rows, totals: Array, check: bool, stop: Array
    ) -> None:
        """Adds the groups' tallies to `totals`."""
        valid = [_look_up(group, rows, totals, stop) for group in groups]
        if check and not all(valid):
            raise BadInput
        if check and not any(ALWAYS in group.regions for group in groups):
            self._validator.run(rows, True, None, True, stop)

    @cached_property
    def _validator(self) -> "Native":
        return Native(replace(self.plan, outputs=[]))


def _layout(rows: Rows) -> tuple[np.dtype, bool, bool, bool]:
    """The fields of a `RowLayout`, which takes longer to make than a short row does to run."""
    tokens, strides = rows.tokens, rows.tokens.strides
    is_packed = strides[-1] == tokens.itemsize and strides[0] >= 0 and tokens.size > 0
    return tokens.dtype, rows.lengths is not None, rows.starts is not None, is_packed


def _look_up(group: Group, rows: Rows, totals: Array, stop: Array) -> bool:
    """Whether the tokens that it read were valid."""
    # Tiles that begin at multiples of the period have the same columns.
    widest = _WIDEST - _WIDEST % (group.period if group.period < _WIDEST else 1)
    width, entries = min(widest, 1 << rows.width.bit_length()), group.entries
    sum_bits = 32 if width * group.largest < 2**31 else 64
    shape = entries.shape[1], 8 * entries.itemsize, sum_bits, group.is_binned
    kernel, valid = _shared(lookups.render, RowLayout(*_layout(rows)), *shape), True
    for offset in range(0, rows.width, widest):
        if stop:
            break
        columns, firsts = group.columns(offset, width)
        sums = np.zeros((rows.height, len(firsts), group.sums_a_region), f"i{sum_bits // 8}")
        tables = entries, columns, firsts, len(entries) - 1, *sums.shape[1:]
        valid &= kernel(rows.columns(offset, width), sums, stop, *tables)
        group.add(totals, sums)
    return valid


def find(flat: Array, separator: int, stop: Array) -> Array:
    """Where it occurs. NumPy would mispredict a branch at each place."""
    rows, places = Rows(flat[None]), np.empty(np.count_nonzero(flat == separator), np.int64)
    _shared(splitting.render, RowLayout(*_layout(rows)), separator)(rows, places, stop, len(places))
    return places


def last_states(
    rows: Rows, stride: int, width: int, letters: Array, leaps: Array, dead: int
) -> Array:
    """Of an automaton, whose tables `automata.render` describes."""
    kernel = _shared(automata.render, RowLayout(*_layout(rows)), stride, width)
    states = np.empty(rows.height, np.int64)
    kernel(rows, states, np.zeros((), bool), letters, len(letters) - 1, leaps, dead)
    return states


@lru_cache(maxsize=256)
def _shared(render: Callable[..., Code], *shape: Any) -> Kernel:
    """A kernel that serves every sentence."""
    with compiling:
        return Kernel(render(*shape))
