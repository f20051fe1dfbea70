"""Whether counts can follow an automaton's state, which is whether its language is in C-RASP.

Within a strongly connected component, a *potential* gives each state a number whose change along
an edge depends only on the edge's symbol and on what is already known of its source. So it is a
weighted count. Each round of potentials tells more states apart, and in C-RASP they end all apart.

In (a(ab)*b)*, the three states are the depths 0, 1 and 2. An a always adds 1 and a b takes 1 away,
so one potential, #a − #b, tells them apart. In b*(ab*ab*)*, an a leads from each of the two states
to the other. Two a's make a cycle, so an a adds 0, and no potential tells the states apart.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from math import gcd, lcm
from typing import NamedTuple

import networkx
from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from fologic.deadline import Budget
from fologic.regular.automaton import Automaton

Label = tuple[Hashable, int]  # what is known of an edge's source, and the edge's class of symbols


class Potential(NamedTuple):
    values: dict[int, int]  # for each state of the component
    gains: dict[int, list[int]]  # for each state, what each class of symbols adds there


class Component(NamedTuple):
    states: list[int]
    potentials: list[Potential]  # the gains of each follow from the values of those before it
    alike: list[int]  # two states that no potential tells apart, or none


def components(
    automaton: Automaton, budget: Budget, known: Sequence[Hashable] | None = None
) -> Iterator[Component]:
    """Of the live states, from the start on. `known` is what else can be told of each state."""
    graph = networkx.DiGraph({state: set(automaton.moves[state]) for state in automaton.live})
    condensed = networkx.condensation(graph.subgraph(automaton.live))
    members = dict(condensed.nodes(data="members"))
    for index in networkx.lexicographical_topological_sort(condensed, lambda i: min(members[i])):
        states = sorted(members[index])
        yield _refined(automaton, {s: known[s] if known else None for s in states}, budget)


def _refined(automaton: Automaton, known: dict[int, Hashable], budget: Budget) -> Component:
    chosen: list[Potential] = []
    while (kinds := len(set(known.values()))) < len(known):
        options = list(_potentials(automaton, known, budget))

        def told(option: Potential) -> dict[int, Hashable]:
            numbers: dict[Hashable, int] = {}
            pairs = {s: (known[s], option.values[s]) for s in known}  # noqa: B023
            return {s: numbers.setdefault(pair, len(numbers)) for s, pair in pairs.items()}

        def merit(option: Potential) -> tuple[int, int]:
            return len(set(told(option).values())), -len({*map(tuple, option.gains.values())})

        # Taking all that one round offers keeps the sentence shallow.
        while options and merit(best := max(options, key=merit))[0] > len(set(known.values())):
            budget.spend(len(options) * len(known))
            chosen.append(best)
            known = told(best)
        if len(set(known.values())) == kinds:
            [(commonest, _)] = Counter(known.values()).most_common(1)
            return Component(list(known), chosen, [s for s in known if known[s] == commonest][:2])
    return Component(list(known), chosen, [])


def _potentials(
    automaton: Automaton, known: Mapping[int, Hashable], budget: Budget
) -> Iterator[Potential]:
    """A basis of the gains under which every cycle adds up to 0."""
    labels: dict[Label, int] = {}
    root = next(iter(known))
    paths, queue, cycles = {root: dict[int, int]()}, [root], []
    for state in queue:
        for letter, target in enumerate(automaton.moves[state]):
            if target in known:
                label = labels.setdefault((known[state], letter), len(labels))
                path = paths[state] | {label: paths[state].get(label, 0) + 1}
                budget.spend(1 + len(path))
                if target not in paths:
                    paths[target] = path
                    queue.append(target)
                else:
                    other = paths[target]
                    unequal = dict(path.items() ^ other.items())
                    cycles.append({k: QQ(path.get(k, 0) - other.get(k, 0)) for k in unequal})
    rows = dict(enumerate(filter(None, cycles)))
    for vector in DomainMatrix(rows, (len(rows), len(labels)), QQ).nullspace().to_dod().values():
        budget.spend(len(known) * (len(vector) + len(automaton.classes)))
        scale = lcm(*(int(x.denominator) for x in vector.values()))
        whole = {label: int(x * scale) for label, x in vector.items()}
        values = {
            s: sum(paths[s].get(label, 0) * gain for label, gain in whole.items()) for s in known
        }
        unit = gcd(*whole.values()) * (1 if sum(values.values()) >= 0 else -1)
        letters = automaton.letters
        gains = {
            s: [whole.get(labels.get((known[s], a), -1), 0) // unit for a in letters] for s in known
        }
        yield Potential({s: value // unit for s, value in values.items()}, gains)
