"""Compiling and launching a plan's Triton kernel.

One launch validates, counts, scans and decides. A few very long rows are each shared among several
programs, unless they have order: then one program scans a row, and only many rows fill a card. If
the gates after the counts are too many to compile, torch operations run them.
"""

import hashlib
import linecache
from collections.abc import Iterable
from functools import lru_cache
from math import gcd
from typing import Any, NamedTuple

import torch
from torch import Tensor

from fologic.batch.plan import Plan
from fologic.circuit.nodes import Shift, Wire
from fologic.compiler.program import kernel_parts
from fologic.compiler.program.kernel_source import (
    EXCHANGED,
    PLANE,
    VECTOR_BYTES,
    Variant,
    render,
    takes_planes,
)
from fologic.compiler.program.memory import upload

_THREADS = 128  # of a program, which is Triton's default
_LEAST_TRIPS = 4  # a lane makes about so many, to pay for the row's start and its gates
_MOST_UNROLLED = 8
_PROGRAMS = 2048  # enough to fill a card; with fewer rows than this, long ones are shared
_SHARED_TRIPS = 16  # at least, for a program that shares a row
_MOST_OPERANDS = 256  # at a position, and after the last: compiling more would take too long
_MOST_LAUNCHES = 256  # that are remembered


def is_fusable(plan: Plan) -> bool:
    wires = [wire for sweep in plan.sweeps for wire in (*sweep.wires, *sweep.outcomes)]
    return bool(wires) and _operands(wires) <= _MOST_OPERANDS


def _operands(wires: Iterable[Wire]) -> int:
    return sum(len(wire.children) for wire in wires)


def start(kernel: Any, grid: tuple[int, ...], first: Tensor, *arguments: Any) -> None:
    """Launch on the first tensor's device. There are no floats, but Triton warns unless told."""
    with torch.cuda.device_of(first):
        kernel[grid](first, *arguments, enable_fp_fusion=False)


class Launch(NamedTuple):
    """What a batch's layout decides."""

    kernel: Any
    variant: Variant
    grid: tuple[int, int]
    trips: int
    tables: Tensor
    origin: int  # of the first token, after an aligned address
    numbers: tuple[int, ...]  # the kernel's last arguments
    result: tuple[int, ...]  # its shape


