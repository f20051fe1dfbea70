"""The stages of T′ as machine code for the CPU. Each kernel takes one row after another."""

from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from llvmlite import ir
from torch import Tensor
from torch.nn import functional

from fologic.batch.native.code import WORD, Code, RowLayout, Value, vector
from fologic.batch.native.machine import Kernel, compiling
from fologic.batch.rows import Rows
from fologic.compiler.negation.runs import PrefixRun
from fologic.compiler.negation.stages import Stages, prefix_table

_WIDEST_STRIP = 128  # columns, whose sums stay in registers
_NEVER = np.zeros(1, bool)  # a call is short, so it is not stopped


class NativeStages(Stages):
    def read(self, tokens: Tensor, lengths: Tensor, floor: Tensor) -> Tensor:
        rows, width = floor.shape
        strips = -(-width // _WIDEST_STRIP)
        strip = -(-width // strips // 32) * 32
        floor = functional.pad(floor, (0, strips * strip - width))
        sigma, cells = (
            floor.new_empty((len(tokens), strips * strip)),
            floor.new_empty((rows, strip)),
        )
        sum_bits = 32 if rows * self.omega < 2**31 else 64
        kernel = _read, 8 * floor.itemsize, sum_bits, strip
        _call(
            kernel, tokens[:, : rows - 1], lengths, sigma, floor, cells, sigma.shape[1], self.omega
        )
        return sigma[:, : rows - 1]

    def find(self, tokens: Tensor, lengths: Tensor) -> PrefixRun:
        run, table = lengths.new_empty((3, len(tokens))), prefix_table(self.prefixes, tokens.device)
        _call((_find, self.separator), tokens, lengths, run, table, *table.shape)
        return PrefixRun(*run)

    def delete(self, tokens: Tensor, lengths: Tensor, run: PrefixRun) -> tuple[Tensor, Tensor]:
        kept = tokens.clone(memory_format=torch.contiguous_format)
        _call((_delete,), tokens, lengths, kept, run.start.contiguous(), run.size.contiguous())
        return kept, lengths - run.size


def _call(
    kernel: tuple[object, ...], tokens: Tensor, lengths: Tensor, out: Tensor, *more: Tensor | int
) -> None:
    rows = Rows(tokens.numpy(), lengths.numpy())
    is_packed = tokens.stride(1) == 1
    layout = RowLayout(rows.tokens.dtype, has_lengths=True, has_starts=False, is_packed=is_packed)
    with compiling:
        compiled = _compiled(layout, *kernel)
    compiled(rows, out.numpy(), _NEVER, *(m if isinstance(m, int) else m.numpy() for m in more))


@cache
def _compiled(layout: RowLayout, write: Callable[..., Code], *settings: object) -> Kernel:
    return Kernel(write(layout, *settings).finish())


def _read(layout: RowLayout, cell_bits: int, sum_bits: int, strip: int) -> Code:
    """Each strip of f(σ) is written to `cells`, and then every cell of it is read from there."""
    code = Code(layout, "*floor *cells columns omega")
    given, size = code.given, cell_bits // 8
    line, reals = vector(strip, cell_bits), ir.VectorType(ir.DoubleType(), strip)
    omegas = code.splat(code.resized(given["omega"], cell_bits), strip)
    with code.counting(given["columns"], strip) as left:
        copies = code.add(code.splat(left, strip), vector(strip, 64)([*range(1, strip + 1)]))
        shares = code.fdiv(reals(1.0), code.sitofp(copies, reals))
        with code.counting(given["height"]) as index:
            row, length = code.row(index), code.length(index)
            code.write(given["cells"], omegas)
            with code.counting(code.intrinsic("smin", code.sub(length, left), WORD(strip))) as k:
                token = code.resized(code.token(row, code.add(left, k)), cell_bits)
                code.write(code.at(given["cells"], k, size), token)
            first, rows = code.read(given["cells"], line), code.add(length, WORD(1))
            with code.counting(rows) as r:
                floor = code.at(given["floor"], code.at(left, r, given["columns"]), size)
                cells = code.intrinsic("umax", first, code.read(floor, line))
                code.write(code.at(given["cells"], r, strip * size), cells)

            # Lemma 1: column m falls short of Ω's total by m (Ω - σ_m).
            most = code.resized(code.mul(rows, given["omega"]), sum_bits)
            short = code.variable(code.splat(most, strip))
            with code.counting(rows) as r:
                cells = code.read(code.at(given["cells"], r, strip * size), line)
                cells = code.resized(cells, sum_bits, signed=False)
                code.store(code.sub(code.load(short), cells), short)
            gaps = code.fadd(code.fmul(code.sitofp(code.load(short), reals), shares), reals(0.5))
            gaps = code.resized(code.fptosi(gaps, vector(strip, 32)), cell_bits)
            out = code.at(given["out"], code.at(left, index, given["columns"]), size)
            code.write(out, code.sub(omegas, gaps))
    return code


def _find(layout: RowLayout, separator: int | None) -> Code:
    code = Code(layout, "*table prefixes entry_size")
    with code.counting(code.given["height"]) as index:
        row, length = code.row(index), code.length(index)
        start = code.variable(length)
        with code.loop(WORD(1)) as (column, only_while):
            only_while(code.icmp_signed("<", column, code.load(start)))
            if separator is None:
                found = code.icmp_signed(">", _prefix_at(code, row, column, length), WORD(0))
            else:
                before = code.token(row, code.sub(column, WORD(1)))
                found = code.icmp_signed("==", before, WORD(separator))
            with code.if_then(found, likely=False):
                code.store(column, start)

        stop, count = code.variable(code.load(start)), code.variable(WORD(0))
        with code.loop(WORD(1)) as (number, only_while):
            step = _prefix_at(code, row, code.load(stop), length)
            only_while(code.icmp_signed(">", step, WORD(0)))
            code.store(code.add(code.load(stop), step), stop)
            code.store(number, count)
        run = code.load(start), code.sub(code.load(stop), code.load(start)), code.load(count)
        for field, value in enumerate(run):
            place = code.at(index, code.given["height"], field)
            code.write(code.at(code.given["out"], place, 8), value)
    return code


def _prefix_at(code: Code, row: Value, column: Value, length: Value) -> Value:
    """The size of the prefix that begins at the column, or 0. No branch depends on a token."""
    found, left = code.variable(WORD(0)), code.sub(length, column)
    with code.counting(code.given["prefixes"]) as number:
        entry = code.at(code.given["table"], code.mul(number, code.given["entry_size"]), 8)
        size, differences = code.read(entry, WORD), code.variable(WORD(0))
        with code.if_then(code.icmp_signed("<=", size, left)):
            with code.counting(size) as k:
                wanted = code.read(code.at(entry, code.add(k, WORD(1)), 8), WORD)
                difference = code.xor(code.token(row, code.add(column, k)), wanted)
                code.store(code.or_(code.load(differences), difference), differences)
            matches = code.icmp_signed("==", code.load(differences), WORD(0))
            code.increase(found, code.mul(size, code.zext(matches, WORD)))
    return code.load(found)


def _delete(layout: RowLayout) -> Code:
    """In a copy of the rows, move what follows each run."""
    code = Code(layout, "*run_starts *run_sizes")
    given, itemsize = code.given, layout.dtype.itemsize
    with code.counting(given["height"]) as index:
        row, length = code.row(index), code.length(index)
        start = code.read(code.at(given["run_starts"], index, 8), WORD)
        size = code.read(code.at(given["run_sizes"], index, 8), WORD)
        end = code.sub(length, code.intrinsic("umin", size, length))
        out = code.at(given["out"], code.mul(index, given["width"]), itemsize)
        with code.loop(start) as (column, only_while):
            only_while(code.icmp_unsigned("<", column, end))
            token = code.resized(code.token(row, code.add(column, size)), 8 * itemsize)
            code.write(code.at(out, column, itemsize), token)
    return code
