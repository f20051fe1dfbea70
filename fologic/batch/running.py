"""Running a plan on the CPU: in NumPy at first, and natively once that has been earned.

Native code takes one of two forms. A few symbols, or order, get a kernel that compares 64 tokens at
a step and counts the bits. Large vocabularies, many counts and sparse regions get look-ups in a
table of weights. Circuits that LLVM would be slow to compile stay in NumPy, and values past 64 bits
are left to Python's integers.
"""

from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fologic.batch import arrays
from fologic.batch.groups import Group, groups_of
from fologic.batch.plan import FEW_OPERATIONS, FEW_RUNS, Plan
from fologic.batch.rows import Array, BadInput, Rows
from fologic.circuit.bounds import largest_value
from fologic.circuit.code import gate_function
from fologic.circuit.nodes import ALWAYS, Residue
from fologic.circuit.stages import totals_of

if TYPE_CHECKING:
    from fologic.batch.native.target import Native

# Work is counted in operations on one token, each of which takes NumPy about 0.1 ns.
PATIENCE = 1 << 30  # about what it costs to load LLVM and compile
_LONG_PATIENCE = 1 << 28  # for a large circuit, however eager its owner: millions of tokens
_CALL, _ROW = 1 << 11, 1 << 5  # as many tokens as each costs
_WORK_A_THREAD = 1 << 27  # native code does less before a thread has started
_LONG_WORK = 1 << 31  # more is left to other threads, so that this one can be interrupted

# LLVM takes a second or two over these many operations.
_MOST_AT_A_POSITION = 1000
_MOST_FUSED = 2000
_MOST_TALLIES = 64  # more are quicker to look up
_SPARSE = 1 / 64  # and so are regions with a smaller share of the positions

_FEW_ROWS = 16  # for which Python's integers are faster than arrays
_MOST_ROWS = 1 << 20
_VALUES_A_BLOCK = 1 << 25
_GO_ON = np.zeros((), bool)


class _Way(Enum):
    ARRAYS = auto()
    NATIVE = auto()  # with the gates in NumPy, or in Python's integers
    FUSED = auto()


