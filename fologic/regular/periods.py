"""Whether FOC[+;MOD] defines an automaton's language.

A sentence whose moduli divide M sees only how often each symbol stands at each residue. So swapping
two symbols M apart never changes its verdict, and repeating a word of length M changes it only
finitely often. A regular language that passes both tests, for some M, has a sentence.
"""

from collections.abc import Iterator
from itertools import combinations, count
from math import lcm
from typing import NamedTuple

from fologic.deadline import Budget
from fologic.regular.automaton import Automaton, Word

_SHOWN_DISTANCE = 6

Action = tuple[int, ...]  # where a word takes each state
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
    blocks = _actions(automaton, distance, budget)
    cycles = {block: _cycles(block) for block in blocks}
    period = lcm(*(len(cycle) for found in cycles.values() for cycle in found))
    # Blocks commute. So if any one may stand for another in a cycle, cycles only count the length.
    for block, word in blocks.items():
        for other in blocks if any(len(cycle) > 1 for cycle in cycles[block]) else ():
            budget.spend(len(automaton) * period)
            repeated = word + blocks[other] * (period - 1)
            action = tuple(automaton.after(repeated, state) for state in range(len(automaton)))
            for first, second, *_ in (cycle for cycle in _cycles(action) if len(cycle) > 1):
                return Cycling(automaton.path(first), repeated, automaton.difference(first, second))
    return distance * period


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
    swaps, seen = frozenset(swap for swap, _ in _swaps(automaton)), set()
    for distance in count(1):
        if not any(_matters(automaton, swap) for swap in swaps):
            return distance
        if swaps in seen:
            break
        seen.add(swaps)
        budget.spend(len(swaps) * len(automaton.classes))
        swaps = frozenset(moved for swap in swaps for moved in _moved(automaton, swap))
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


def _actions(automaton: Automaton, length: int, budget: Budget) -> dict[Action, Word]:
    """What the words of one length do, each with one such word."""
    actions: dict[Action, Word] = {tuple(range(len(automaton))): ()}
    columns = list(zip(*automaton.moves, strict=True))
    for _ in range(length):
        budget.spend(len(actions) * len(columns) * (1 + len(automaton) // 8))
        actions = {
            tuple(map(column.__getitem__, action)): (*word, letter)
            for action, word in actions.items()
            for letter, column in enumerate(columns)
        }
    return actions


def _cycles(action: Action) -> list[list[int]]:
    found, seen = [], set()
    for state in range(len(action)):
        path = []
        while state not in seen:
            seen.add(state)
            path.append(state)
            state = action[state]
        if state in path:
            found.append(path[path.index(state) :])
    return found
