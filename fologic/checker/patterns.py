"""A sentence with patterns, as their automata side by side and what each state leaves to count."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from operator import getitem, itemgetter
from typing import Any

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
from fologic.regular.sentences import automata_of, given_verdicts

_MOST_EDGES = 8_000_000  # under 1 GB
_LARGEST_BATCH = 1 << 15  # of edges

JointState = tuple[int, ...]  # a state of each automaton


class JointAutomaton:
    """Its states are built as they are reached, since a question seldom needs them all."""

    def __init__(self, sentence: syntax.Formula, symbols: Sequence[str]) -> None:
        automata = automata_of([sentence], Alphabet(symbols))
        alike: dict[tuple[int, ...], list[str]] = {}
        for symbol in symbols:
            letters = tuple(a.class_of[symbol] for a in automata.values())
            alike.setdefault(letters, []).append(symbol)
        self.classes = [*map(tuple, alike.values())]
        self.moves = [  # [automaton][its state][joint class]
            [[targets[letter] for letter in letters] for targets in a.moves]
            for a, letters in zip(automata.values(), zip(*alike, strict=True), strict=True)
        ]
        self.accepting = [a.accepting for a in automata.values()]
        self.start: JointState = (0,) * len(automata)
        self.given = cache(
            lambda *verdicts: to_circuit(
                given_verdicts(sentence, zip(automata, verdicts, strict=True))
            )
        )

    def successors(self, state: JointState) -> Iterator[JointState]:
        check_deadline()
        return zip(*map(getitem, self.moves, state), strict=True)

    def rest(self, state: JointState) -> Bit:
        """What the sentence still asks of a string that ends in this state."""
        return self.given(*map(getitem, self.accepting, state))


def only_joins_patterns(sentence: syntax.Formula) -> bool:
    joining = Pattern, syntax.Not, syntax.And, syntax.Or, syntax.Implies, syntax.Iff
    return all(isinstance(node, joining) for node in walk([sentence]))


def search_patterns(joint: JointAutomaton, findings: Findings) -> None:
    """Breadth first, for a sentence that `only_joins_patterns`. It leaves the findings done.

    One more automaton counts down the symbols that the string lacks to be long enough.
    """
    width, lacking = len(joint.classes), range(findings.low + 1)
    moves = [[[max(0, n - 1)] * width for n in lacking], *joint.moves]
    accepting = [[n == 0 for n in lacking], *joint.accepting]
    queue = [(findings.low, *joint.start)]
    seen, arrivals = set(queue), array("q", [0])  # the number of the edge into each state
    # These iterators read the queue as it grows, and spare each edge a call in Python.
    targets = zip(*map(chain.from_iterable, _looked_up(moves, queue)), strict=False)
    verdicts = zip(*_looked_up(accepting, queue), strict=True)

    def backwards(index: int) -> Iterator[int]:
        while index:
            index, letter = divmod(arrivals[index], width)
            yield letter

    judged = edges = 0
    while judged < len(queue) or edges < judged * width:
        check_deadline()
        batch = [*islice(verdicts, len(queue) - judged)]
        for verdict in dict.fromkeys(batch):
            if verdict[0] and joint.given(*verdict[1:]) is ALWAYS:
                word = [*backwards(judged + batch.index(verdict))]
                found = spelled_witness([joint.classes[letter][0] for letter in reversed(word)])
                findings.rule_out(found.length - 1)
                return findings.offer(found)
        if len(queue).bit_length() > judged.bit_length():  # seldom, as it walks the whole word
            findings.rule_out(sum(1 for _ in backwards(len(queue) - 1)) - 1)
            if findings.is_done:
                return
        if edges > _MOST_EDGES:
            raise UndecidedError(OUT_OF_MEMORY)
        judged, size = len(queue), min(width + edges // 2, _LARGEST_BATCH)
        for edge, target in enumerate(islice(targets, size), edges):
            if target not in seen:
                seen.add(target)
                queue.append(target)
                arrivals.append(edge)
        edges += size
    findings.rule_out(None)


def _looked_up(tables: Iterable[Sequence[Any]], states: list[JointState]) -> list[Iterator[Any]]:
    """For each automaton, the entry of its table at each of the states."""
    return [map(table.__getitem__, map(itemgetter(i), states)) for i, table in enumerate(tables)]
