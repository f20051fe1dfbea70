"""The machine of any sentence. Its patterns run beside its counters, in one more register."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise, starmap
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
    automata: dict[Memory, Automaton] = {}
    if patterns_in([sentence]):
        automaton, spans = _sorted_by_rest(JointAutomaton(sentence, symbols))
        state = Memory(sentence, len(automaton))
        exact = any_of(all_of([_is_among(state, span), rest]) for rest, span in spans.items())
        loose, automata[state] = any_of(spans), automaton
    else:
        exact = loose = to_circuit(sentence)
    memories = {state: _next(state, own, range(len(own))) for state, own in automata.items()}
    machine = machine_of(all_of([exact, *long_enough]), symbols, memories)
    machine = replace(machine, automata=automata)
    return Recogniser(machine, lambda: without_order(all_of([loose, *long_enough])))


def _sorted_by_rest(joint: JointAutomaton) -> tuple[Automaton, dict[Bit, range]]:
    """Numbered so that the states with one rest are a range, which two comparisons test."""
    automaton, states = explore(joint.classes, joint.start, joint.successors, bool)
    groups: dict[Bit, list[int]] = {}
    for number, state in enumerate(states):
        groups.setdefault(joint.rest(state), []).append(number)
    renumbered = {old: new for new, old in enumerate(chain(*groups.values()))}
    moves = [[renumbered[target] for target in automaton.moves[old]] for old in renumbered]
    ends = pairwise(accumulate(map(len, groups.values()), initial=0))
    return replace(automaton, moves=moves), dict(zip(groups, starmap(range, ends), strict=True))


def _at_least(state: Signal, number: int) -> Signal:
    return compared(Positive, linear([(1, state)], 1 - number))


def _is_among(state: Signal, span: range) -> Signal:
    below_stop = compared(Positive, linear([(-1, state)], span.stop))
    return all_of([_at_least(state, span.start), below_stop])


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
