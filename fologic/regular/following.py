"""A causal sentence that follows an automaton from one component to the next.

It says that no edge is taken after which nothing is accepted, and that the last state accepts. The
component is told by which edges have been taken, and the state within it by its potentials.

a*b* has two components of one state each. The second is entered by the first b, and an a after that
is fatal. Both states accept, so the sentence says only that no a has a b before it.
"""

import operator
from collections.abc import Collection, Mapping, Sequence

from fologic.deadline import Budget
from fologic.logic import builders
from fologic.logic.order import CountIn, ExistsIn, Span
from fologic.logic.phrasing import balanced, count_of, opposite
from fologic.logic.substitution import unshadowed
from fologic.logic.syntax import FALSE, ONES, TRUE, Formula, Term, add, all_of
from fologic.regular.automaton import Automaton, search
from fologic.regular.facts import Edge, Fact, Facts, one_of, shortest, together
from fologic.regular.potentials import Component, Potential

_BEFORE_P = Span("<", "p")

Running = tuple[Term, Term]  # a number before the position p, and at the end


def following_sentence(
    automaton: Automaton,
    components: Sequence[Component],
    budget: Budget,
    given: Mapping[Fact, Mapping[int, bool]] | None = None,
) -> Formula:
    """`given` are further facts that it may use, with their values at each state."""
    if 0 not in automaton.live:
        return FALSE
    follower = _Follower(automaton, budget)
    for fact, values in (given or {}).items():
        follower.facts.add(fact, values)
    for later, component in zip(reversed(range(len(components))), components, strict=True):
        follower.facts.foresee(later, later)  # each has a fact, and a formula, for its entries
        follower.follow(component)
    return unshadowed([follower.sentence()])[0]


class _Follower:
    def __init__(self, automaton: Automaton, budget: Budget) -> None:
        self.automaton, self.facts = automaton, Facts(automaton, budget)
        self.edges = {
            (s, a): t for s in sorted(automaton.live) for a, t in enumerate(automaton.moves[s])
        }
        self.safe = {edge: t for edge, t in self.edges.items() if t in automaton.live}
        # These two kinds of fact are never needed, but they are short.
        for letter in automaton.letters:
            if edges := [edge for edge in self.safe if edge[1] == letter]:
                self.facts.add_latch(_ever(one_of(automaton, [letter])), edges)
        self._add_lengths()

    def _add_lengths(self) -> None:
        """Where every path to a state has one length, that length can tell it."""
        letters = self.automaton.letters
        successors = {s: [self.safe.get((s, a)) for a in letters] for s in self.automaton.live}
        least = {state: len(word()) for state, word in search([0], successors.__getitem__)}
        uneven = [t for (s, _), t in self.safe.items() if least[t] != least[s] + 1]
        longer = {state for state, _ in search(uneven, successors.__getitem__)}
        lengths = {least[state] for state in least.keys() - longer}
        self.facts.foresee(2 * len(lengths))
        for n in lengths:
            known = {s: length for s, length in least.items() if length > n or s not in longer}
            self._add_comparisons(_counted(TRUE), known, [n])

    def _add_comparisons(
        self, number: Running, values: Mapping[int, int], ends: Collection[int]
    ) -> None:
        self.facts.foresee(2 * len(ends))
        for n in ends:
            for relation, holds in (("=", operator.eq), (">", operator.gt)):
                fact = Fact(*(balanced(term, relation, n) for term in number))
                self.facts.add(fact, {state: holds(value, n) for state, value in values.items()})

    def follow(self, component: Component) -> None:
        inside = set(component.states)
        entries = {e: t for e, t in self.safe.items() if e[0] not in inside and t in inside}
        exits = {e for e, t in self.safe.items() if e[0] in inside and t not in inside}
        conditions = [self._taken(entries)] if entries else []
        for potential in component.potentials:
            number = self._potential(potential, entries)
            self._add_comparisons(number, potential.values, sorted(set(potential.values.values())))
        conditions += [Fact(*map(opposite, self._taken(exits)))] if exits else []
        if len(conditions) == 2:
            within = Fact(*map(all_of, zip(*conditions, strict=True)))
            self.facts.add(within, {state: state in inside for state in self.automaton.live})

    def _taken(self, edges: Collection[Edge]) -> Fact:
        others = (edge for edge in self.safe if edge not in edges)
        self.facts.add_latch(fact := _ever(self.facts.of_edges(edges, others, once=True)), edges)
        return fact

    def _potential(self, potential: Potential, entries: Mapping[Edge, int]) -> Running:
        """Its value where the component was entered, plus its gains since."""
        values, gains = potential
        start, *others = sorted({values[state] for state in entries.values() or [0]})
        parts: list[tuple[int, Running]] = []
        for value in others:
            entered = self._taken({edge for edge, t in entries.items() if values[t] == value})
            before, at_end = (builders.if_then_else(formula, 1, 0) for formula in entered)
            parts.append((value - start, (before, at_end)))
        earlier = self.automaton.leading_to(values)
        for gain in dict.fromkeys(tuple(row) for row in gains.values() if any(row)):
            there = {state for state, row in gains.items() if tuple(row) == gain}
            region = self.facts.of_states(there, earlier - there, at_end=False)
            for amount in sorted(set(gain) - {0}):
                test = one_of(self.automaton, [a for a, n in enumerate(gain) if n == amount])
                parts.append((amount, _counted(together(test, region))))
        before, at_end = (add(((c, number[end]) for c, number in parts), start) for end in (0, 1))
        return before, at_end

    def sentence(self) -> Formula:
        facts, live = self.facts, self.automaton.live
        accepting = {state for state in live if self.automaton.accepting[state]}
        accepts = shortest(
            facts.of_states(accepting, live - accepting, at_end=True),
            opposite(facts.of_states(live - accepting, accepting, at_end=True)),
        )
        if not (fatal := self.edges.keys() - self.safe.keys()):
            return accepts
        survives = shortest(
            opposite(_ever(facts.of_edges(fatal, self.safe, once=False)).at_end),
            _always(facts.of_edges(self.safe, fatal, once=False)),
        )
        return together(survives, accepts)


def _counted(body: Formula) -> Running:
    return CountIn("p", _BEFORE_P, body, ONES), count_of(body)


def _ever(formula: Formula) -> Fact:
    at_end = builders.exists("p", formula) if formula.positions else builders.count(formula) > 0
    return Fact(ExistsIn("p", _BEFORE_P, formula), at_end)


def _always(formula: Formula) -> Formula:
    return (
        builders.forall("p", formula) if formula.positions else builders.count(~formula).equals(0)
    )
