"""The kernel for a `Group`. It is given the tables and columns, so sentences share its code."""

from collections.abc import Iterator
from contextlib import contextmanager

from llvmlite import ir

from fologic.batch.native.code import WORD, Code, RowLayout, Value, bits_of, vector


def render(
    layout: RowLayout, entry_size: int, entry_bits: int, sum_bits: int, is_binned: bool
) -> Code:
    """It fills `out` [rows, regions, sums], which must be zeros."""
    code = Code(layout, "*entries *columns *firsts limit regions sums")
    given, kind = code.given, vector(entry_size, entry_bits)
    with code.loop(WORD(0)) as (index, only_while):
        only_while(code.and_(code.icmp_signed("<", index, given["height"]), code.may_go_on()))
        row, length = code.row(index), code.length(index)
        with code.counting(given["regions"]) as region:
            cell = code.mul(code.at(region, index, given["regions"]), given["sums"])
            out = code.at(given["out"], cell, sum_bits // 8)
            sums = code.variable(vector(entry_size, sum_bits)(None))
            with (
                _columns(code, region, length) as column,
                entry(code, row, column, given["entries"], given["limit"], kind) as found,
            ):
                if is_binned:
                    place = code.at(out, code.bitcast(code.resized(found, 64), WORD), sum_bits // 8)
                    count = code.read(place, ir.IntType(sum_bits))
                    code.write(place, code.add(count, count.type(1)))
                else:
                    code.increase(sums, code.resized(found, sum_bits))
            if not is_binned:
                code.write(out, code.load(sums))
    return code.finish()


@contextmanager
def _columns(code: Code, region: Value, length: Value) -> Iterator[Value]:
    with code.loop(code.read(code.at(code.given["firsts"], region, 8), WORD)) as (k, only_while):
        column = code.zext(code.read(code.at(code.given["columns"], k, 4), ir.IntType(32)), WORD)
        only_while(code.icmp_unsigned("<", column, length))
        yield column


@contextmanager
def entry(
    code: Code, row: Value, column: Value, entries: Value, limit: Value, kind: ir.VectorType
) -> Iterator[Value]:
    """A token's entry. For one that is not below `limit`, the body is skipped."""
    token = code.token(row, column)
    with code.if_else(code.icmp_unsigned("<", token, limit), likely=True) as (valid, stray):
        with valid:
            yield code.read(code.at(entries, token, kind.count * bits_of(kind) // 8), kind)
        with stray:
            code.store(WORD(1), code.strays)
