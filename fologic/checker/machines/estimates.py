"""What can be said of a verdict before the string is known. Each estimate is again a circuit."""

from collections.abc import Callable
from functools import reduce
from typing import Any, assert_never

from fologic.checker.machines.machine import Machine, Signal
from fologic.checker.machines.signals import (
    all_of,
    any_of,
    choice,
    compared,
    constant,
    greatest,
    least,
    linear,
)
from fologic.circuit import nodes, to_circuit, to_formulas
from fologic.circuit.nodes import ALWAYS, NEVER, Bit, Gate, Positive, inverse
from fologic.circuit.stages import gates_of, has_order, sources_of
from fologic.logic.syntax import weights

# Signals below and above a value. A number with no bound on one side has None there.
_Bracket = tuple[Signal, Signal]


def may_accept(machine: Machine, remaining: Signal = None) -> Signal:
    """False only in states from which no string, or none of up to `remaining`, is accepted."""

    def after(register: Signal) -> _Bracket:
        change = machine.change(register)
        if change is None:
            return constant(0), constant(register.size - 1)
        low, high = (
            None if step and remaining is None else linear([(1, register), (step, remaining)])
            for step in (min(0, change.low), max(0, change.high))
        )
        return low, high

    return _upper_bound(machine.accepts, after)


def without_order(circuit: Bit) -> Bit:
    """A circuit without order that accepts whatever this one does, and perhaps more."""

    def loosened(outcome: Signal) -> _Bracket:
        if not has_order([outcome]):
            return outcome, outcome
        if isinstance(outcome, nodes.Last):
            return NEVER, ALWAYS
        table = outcome.weights
        low, high = (
            weights({s: side(0, w) for s, w in table.entries}, side(0, table.other))
            for side in (min, max)
        )
        return nodes.Total(ALWAYS, low), nodes.Total(ALWAYS, high)

    return to_circuit(to_formulas([_upper_bound(circuit, loosened)])[0])


def _upper_bound(bit: Signal, of_source: Callable[[Signal], _Bracket]) -> Signal:
    """A bit that is set wherever this one could be, with each source anywhere in its bracket."""
    known: dict[Signal, _Bracket] = {source: of_source(source) for source in sources_of([bit])}
    for gate in gates_of([bit]):
        known[gate] = _bracket(gate, [known[operand] for operand in gate.children])
    return known[bit][1]


def _bracket(gate: Gate, operands: list[_Bracket]) -> _Bracket:
    lows, highs = [low for low, _ in operands], [high for _, high in operands]
    match gate:
        case nodes.Constant():
            return gate, gate
        case nodes.Negation():
            return inverse(highs[0]), inverse(lows[0])
        case nodes.Conjunction():
            return all_of(lows), all_of(highs)
        case nodes.Disjunction():
            return any_of(lows), any_of(highs)
        case nodes.Equivalence():
            surely = any_of([all_of(lows), inverse(any_of(highs))])
            return surely, any_of([all_of(highs), inverse(any_of(lows))])
        case nodes.Positive():
            return _exceeds(lows[0], 1, NEVER), _exceeds(highs[0], 1, ALWAYS)
        case nodes.Zero():
            nonzero = any_of([_exceeds(lows[0], 1, NEVER), _exceeds(highs[0], -1, NEVER)])
            perhaps = any_of([_exceeds(highs[0], 1, ALWAYS), _exceeds(lows[0], -1, ALWAYS)])
            return inverse(perhaps), inverse(nonzero)
        case nodes.Choice():
            low = None if None in lows else least(*lows[1:])
            return low, None if None in highs else greatest(*highs[1:])
        case nodes.Affine(terms, offset):
            ends = [(c, e if c > 0 else e[::-1]) for (c, _), e in zip(terms, operands, strict=True)]
            low, high = (
                None
                if any(pair[side] is None for _, pair in ends)
                else linear([(c, pair[side]) for c, pair in ends], offset)
                for side in (0, 1)
            )
            return low, high
    assert_never(gate)


def _exceeds(number: Signal, sign: int, if_unbounded: Signal) -> Signal:
    return if_unbounded if number is None else compared(Positive, linear([(sign, number)]))


def shortfall(machine: Machine) -> Signal:
    """Roughly how far the registers are from values that are accepted. It only guides a search."""
    zero, one = constant(0), constant(1)
    costs: dict[Signal, Any] = {}  # for each bit, of making it false and of making it true

    def both(numbers: Any) -> Signal:
        return linear((1, number) for number in numbers)

    for gate in gates_of([machine.accepts]):
        if isinstance(gate, Positive):
            lack = linear([(-1, gate.operand)], 1)
            costs[gate] = choice(gate, gate.operand, zero), choice(gate, zero, lack)
        elif isinstance(gate, nodes.Zero):
            size = greatest(gate.operand, linear([(-1, gate.operand)]))
            costs[gate] = choice(gate, one, zero), size
        elif isinstance(gate, nodes.Constant):
            costs[gate] = choice(gate, one, zero), choice(gate, zero, one)
        elif isinstance(gate, Bit):
            false, true = zip(*(costs[operand] for operand in gate.children), strict=True)
            if isinstance(gate, nodes.Negation):
                costs[gate] = true[0], false[0]
            elif isinstance(gate, nodes.Conjunction):
                costs[gate] = reduce(least, false), both(true)
            elif isinstance(gate, nodes.Disjunction):
                costs[gate] = both(false), reduce(least, true)
            else:
                unlike = least(both([true[0], false[1]]), both([false[0], true[1]]))
                costs[gate] = unlike, least(both(true), both(false))
    return costs[machine.accepts][1]
