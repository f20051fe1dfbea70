"""Whether FOC[+;MOD] defines an automaton's language.

A sentence whose moduli divide M sees only how often each symbol stands at each residue. So swapping
two symbols M apart never changes its verdict, and repeating a word of length M changes it only
finitely often. A regular language that passes both tests, for some M, has a sentence.

Once swaps do not matter, words of length M commute, and each permutes any strongly connected
component that it stays in. So the second test is passed just when each component is a simple cycle.
"""

from collections.abc import Iterator
from itertools import combinations, count
from math import lcm
from typing import NamedTuple

import networkx
import numpy as np

from fologic.deadline import Budget
from fologic.regular.automaton import Automaton, Word

_SHOWN_DISTANCE = 6
_STEPS_A_ROUND = 100  # what the calls of NumPy cost, however few the swaps

Swap = tuple[int, int, int, int]  # the two symbols, and the states after reading each first


class Unswappable(NamedTuple):
    """Two words with opposite verdicts that differ by a swap. There are such at every distance."""

    first: Word
    second: Word
    distance: int


class Cycling(NamedTuple):
    """Between `start` and `end`, the verdict changes for ever as `repeated` is repeated."""

    start: Word
    repeated: Word
    end: Word


def modulus(automaton: Automaton, budget: Budget) -> int | Unswappable | Cycling:
    """An M that passes both tests, or why there is none."""
    if (distance := _swap_distance(automaton, budget)) is None:
        return _unswappable(automaton)
    graph = networkx.DiGraph(dict(enumerate(map(set, automaton.moves))))
    components = sorted(networkx.strongly_connected_components(graph), key=min)
    for inside in components:
        for state in sorted(inside):
            if len(inside.intersection(automaton.moves[state])) > 1:
                return _cycling(automaton, inside, state, distance, budget)
    return lcm(distance, *map(len, components))


def _cycling(
    automaton: Automaton, inside: set[int], fork: int, distance: int, budget: Budget
) -> Cycling:
    """Two words that part at the fork permute its component differently. One undoes the other."""

    def staying(state: int) -> Iterator[tuple[int, int]]:
        return (edge for edge in enumerate(automaton.moves[state]) if edge[1] in inside)

    def order(word: Word) -> int:
        state, times = automaton.after(word, fork), 1
        while state != fork:
            budget.spend(len(word))
            state, times = automaton.after(word, state), times + 1
        return times

    (one, state), rest = next(staying(fork)), []
    other = next(letter for letter, target in staying(fork) if target != state)
    for _ in range(distance - 1):
        letter, state = next(staying(state))
        rest.append(letter)
    first, second = sorted([(one, *rest), (other, *rest)], key=order, reverse=True)
    repeated = first + second * (lcm(order(first), order(second)) - 1)
    end = automaton.difference(fork, automaton.after(repeated, fork))
    return Cycling(automaton.path(fork), repeated, end)


def _swaps(automaton: Automaton) -> Iterator[tuple[Swap, int]]:
    for state, targets in enumerate(automaton.moves):
        for a, b in combinations(range(len(targets)), 2):
            yield (a, b, targets[a], targets[b]), state


def _matters(automaton: Automaton, swap: Swap) -> bool:
    a, b, after_a, after_b = swap
    return automaton.moves[after_a][b] != automaton.moves[after_b][a]


def _moved(automaton: Automaton, swap: Swap) -> Iterator[Swap]:
    a, b, after_a, after_b = swap
    pairs = zip(automaton.moves[after_a], automaton.moves[after_b], strict=True)
    return ((a, b, *pair) for pair in pairs)


def _swap_distance(automaton: Automaton, budget: Budget) -> int | None:
    """The least distance at which no swap matters."""
    budget.spend(len(automaton) * len(automaton.classes) ** 2)
    moves, n = np.array(automaton.moves), len(automaton)
    a, b = np.triu_indices(len(automaton.classes), 1)
    # Each swap is one number, of three digits: its pair of symbols, and its two states.
    swaps, seen = (np.arange(len(a)) * n + moves[:, a]) * n + moves[:, b], set()
    for distance in count(1):
        swaps = np.unique(swaps)
        pair, after_a, after_b = np.unravel_index(swaps, (len(a) + 1, n, n))
        if (moves[after_a, b[pair]] == moves[after_b, a[pair]]).all():
            return distance
        if swaps.tobytes() in seen:
            break
        seen.add(swaps.tobytes())
        budget.spend(max(_STEPS_A_ROUND, len(swaps) * len(automaton.classes)))
        swaps = (pair[:, None] * n + moves[after_a]) * n + moves[after_b]
    return None


def _unswappable(automaton: Automaton) -> Unswappable:
    origins = dict(reversed(list(_swaps(automaton))))
    ways: dict[Swap, tuple[int, Word]] = {swap: (state, ()) for swap, state in origins.items()}
    for _ in range(_SHOWN_DISTANCE - 1):
        options = [
            ((state, (*between, letter)), moved)
            for swap, (state, between) in ways.items()
            for letter, moved in enumerate(_moved(automaton, swap))
        ]
        ways = {moved: way for way, moved in sorted(options, reverse=True)}
    (state, between), (a, b, *_) = min(
        (w, swap) for swap, w in ways.items() if _matters(automaton, swap)
    )
    first, second = ((*automaton.path(state), x, *between, y) for x, y in ((a, b), (b, a)))
    end = automaton.difference(automaton.after(first), automaton.after(second))
    return Unswappable(first + end, second + end, _SHOWN_DISTANCE)
