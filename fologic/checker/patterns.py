"""A sentence with patterns, as their automata side by side and what each state leaves to count."""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import getitem

from fologic.checker.findings import OUT_OF_MEMORY, Findings
from fologic.checker.witnesses import spelled_witness
from fologic.circuit import to_circuit
from fologic.circuit.nodes import ALWAYS, Bit
from fologic.deadline import check_deadline
from fologic.errors import UndecidedError
from fologic.logic import syntax
from fologic.logic.alphabet import Alphabet
from fologic.logic.dag import walk
from fologic.logic.pattern import Pattern
from fologic.regular.automaton import search
from fologic.regular.sentences import automata_of, given_verdicts

_MOST_EDGES = 8_000_000  # about 1 GB

JointState = tuple[int, ...]  # a state of each automaton


class JointAutomaton:
    """Its states are built as they are reached, since a question seldom needs them all."""

    def __init__(self, sentence: syntax.Formula, symbols: Sequence[str]) -> None:
        automata = automata_of([sentence], Alphabet(symbols))
        self._automata = list(automata.values())
        alike: dict[tuple[int, ...], list[str]] = {}
        for symbol in symbols:
            alike.setdefault(tuple(a.class_of[symbol] for a in self._automata), []).append(symbol)
        self.classes, self._letters = [*map(tuple, alike.values())], list(alike)
        self.start: JointState = (0,) * len(automata)
        self._given = cache(
            lambda *verdicts: to_circuit(
                given_verdicts(sentence, zip(automata, verdicts, strict=True))
            )
        )

    def successors(self, state: JointState) -> Iterator[JointState]:
        check_deadline()
        moves = [a.moves[own] for a, own in zip(self._automata, state, strict=True)]
        return (tuple(map(getitem, moves, letters)) for letters in self._letters)

    def rest(self, state: JointState) -> Bit:
        """What the sentence still asks of a string that ends in this state."""
        return self._given(*(a.accepting[s] for a, s in zip(self._automata, state, strict=True)))


def only_joins_patterns(sentence: syntax.Formula) -> bool:
    joining = Pattern, syntax.Not, syntax.And, syntax.Or, syntax.Implies, syntax.Iff
    return all(isinstance(node, joining) for node in walk([sentence]))


def search_patterns(joint: JointAutomaton, findings: Findings) -> None:
    """Breadth first, for a sentence that `only_joins_patterns`. It leaves the findings done.

    A node is a state, and the number of symbols that the string lacks to be long enough.
    """

    def successors(node: tuple[JointState, int]) -> list[tuple[JointState, int]]:
        state, lacking = node
        return [(target, max(0, lacking - 1)) for target in joint.successors(state)]

    reached = search([(joint.start, findings.low)], successors)
    for seen, ((state, lacking), word) in enumerate(reached):
        if not lacking and joint.rest(state) is ALWAYS:
            found = spelled_witness([joint.classes[letter][0] for letter in word()])
            findings.rule_out(found.length - 1)
            return findings.offer(found)
        if seen.bit_count() == 1:  # seldom, since spelling a word takes as long as the word
            findings.rule_out(len(word()) - 1)
            if findings.is_done:
                return
        if seen * len(joint.classes) > _MOST_EDGES:
            raise UndecidedError(OUT_OF_MEMORY)
    findings.rule_out(None)