class Runnable:
    """It compiles once its calls have asked for `patience` work in all."""

    def __init__(self, plan: Plan, patience: float = PATIENCE) -> None:
        self.plan, self.patience = plan, patience
        self.looks_up = not plan.has_order and _is_for_lookups(plan)
        if patience and not self.looks_up and plan.operations > FEW_OPERATIONS:
            self.patience = _LONG_PATIENCE
        self._work = 128 if self.looks_up else plan.operations + 1
        # NumPy is many times slower at a scan than at anything else.
        self._work_in_arrays = min(32, self._work) * (8 if plan.has_order else 1)
        self._asked, self._ways = 0, dict[int, _Way]()

    def run(self, rows: Rows, check: bool = False, threads: int = 1) -> Array:
        """bool [rows, outputs], or for a traced plan [rows, width, outputs]."""
        height, work = rows.height, rows.size * self._work
        if self._asked <= self.patience:
            self._asked += (_CALL + _ROW * height + rows.size) * self._work_in_arrays
        way = self._native_way(rows.width) if self._asked > self.patience else _Way.ARRAYS
        if way is _Way.FUSED and height and work < _WORK_A_THREAD and not _is_transposed(rows):
            return self._native.run(rows, True, self._only_group, check, _GO_ON)
        # A fused kernel checks the lengths as it reads them.
        if check and way is not _Way.FUSED and not rows.lengths_fit():
            raise BadInput
        if way is _Way.ARRAYS and 0 < height <= 4 and rows.size <= arrays.TILE and self._by_row:
            tallies = [self._by_row(rows.row(index), check) for index in range(height)]
            return np.array([*map(self._on_integers, tallies)])
        return self._in_blocks(rows, check, way, threads)

    def split(self, flat: Array, separator: int) -> Rows:
        """As `str.split` would."""
        if self._asked <= self.patience:
            return Rows.split(flat, separator)
        from fologic.batch.native.target import find

        return Rows.between(flat, find(flat, separator, _GO_ON))

    def _native_way(self, width: int) -> _Way:
        if (size := (width - 1).bit_length()) not in self._ways:
            self._ways[size] = self._choose(max(512, 1 << size))
        return self._ways[size]

    def _choose(self, longest: int) -> _Way:
        plan = self.plan
        fits = plan.bits(longest) <= 64
        fuses = fits and sum(len(gate.children) for gate in plan.gates) <= _MOST_FUSED
        if self.looks_up:
            return _Way.FUSED if fuses and self._only_group else _Way.NATIVE
        if plan.operations > _MOST_AT_A_POSITION:
            return _Way.ARRAYS
        if fuses:
            return _Way.FUSED
        fits = fits or (not plan.traced and largest_value(plan.outcomes, longest) < 1 << 63)
        return _Way.NATIVE if fits else _Way.ARRAYS

    def _in_blocks(self, rows: Rows, check: bool, way: _Way, threads: int) -> Array:
        plan, height, step = self.plan, rows.height, _MOST_ROWS
        work = 0 if way is _Way.ARRAYS else rows.size * self._work
        if way is not _Way.FUSED:
            values = len(plan.gates) + len(plan.outcomes) + 1
            values *= 1 if plan.bits(rows.width) <= 64 else 16  # Python's integers are slow
            step = min(1 << 16, 1 + _VALUES_A_BLOCK // values)
        is_copied = way is not _Way.ARRAYS and _is_transposed(rows)
        if way is _Way.ARRAYS or is_copied:
            usual = max(rows.size // max(1, height), min(64, 2 * rows.width))
            step = min(step, max(1, arrays.TILE // max(1, usual)))
        threads = max(1, min(threads, height, work // _WORK_A_THREAD))
        in_threads = threads > 1 or work >= _LONG_WORK
        if 0 < height <= step and not in_threads:
            return self._block(rows, check, way, _GO_ON)
        verdicts = np.zeros((height, *[rows.width] * plan.traced, len(plan.outputs)), bool)
        count, stop = max(-(-height // step), min(height, 2 * threads)), np.zeros((), bool)

        def fill(index: int) -> None:
            block = slice(height * index // count, height * (index + 1) // count)
            some = rows[block]
            if is_copied:
                some = Rows(np.ascontiguousarray(some.tokens), some.lengths)
            found = self._block(some, check, way, stop)
            verdicts[block, : found.shape[1]] = found  # a traced block may be narrower

        if in_threads:
            _in_threads(fill, count, threads, stop)
        else:
            list(map(fill, range(count)))
        return verdicts

    def _block(self, rows: Rows, check: bool, way: _Way, stop: Array) -> Array:
        if way is _Way.FUSED:
            return self._native.run(rows, True, self._only_group, check, stop)
        if check and way is _Way.ARRAYS:
            arrays.validate(rows, self.plan.valid)
        bits = self.plan.bits(rows.width)
        if self.looks_up:
            found = np.zeros((len(self.plan.outcomes), rows.height), arrays.number_type(bits))
            if way is _Way.NATIVE:
                self._native.look_up(self._groups, rows, found, check, stop)
            else:
                arrays.look_up(self._groups, rows, found)
        elif way is _Way.NATIVE:
            found = self._native.run(rows, False, None, check, stop)
        else:
            found = self._in_arrays(rows)
        return found if self.plan.traced else self._decide(found, bits)

    def _decide(self, outcomes: Array, bits: int) -> Array:
        if bits > 64 or outcomes.shape[1] <= _FEW_ROWS:
            return np.array([*map(self._on_integers, outcomes.T.tolist())], bool)
        verdicts = np.empty((outcomes.shape[1], len(self.plan.outputs)), bool)
        found = self._on_arrays(outcomes.astype(arrays.number_type(bits), copy=False))
        for slot, column in enumerate(found):
            verdicts[:, slot] = column
        return verdicts

    @cached_property
    def _native(self) -> "Native":
        from fologic.batch.native.target import Native

        return Native(self.plan)

    @cached_property
    def _groups(self) -> list[Group]:
        return groups_of(self.plan)

    @cached_property
    def _only_group(self) -> Group | None:
        """If one look-up of each token gives every tally, as for a linear classifier."""
        if not self.looks_up or len(self._groups) != 1:
            return None
        [group] = self._groups
        return group if group.regions == [ALWAYS] and not group.is_binned else None

    @cached_property
    def _in_arrays(self) -> Callable[[Rows], Array]:
        return arrays.render(self.plan)

    @cached_property
    def _by_row(self) -> Callable[[Array, bool], list[int]] | None:
        return arrays.render_one_row(self.plan)

    @cached_property
    def _on_arrays(self) -> Callable[[Any], list[Any]]:
        return gate_function(self.plan.outputs, self.plan.outcomes, arrays.choose)

    @cached_property
    def _on_integers(self) -> Callable[[Any], list[Any]]:
        return gate_function(self.plan.outputs, self.plan.outcomes)


def _is_transposed(rows: Rows) -> bool:
    """Whether it is large and lies column by column, so that it is best copied in tiles."""
    strides = rows.tokens.strides
    return rows.size > arrays.TILE >= rows.width and 0 < strides[0] < strides[-1]


def _in_threads(job: Callable[[int], None], count: int, threads: int, stop: Array) -> None:
    """The threads last for one call, so a fork leaves none behind."""
    from concurrent.futures import ThreadPoolExecutor  # slow to import

    pool = ThreadPoolExecutor(threads)
    try:
        list(pool.map(job, range(count)))
    finally:
        stop[()] = True
        pool.shutdown(wait=False, cancel_futures=True)


def _is_for_lookups(plan: Plan) -> bool:
    """Whether the tallies of a plan without order are better looked up than compared."""
    regions = [tally.region for tally in totals_of(plan.outcomes)]
    share = sum(1 / region.modulus if isinstance(region, Residue) else 1 for region in regions)
    return bool(regions) and (
        share < _SPARSE
        or len(regions) > _MOST_TALLIES
        or plan.operations > _MOST_AT_A_POSITION
        or not all(table.is_count and len(table.runs) <= FEW_RUNS for table in plan.tables.values())
    )
