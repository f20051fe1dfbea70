"""How large a circuit's numbers can get. Back ends ask first, since int64 wraps in silence."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple, assert_never

from fologic.circuit import nodes
from fologic.circuit.nodes import Affine, Choice, Residue, Total, Wire
from fologic.logic.dag import fold
from fologic.logic.syntax import Weights


class Interval(NamedTuple):
    low: int
    high: int

    @property
    def reach(self) -> int:
        return max(-self.low, self.high)


def hull(one: Interval, other: Interval) -> Interval:
    return Interval(min(one.low, other.low), max(one.high, other.high))


def sum_range(terms: Iterable[tuple[int, Interval]], constant: int) -> Interval:
    """The range of Σ coefficient · number + constant, from that of each number."""
    ends = [(c * low, c * high) for c, (low, high) in terms]
    return Interval(constant + sum(map(min, ends)), constant + sum(map(max, ends)))


def bounds(outputs: Iterable[Wire], max_length: int) -> dict[Wire, Interval]:
    """For each wire, an interval that holds its value on every string up to `max_length`."""
    return fold(outputs, partial(_interval, max_length))


def largest_value(outputs: Iterable[Wire], max_length: int) -> int:
    """A bound on the size of every value, coefficient and partial sum, in any order."""
    sizes = {wire: max(1, found.reach) for wire, found in bounds(outputs, max_length).items()}
    sums = (
        sum(abs(c) * sizes[number] for c, number in wire.terms) + abs(wire.constant)
        for wire in sizes
        if isinstance(wire, Affine)
    )
    return max([1, *sizes.values(), *sums])


def _interval(max_length: int, wire: Wire, operands: list[Interval]) -> Interval:
    match wire:
        case Weights():
            values = [wire.other, *wire.table.values()]
            return Interval(min(values), max(values))
        case Total(region) | nodes.Prefix(region):
            size = max_length
            if isinstance(region, Residue):
                size = (max_length + -region.remainder % region.modulus) // region.modulus
            return Interval(size * min(0, operands[1].low), size * max(0, operands[1].high))
        case Choice():
            return hull(*operands[1:])
        case Affine(terms, constant):
            return sum_range(zip((c for c, _ in terms), operands, strict=True), constant)
    if isinstance(wire, nodes.Bit):
        return Interval(0, 1)
    assert_never(wire)