class Fused:
    """For tokens that are on the device, with at least one row and one column."""

    def __init__(self, plan: Plan, device: torch.device) -> None:
        self.plan, self.device = plan, device
        wires = (wire for sweep in plan.sweeps for wire in sweep.wires)
        self._longest_shift = max((w.offset for w in wires if isinstance(w, Shift)), default=1)
        self._launch = lru_cache(_MOST_LAUNCHES)(self._prepare)
        self._rendered = lru_cache(_MOST_LAUNCHES)(self._render)
        self._clean_flags: list[Tensor] = []

    def __call__(self, tokens: Tensor, lengths: Tensor | None, check: bool) -> tuple[Tensor, bool]:
        """The verdicts, or else the outcomes as int64 [rows, outcomes]; and if the input is valid.

        Only `check` waits for the device.
        """
        launch, flag, shared = self.launch(tokens, lengths, check), None, None
        dtype = torch.bool if launch.variant.decides else torch.int64
        result = tokens.new_empty(launch.result, dtype=dtype)
        if launch.origin:
            tokens = tokens.as_strided((1,), (1,), tokens.storage_offset() - launch.origin)
        if lengths is not None:
            lengths = lengths.contiguous()
        if launch.variant.shared:
            size = launch.result[0] * (len(self.plan.outcomes) + 1)
            shared = tokens.new_zeros(size, dtype=torch.int64)
        if check:
            flag = self._clean_flag()
        buffers = tokens, lengths, launch.tables, result, shared, flag
        start(launch.kernel, launch.grid, *buffers, *launch.numbers)
        if flag is not None:
            if flag.item():
                return result, False
            self._clean_flags.append(flag)
        return result, True

    def _clean_flag(self) -> Tensor:
        """Clearing one would be a second launch, so those that stayed 0 are used again."""
        try:
            return self._clean_flags.pop()
        except IndexError:
            return torch.zeros(1, dtype=torch.int32, device=self.device)

    def launch(self, tokens: Tensor, lengths: Tensor | None, check: bool) -> Launch:
        storage = tokens.untyped_storage()
        buffer = storage.data_ptr() % VECTOR_BYTES == 0, storage.nbytes(), tokens.storage_offset()
        return self._launch(
            tokens.shape, tokens.stride(), tokens.dtype, *buffer, lengths is not None, check
        )

    def _prepare(
        self,
        shape: tuple[int, int],
        strides: tuple[int, int],
        dtype: torch.dtype,
        aligned: bool,
        buffer_bytes: int,
        offset: int,
        ragged: bool,
        check: bool,
    ) -> Launch:
        plan, (height, width), (row_stride, column_stride) = self.plan, shape, strides
        vector = VECTOR_BYTES // dtype.itemsize if aligned and column_stride == 1 else 1
        bound, origin = max(64, _power_above(width)), offset % vector
        in_planes = vector == VECTOR_BYTES and takes_planes(plan, bound)
        step = gcd(row_stride, vector)  # between the places in a vector where rows start
        span = width + vector - step + origin % step

        unit = PLANE if in_planes else vector
        columns = unit * min(_THREADS, _power_above(span // (unit * _LEAST_TRIPS) + 1) // 2 or 1)
        columns = max(columns, _power_above(self._longest_shift))
        rows = max(1, _THREADS * unit // columns)
        programs, trips, sharers = -(-height // rows), -(-span // columns), 1
        if rows == 1 and not plan.has_order:
            sharers = max(1, min(_PROGRAMS // height, trips // _SHARED_TRIPS))
            trips = -(-trips // sharers)

        # The first program that can reach the buffer's last vector, if that is not whole.
        room = buffer_bytes // dtype.itemsize // vector * vector - offset - width
        has_edge = vector > 1 and (height - 1) * row_stride > room
        edge = (room // row_stride + 1) // rows * sharers if has_edge and room >= 0 else 0
        edge += max(0, width - vector) // (trips * columns)

        decides = plan.traced or (
            plan.bits(bound) <= 64 and _operands(plan.gates) <= _MOST_OPERANDS
        )
        variant = Variant(
            width=bound,
            itemsize=dtype.itemsize,
            valid=min(plan.size, torch.iinfo(dtype).max + 1),
            vector=vector,
            in_planes=in_planes,
            rows=rows,
            columns=columns,
            unrolled=trips if trips <= _MOST_UNROLLED and not plan.has_order else 0,
            has_edge=has_edge,
            ragged=ragged,
            check=check,
            shared=sharers > 1,
            decides=decides,
        )
        numbers = height, width, *strides, origin, edge, trips
        results = len(plan.outputs if decides else plan.outcomes)
        result = (height, width, results) if plan.traced else (height, results)
        kernel, tables = self._rendered(variant)
        grid = programs, sharers
        return Launch(kernel, variant, grid, trips, tables, origin, numbers + EXCHANGED, result)

    def _render(self, variant: Variant) -> tuple[Any, Tensor]:
        text, tables = render(self.plan, variant)
        return _defined(text), upload(tables, self.device)


def _power_above(number: int) -> int:
    """The least power of two that is at least the number."""
    return 1 << (number - 1).bit_length()


@lru_cache(_MOST_LAUNCHES)
def _defined(text: str) -> Any:
    """Triton reads a kernel's source with `inspect`, which finds it in `linecache`."""
    name = f"<fologic kernel {hashlib.sha256(text.encode()).hexdigest()}>"
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    namespace = dict(vars(kernel_parts))
    exec(compile(text, name, "exec"), namespace)
    return namespace["kernel"]
