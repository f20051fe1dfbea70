"""Sets of positions whose size is known for every length, with no pass over their period."""

from collections.abc import Iterable, Sequence
from math import gcd
from typing import NamedTuple, assert_never

import numpy as np
from numpy.typing import NDArray

from fologic.circuit import nodes
from fologic.circuit.nodes import Bit, Gate, Wire, inverse
from fologic.circuit.stages import gates_of, period, residues_of
from fologic.deadline import check_deadline
from fologic.errors import LimitError
from fologic.logic.syntax import exact

MAX_STEPS = 2_000_000  # intersections of two progressions: a few seconds
TOO_MANY = (
    "too many MOD atoms overlap: each independent modulus doubles the classes of positions. "
    "A greatest length leaves out the classes that start after it"
)


class Progression(NamedTuple):
    """The positions first, first + step, ..., where 1 ≤ first ≤ step."""

    first: int
    step: int


# A set as a signed sum of progressions: inclusion and exclusion, written out.
Positions = dict[Progression, int]

EVERYWHERE: Positions = {Progression(1, 1): 1}


def size(positions: Positions, length: int) -> int:
    return sum(c * ((length - first) // step + 1) for (first, step), c in positions.items())


def nth(positions: Positions, rank: int, length: int) -> int:
    """The least length at which the set has `rank` members, given that `length` is enough."""
    low = 0
    while low < length:
        middle = (low + length) // 2
        low, length = (middle + 1, length) if size(positions, middle) < rank else (low, middle)
    return low


def are_too_many(moduli: Iterable[int], longest: int | None) -> bool:
    """Whether splitting by an atom of each modulus is sure to pass the limit on steps.

    One that is coprime to those before it splits every cell, and triples their progressions.
    """
    span = progressions = 1
    for modulus in sorted(set(moduli) - {1}):
        if gcd(span, modulus) == 1 and (longest is None or span * modulus <= longest):
            span, progressions = span * modulus, 3 * progressions
    return progressions // 2 > MAX_STEPS


class Cell(NamedTuple):
    positions: Positions
    regions: tuple[Bit, ...]  # those that it lies in
    conditions: tuple[Bit, ...]  # their conjunction describes it

    @property
    def region(self) -> Bit:
        return nodes.Conjunction(self.conditions)

    def members(self, length: int) -> NDArray[np.intp]:
        """The indices, from 0, of its positions in a string."""
        inside = np.zeros(length, bool)
        for (first, step), c in self.positions.items():
            inside[first - 1 :: step] ^= c % 2 == 1  # the sum is 0 or 1, so its parity tells
        return np.flatnonzero(inside)


class Venn:
    """The positions in regions and in their intersections, exact up to position `longest`."""

    def __init__(self, regions: Sequence[Bit], longest: int | None) -> None:
        self._horizon = int(exact(period(*regions)))  # which refuses an absurd size
        if longest is not None:
            self._horizon = min(self._horizon, longest)
        self._steps = 0
        self.of: dict[Wire, Positions] = {
            atom: {Progression(atom.remainder or atom.modulus, atom.modulus): 1}
            for atom in residues_of(*regions)
        }
        for gate in gates_of(regions):
            self.of[gate] = self._combine(gate, [self.of[operand] for operand in gate.children])

    def cells(self, regions: Iterable[Bit]) -> list[Cell]:
        """The classes of positions that the regions tell apart. None is empty."""
        cells = [Cell(EVERYWHERE, (), ())]
        for region in regions:
            cells = [part for cell in cells for part in self._split(cell, region)]
        return cells

    def _split(self, cell: Cell, region: Bit) -> list[Cell]:
        inside = self.both(cell.positions, self.of[region])
        if not inside or not size(inside, self._horizon):
            return [cell]
        outside, regions = _without(cell.positions, inside), (*cell.regions, region)
        if not size(outside, self._horizon):
            return [cell._replace(regions=regions)]
        context = () if inside == self.of[region] else cell.conditions
        return [
            Cell(inside, regions, (*context, region)),
            Cell(outside, cell.regions, (*cell.conditions, inverse(region))),
        ]

    def _combine(self, gate: Gate, operands: list[Positions]) -> Positions:
        match gate:
            case nodes.Constant(value):
                return EVERYWHERE if value else {}
            case nodes.Negation():
                return _without(EVERYWHERE, operands[0])
            case nodes.Conjunction():
                return self._all(operands)
            case nodes.Disjunction():
                return _without(EVERYWHERE, self._all(_without(EVERYWHERE, c) for c in operands))
            case nodes.Equivalence():
                both = self._all(operands)
                left, right = (_without(operand, both) for operand in operands)
                return _without(_without(EVERYWHERE, left), right)
            case nodes.Positive() | nodes.Zero() | nodes.Affine() | nodes.Choice():
                raise ValueError("a region of residues holds no numbers")
        assert_never(gate)

    def _all(self, sets: Iterable[Positions]) -> Positions:
        common = EVERYWHERE
        for positions in sets:
            common = self.both(common, positions)
        return common

    def both(self, left: Positions, right: Positions) -> Positions:
        check_deadline()
        self._steps += len(left) * len(right)
        if self._steps > MAX_STEPS:
            raise LimitError(TOO_MANY)
        product: Positions = {}
        for one, c in left.items():
            for other, d in right.items():
                if (common := _meet(one, other)) and common.first <= self._horizon:
                    product[common] = product.get(common, 0) + c * d
        return product and {progression: c for progression, c in product.items() if c}


def _without(whole: Positions, part: Positions) -> Positions:
    rest = whole | {progression: whole.get(progression, 0) - c for progression, c in part.items()}
    return {progression: c for progression, c in rest.items() if c}


def _meet(one: Progression, other: Progression) -> Progression | None:
    """The Chinese remainder theorem."""
    if one.step == other.step:
        return one if one == other else None
    divisor = gcd(one.step, other.step)
    gap, mismatch = divmod(other.first - one.first, divisor)
    if mismatch:
        return None
    cycle = other.step // divisor
    strides = gap * pow(one.step // divisor, -1, cycle) % cycle
    return Progression(one.first + strides * one.step, one.step * cycle)
