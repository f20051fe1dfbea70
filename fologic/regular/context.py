"""Sentences for languages outside C-RASP that offsets, MOD and `last` bring within reach."""

from itertools import product

from fologic.deadline import Budget
from fologic.logic import builders
from fologic.logic.order import LAST, ExistsIn, ForallIn, looking_back
from fologic.logic.syntax import Formula
from fologic.regular.automaton import Automaton, Word, explore
from fologic.regular.facts import Fact, one_of
from fologic.regular.following import following_sentence
from fologic.regular.potentials import components

MAX_OFFSET, MAX_MODULUS = 6, 12
_MOST_STATES = 3000

_State = tuple[int, Word, int]  # the automaton's, the latest symbols, and the length's residue


def contextual_sentence(automaton: Automaton, budget: Budget) -> Formula | None:
    """A causal sentence that also reads the latest symbols and the position, if one is found."""

    def size(option: tuple[int, int]) -> int:
        return len(automaton.classes) ** option[0] * option[1]

    for option in sorted(product(range(MAX_OFFSET + 1), range(1, MAX_MODULUS + 1)), key=size):
        if size(option) * len(automaton) <= _MOST_STATES and (
            (sentence := _with_context(automaton, *option, budget)) is not None
        ):
            return sentence
    return None


def _with_context(
    automaton: Automaton, offset: int, modulus: int, budget: Budget
) -> Formula | None:
    def successors(here: _State) -> list[_State]:
        state, latest, residue = here
        targets = enumerate(automaton.moves[state])
        return [(t, (a, *latest)[:offset], (residue + 1) % modulus) for a, t in targets]

    start: _State = 0, (), 0
    larger, states = explore(
        automaton.classes, start, successors, lambda s: automaton.accepting[s[0]]
    )
    found = []
    for component in components(larger, budget, [state[1:] for state in states]):
        if component.alike:
            return None
        found.append(component)

    given = {}
    for back, letter in product(range(offset), automaton.letters):
        test = one_of(automaton, [letter])
        at_last = ExistsIn("p", looking_back("p", back), test) if back else test
        fact = Fact(ExistsIn("p", looking_back("p", back + 1), test), ExistsIn("p", LAST, at_last))
        given[fact] = {i: state[1][back : back + 1] == (letter,) for i, state in enumerate(states)}
    for residue in range(modulus):
        ends = LAST, builders.mod(residue, modulus)
        at_end = ExistsIn("p", *ends) if residue else ForallIn("p", *ends)
        fact = Fact(builders.mod((residue + 1) % modulus, modulus), at_end)
        given[fact] = {i: state[2] == residue for i, state in enumerate(states)}
    return following_sentence(larger, found, budget, given)
