"""The wires of a circuit in vectors.

A bit at each of n positions or rows is an integer of n bits. A number is a vector of the narrowest
type that holds it. Partial sums may wrap around, since the whole fits.
"""

from collections.abc import Mapping
from functools import reduce
from typing import assert_never

from llvmlite import ir

from fologic.batch.native.code import WORD, Code, Value, constant, vector
from fologic.batch.native.reading import STEP, Band, TokenStep
from fologic.batch.plan import Plan
from fologic.circuit import nodes
from fologic.circuit.bounds import Interval
from fologic.circuit.nodes import Gate, Outcome, Source, Wire
from fologic.logic.syntax import Weights

Values = dict[Wire, Value]

_NEVER = 1 << 62  # a position that no row reaches


def bits_for(low: int, high: int) -> int:
    return max(8, 1 << max(high, ~low).bit_length().bit_length())


def gate_value(code: Code, gate: Gate, values: Values, count: int, bits: int) -> Value:
    operands, number = [values[operand] for operand in gate.children], vector(count, bits)
    match gate:
        case nodes.Constant(value):
            return constant(ir.IntType(count), -value)
        case nodes.Negation():
            return code.not_(*operands)
        case nodes.Conjunction():
            return reduce(code.and_, operands)
        case nodes.Disjunction():
            return reduce(code.or_, operands)
        case nodes.Equivalence():
            return code.not_(code.xor(*operands))
        case nodes.Positive() | nodes.Zero():
            relation = "==" if isinstance(gate, nodes.Zero) else ">"
            return code.packed(code.icmp_signed(relation, *operands, operands[0].type(None)))
        case nodes.Choice():
            branches = (code.resized(branch, bits) for branch in operands[1:])
            return code.select(code.unpacked(operands[0]), *branches)
        case nodes.Affine(terms, start):
            parts = (code.mul(code.resized(values[n], bits), constant(number, c)) for c, n in terms)
            return reduce(code.add, parts, constant(number, start))
    assert_never(gate)


class Sources:
    """The sources of one sweep over a band, and what they carry from one step to the next."""

    def __init__(self, plan: Plan, band: Band, bounds: Mapping[Wire, Interval]) -> None:
        self.plan, self.band, self.code, self.bounds = plan, band, band.code, bounds
        self._before, self._state = band.code.block, Values()

    def read(self, source: Source, step: TokenStep, values: Values) -> Value:
        match source:
            case Weights():
                return step.weights(self.plan.tables[source], bits_for(*self.bounds[source]))
            case nodes.Residue():
                return self._residue(source)
            case nodes.Shift(operand):
                return self._shifted(source, values[operand])
            case nodes.Prefix(region, table):
                return self._scan(source, values[region], values[table])
            case nodes.Last(operand):
                return self._keep_last(source, values[operand], step.inside)
            case nodes.Total(region, table):
                word = self.code.and_(values[region], step.inside)
                if self.plan.tables[table].is_count:
                    return self._count(source, word, step.counted(self.plan.tables[table]))
                return self._scan(source, word, values[table])
        assert_never(source)

    def outcome(self, outcome: Outcome) -> Value:
        """After the last step."""
        value = self.code.load(self._state[outcome])
        return self.code.packed(value) if isinstance(outcome, nodes.Last) else value

    def _carried(self, source: Source, initial: Value) -> Value:
        if source not in self._state:
            self._state[source] = self.code.variable(initial, self._before)
        return self._state[source]

    def _residue(self, residue: nodes.Residue) -> Value:
        code, band, modulus = self.code, self.band, min(residue.modulus, _NEVER)
        first = min((residue.remainder - 1) % residue.modulus, _NEVER - 1)
        distance = self._carried(residue, WORD(first))  # to the next position that has it
        now = code.load(distance)
        word = code.shl(WORD(sum(1 << lane for lane in range(0, STEP, modulus))), now)
        if modulus > STEP:
            word = code.select(code.icmp_signed("<", now, WORD(STEP)), word, WORD(0))
        later = code.sub(now, WORD(STEP % modulus))  # read as unsigned, a negative is huge
        code.store(code.intrinsic("umin", later, code.add(later, WORD(modulus))), distance)
        return code.bitcast(code.splat(code.resized(word, band.lanes), band.height), WORD)

    def _shifted(self, shift: nodes.Shift, word: Value) -> Value:
        code, offset = self.code, shift.offset
        if self.band.height > 1:
            rows = self.band.by_row(word)
            moved = code.bitcast(code.shl(rows, constant(rows.type, offset)), WORD)
            return moved if offset < self.band.lanes else WORD(0)
        kind = ir.IntType(STEP + offset)
        waiting = self._carried(shift, kind(0))
        both = code.or_(code.shl(code.zext(word, kind), kind(offset)), code.load(waiting))
        code.store(code.lshr(both, kind(STEP)), waiting)
        return code.trunc(both, WORD)

    def _keep_last(self, last: nodes.Last, word: Value, inside: Value) -> None:
        code, inside = self.code, self.band.by_row(inside)
        latest, zero = self._carried(last, vector(self.band.height, 1)(None)), inside.type(None)
        final = code.xor(inside, code.lshr(inside, constant(inside.type, 1)))
        is_set = code.icmp_unsigned("!=", code.and_(self.band.by_row(word), final), zero)
        has_tokens = code.icmp_unsigned("!=", inside, zero)
        code.store(code.select(has_tokens, is_set, code.load(latest)), latest)

    def _count(self, total: nodes.Total, region: Value, counted: Value) -> None:
        code, bits = self.code, bits_for(*self.bounds[total])
        ones = code.intrinsic("ctpop", self.band.by_row(code.and_(counted, region)))
        count = self._carried(total, vector(self.band.height, bits)(None))
        code.increase(count, code.resized(ones, bits))

    def _scan(self, wire: nodes.Prefix | nodes.Total, region: Value, weights: Value) -> Value:
        """The sums up to each position: within the step by doubling, in a narrow type."""
        code, lanes, (low, high) = self.code, self.band.lanes, self.bounds[wire.weights]
        bits = bits_for(*self.bounds[wire])
        narrow = min(bits, bits_for(lanes * min(0, low), lanes * max(0, high)))
        sums = code.resized(code.select(code.unpacked(region), weights, weights.type(None)), narrow)
        for level in range(lanes.bit_length() - 1):
            reach = 1 << level
            picks = [k - reach if k % lanes >= reach else STEP + k for k in range(STEP)]
            sums = code.add(sums, code.picked(sums, picks))
        carry = self._carried(wire, vector(self.band.height, bits)(None))
        before, ends = code.load(carry), code.picked(sums, range(lanes - 1, STEP, lanes))
        code.increase(carry, code.resized(ends, bits))
        return code.add(code.resized(sums, bits), self.band.spread(before))
