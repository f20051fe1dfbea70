"""The machine of any sentence. Its patterns run beside its counters, in one more register."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from fologic.checker.machines.building import machine_of
from fologic.checker.machines.estimates import without_order
from fologic.checker.machines.machine import Machine, Memory, Signal
from fologic.checker.machines.signals import all_of, any_of, choice, compared, constant, linear
from fologic.checker.patterns import JointAutomaton
from fologic.circuit import to_circuit
from fologic.circuit.nodes import ALWAYS, Affine, Bit, Positive, Total
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import ONES, Formula, weights
from fologic.regular.automaton import Automaton, explore


class Recogniser(NamedTuple):
    machine: Machine
    relaxed: Callable[[], Bit]  # gives a circuit without order that accepts at least as much


def recogniser_of(sentence: Formula, symbols: Sequence[str], min_length: int = 0) -> Recogniser:
    """It rejects the strings that are shorter than `min_length`."""
    long_enough = [Positive(Affine(((1, Total(ALWAYS, ONES)),), 1 - min_length))] * (min_length > 0)
    if patterns_in([sentence]):
        joint = JointAutomaton(sentence, symbols)
        automaton, states = explore(joint.classes, joint.start, joint.successors, bool)
        rests, state = [*map(joint.rest, states)], Memory(sentence, len(states))
        exact = any_of(all_of([_where(state, rests, rest), rest]) for rest in dict.fromkeys(rests))
        loose, memories = any_of(rests), {state: _next(state, automaton, range(len(states)))}
    else:
        exact = loose = to_circuit(sentence)
        memories = {}
    machine = machine_of(all_of([exact, *long_enough]), symbols, memories)
    return Recogniser(machine, lambda: without_order(all_of([loose, *long_enough])))


def _at_least(state: Signal, number: int) -> Signal:
    return compared(Positive, linear([(1, state)], 1 - number))


def _where(state: Signal, rests: list[Bit], wanted: Bit) -> Signal:
    """Whether the state is one of those with this rest."""
    runs = [[*run] for rest, run in groupby(range(len(rests)), rests.__getitem__) if rest is wanted]
    return any_of(
        all_of([_at_least(state, run[0]), compared(Positive, linear([(-1, state)], run[-1] + 1))])
        for run in runs
    )


def _next(state: Signal, automaton: Automaton, among: range) -> Signal:
    """The next state, as a balanced tree of choices whose leaves are tables of the symbol."""
    if len(among) > 1:
        lower, upper = among[: len(among) // 2], among[len(among) // 2 :]
        sides = (_next(state, automaton, side) for side in (upper, lower))
        return choice(_at_least(state, upper[0]), *sides)
    targets = automaton.moves[among[0]]
    if len(set(targets)) == 1:
        return constant(targets[0])
    pairs = zip(automaton.classes, targets, strict=True)
    return weights({symbol: target for alike, target in pairs if target for symbol in alike})
