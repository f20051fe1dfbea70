"""The stages of T′ as Triton kernels, one launch each."""

# Triton reads annotations as part of its own language.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators

from typing import Any

import triton
import triton.language as tl
from torch import Tensor

from fologic.compiler.negation.runs import PrefixRun
from fologic.compiler.negation.stages import Stages, prefix_table
from fologic.compiler.program import fused
from fologic.compiler.program.kernel_parts import row_ends

_STRIP = tl.constexpr(128)  # columns of f(σ)
_ROWS = tl.constexpr(16)  # of a tile
_COLUMNS = tl.constexpr(32)
_PROGRAMS = 2048  # each has room for one strip of f(σ), and takes one after another
_CELL_BYTES = 1 << 28


class FusedStages(Stages):
    def read(self, tokens: Tensor, lengths: Tensor, floor: Tensor) -> Tensor:
        rows, width = floor.shape
        jobs = len(tokens) * triton.cdiv(width, _STRIP.value)
        programs = min(jobs, _PROGRAMS, _CELL_BYTES // (rows * _STRIP.value * floor.itemsize))
        sigma = floor.new_empty((len(tokens), width))
        cells = floor.new_empty((programs, rows, _STRIP.value))
        sums = tl.int32 if rows * self.omega < 2**31 else tl.int64
        batch = _batch(tokens[:, : rows - 1], lengths)
        _launch(_read, programs, *batch, floor, cells, sigma, width, self.omega, sums)
        return sigma[:, : rows - 1]

    def find(self, tokens: Tensor, lengths: Tensor) -> PrefixRun:
        run, table = lengths.new_empty((3, len(tokens))), prefix_table(self.prefixes, tokens.device)
        batch = _batch(tokens, lengths)
        _launch(_find, _tiles(tokens), *batch, run, table, *table.shape, self.separator)
        return PrefixRun(*run)

    def delete(self, tokens: Tensor, lengths: Tensor, run: PrefixRun) -> tuple[Tensor, Tensor]:
        kept, shorter = tokens.new_empty(tokens.shape), lengths.new_empty(len(lengths))
        places = run.start.contiguous(), run.size.contiguous()
        _launch(_delete, _tiles(tokens), *_batch(tokens, lengths), *places, kept, shorter)
        return kept, shorter

    def flip(self, verdicts: Tensor, run: PrefixRun) -> Tensor:
        flipped, programs = verdicts.new_empty(verdicts.shape), -(-len(verdicts) // _STRIP.value)
        given = verdicts.contiguous(), run.prefixes.contiguous()
        _launch(_flip, programs, *given, flipped, len(verdicts))
        return flipped


def _batch(tokens: Tensor, lengths: Tensor) -> tuple[Any, ...]:
    return tokens, lengths.contiguous(), *tokens.shape, *tokens.stride()


def _tiles(tokens: Tensor) -> int:
    return -(-len(tokens) // _ROWS.value)


def _launch(kernel: Any, programs: int, *arguments: Any) -> None:
    if programs:
        fused.start(kernel, (programs,), *arguments)


_kernel = triton.jit(do_not_specialize=["height", "width", "row_stride"])


@_kernel
def _read(
    tokens, lengths, height, width, row_stride, stride, floor, cells, sigma, w, omega,
    SUM: tl.constexpr,
):  # fmt: skip
    """Each strip of f(σ) is written to `cells`, and then every cell of it is read from there."""
    program, strips = tl.program_id(0).to(tl.int64), tl.cdiv(w, _STRIP)
    down, across = tl.arange(0, _ROWS)[:, None], tl.arange(0, _STRIP)[None, :]
    cells += (program * (width + 1) + down) * _STRIP + across
    for job in range(program, height.to(tl.int64) * strips, tl.num_programs(0)):
        row = tl.cast(job, tl.int64) // strips
        columns = (tl.cast(job, tl.int64) % strips).to(tl.int32) * _STRIP + across
        length, _ = row_ends(lengths, row, height, width)
        length = length.to(tl.int32)
        first = tl.load(tokens + row * row_stride + columns.to(tl.int64) * stride, columns < length)
        first = tl.where(columns < length, first.to(SUM), omega)
        for top in range(0, length + 1, _ROWS):
            inside = (top + down <= length) & (columns < w)
            lowest = tl.load(floor + (top + down) * w + columns, inside).to(SUM)
            tl.store(cells + top * _STRIP, tl.maximum(first, lowest), inside)
        tl.debug_barrier()
        totals = tl.zeros((_ROWS, _STRIP), SUM)
        for top in range(0, length + 1, _ROWS):
            inside = (top + down <= length) & (columns < w)
            totals += tl.load(cells + top * _STRIP, inside, other=0).to(SUM)
        # Lemma 1: column m falls short of Ω's total by m (Ω - σ_m).
        short = (length + 1).to(SUM) * omega - tl.sum(totals, 0, keep_dims=True)
        tl.store(sigma + row * w + columns, omega - short // (columns + 1), columns < w)
        tl.debug_barrier()


@triton.jit
def _prefix_at(tokens, stride, columns, ends, table, prefixes, entry_size):
    """The size of the prefix that begins at each column, or 0."""
    found = tl.zeros(columns.shape, tl.int64)
    for number in range(prefixes):
        entry = table + number * entry_size
        size = tl.load(entry)
        matches = columns + size <= ends
        for k in range(size):
            token = tl.load(tokens + (columns + k) * stride, matches)
            matches &= token.to(tl.int64) == tl.load(entry + 1 + k)
        found = tl.where(matches, size, found)
    return found


@_kernel
def _find(
    tokens, lengths, height, width, row_stride, stride, run, table, prefixes, entry_size, separator
):
    rows = tl.program_id(0).to(tl.int64) * _ROWS + tl.arange(0, _ROWS)[:, None]
    ends, _ = row_ends(lengths, rows, height, width)
    tokens += rows * row_stride
    start = ends
    columns = tl.zeros((_ROWS, 1), tl.int64) + tl.arange(1, _COLUMNS + 1)[None, :]
    while tl.max((columns < start).to(tl.int32)) > 0:
        if separator is None:
            marks = _prefix_at(tokens, stride, columns, ends, table, prefixes, entry_size) > 0
        else:
            before = tl.load(tokens + (columns - 1) * stride, columns < ends)
            marks = before.to(tl.int64) == separator
        start = tl.minimum(start, tl.min(tl.where(marks, columns, ends), 1, keep_dims=True))
        columns += _COLUMNS

    stop, count = start, tl.zeros((_ROWS, 1), tl.int64)
    step = _prefix_at(tokens, stride, stop, ends, table, prefixes, entry_size)
    while tl.max(step) > 0:
        stop, count = stop + step, count + (step > 0).to(tl.int64)
        step = _prefix_at(tokens, stride, stop, ends, table, prefixes, entry_size)
    tl.store(run + rows, start, rows < height)
    tl.store(run + (rows + height), stop - start, rows < height)
    tl.store(run + (rows + height + height), count, rows < height)


@_kernel
def _delete(tokens, lengths, height, width, row_stride, stride, starts, sizes, kept, shorter):
    rows = tl.program_id(0).to(tl.int64) * _ROWS + tl.arange(0, _ROWS)[:, None]
    ends, _ = row_ends(lengths, rows, height, width)
    size, _ = row_ends(sizes, rows, height, width)
    start = tl.load(starts + rows, rows < height)
    for left in range(0, width, _COLUMNS):
        columns = left + tl.arange(0, _COLUMNS)[None, :]
        sources = tl.where(columns < start, columns, columns + size)
        found = tl.load(tokens + rows * row_stride + sources * stride, sources < ends, other=0)
        tl.store(kept + rows * width + columns, found, (rows < height) & (columns < width))
    tl.store(shorter + rows, ends - size, rows < height)


@_kernel
def _flip(verdicts, prefixes, flipped, height):
    rows = tl.program_id(0).to(tl.int64) * _STRIP + tl.arange(0, _STRIP)
    odd = tl.load(prefixes + rows, rows < height) & 1 == 1
    for label in tl.static_range(3):
        found = tl.load(verdicts + rows * 3 + tl.where(odd, 2 - label, label), rows < height)
        tl.store(flipped + rows * 3 + label, found, rows < height)
