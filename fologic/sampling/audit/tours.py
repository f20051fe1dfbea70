"""Strings that take each edge of an automaton."""

from collections.abc import Iterator
from itertools import product
from random import Random

from fologic.regular.automaton import Automaton, search


def tours(automaton: Automaton, rng: Random) -> Iterator[list[str]]:
    """A shortest way to each edge, and then a shortest ending for each possible verdict."""
    ways = dict(search([0], automaton.moves.__getitem__))
    rankings = []  # for each verdict, of the states that can reach it, by their distance
    for verdict in (0, 1):
        ends = [state for state in ways if automaton.accepting[state] == verdict]
        found = search(ends, automaton.sources.__getitem__)
        rankings.append({state: rank for rank, (state, _) in enumerate(found)})
    for (start, way), letter in product(ways.items(), automaton.letters):
        for verdict, ranks in enumerate(rankings):
            if (state := automaton.moves[start][letter]) in ranks:
                letters = [*way(), letter]
                while automaton.accepting[state] != verdict:
                    targets = automaton.moves[state]
                    state = min((to for to in targets if to in ranks), key=ranks.__getitem__)
                    letters.append(targets.index(state))
                yield [rng.choice(automaton.classes[each]) for each in letters]
