"""Deterministic finite automata, over classes of symbols that they treat alike."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from fologic.errors import LimitError

MAX_STATES = 20_000
OTHER: tuple[str, ...] = ()  # the class of every symbol that no class lists

Word = tuple[int, ...]  # of classes
State = TypeVar("State", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Automaton:
    """State 0 is the start. A string with a symbol that no class lists is rejected."""

    classes: Sequence[tuple[str, ...]]
    moves: Sequence[Sequence[int]]  # [state][class]
    accepting: Sequence[bool]

    def __len__(self) -> int:
        return len(self.moves)

    @property
    def letters(self) -> range:
        """The indices of the classes."""
        return range(len(self.classes))

    @cached_property
    def class_of(self) -> dict[str, int]:
        return {symbol: index for index, alike in enumerate(self.classes) for symbol in alike}

    @cached_property
    def live(self) -> set[int]:
        """The states from which some string is accepted."""
        return self.leading_to(state for state, accepts in enumerate(self.accepting) if accepts)

    def leading_to(self, states: Iterable[int]) -> set[int]:
        """The states from which some word, even the empty one, reaches one of these."""
        return {state for state, _ in search(states, self.sources.__getitem__)}

    @cached_property
    def sources(self) -> list[list[int]]:
        """For each state, those with an edge to it."""
        sources: list[list[int]] = [[] for _ in self.moves]
        for state, targets in enumerate(self.moves):
            for target in targets:
                sources[target].append(state)
        return sources

    def accepts(self, string: Iterable[str]) -> bool:
        moves, state = self.moves, 0
        try:
            for letter in map(self.class_of.__getitem__, string):
                state = moves[state][letter]
        except KeyError:
            return False
        return self.accepting[state]

    def verdicts(self, string: Iterable[str]) -> Iterator[bool]:
        """On each prefix, from the empty one."""
        moves, accepting, class_of = self.moves, self.accepting, self.class_of
        state: int | None = 0
        yield accepting[0]
        for symbol in string:
            state = (
                None if state is None or symbol not in class_of else moves[state][class_of[symbol]]
            )
            yield state is not None and accepting[state]

    def after(self, word: Word, state: int = 0) -> int:
        for letter in word:
            state = self.moves[state][letter]
        return state

    def path(self, target: int, start: int = 0) -> Word:
        """A shortest word from one state to another."""
        found = search([start], self.moves.__getitem__)
        return next(word() for state, word in found if state == target)

    def difference(self, first: int, second: int) -> Word:
        """A shortest word that is accepted from only one of two states."""
        found = search(
            [(first, second)], lambda pair: zip(*(self.moves[s] for s in pair), strict=True)
        )
        return next(word() for (s, t), word in found if self.accepting[s] != self.accepting[t])

    def spell(self, word: Word) -> str:
        return "".join(self.classes[letter][0] for letter in word)

    def minimal(self) -> "Automaton":
        """By Hopcroft's algorithm."""
        sources: list[list[list[int]]] = [[[] for _ in self.moves] for _ in self.classes]
        for state, targets in enumerate(self.moves):
            for letter, target in enumerate(targets):
                sources[letter][target].append(state)
        group_of = [*map(int, self.accepting)]
        groups = [{s for s, group in enumerate(group_of) if group == g} for g in (0, 1)]
        splitters = [0, 1]
        while splitters:
            splitter = list(groups[splitters.pop()])
            for into in sources:
                reached: dict[int, set[int]] = {}
                for state in (state for target in splitter for state in into[target]):
                    reached.setdefault(group_of[state], set()).add(state)
                for group, some in reached.items():
                    if len(some) < len(groups[group]):
                        smaller = (
                            some if 2 * len(some) <= len(groups[group]) else groups[group] - some
                        )
                        groups[group] -= smaller
                        for state in smaller:
                            group_of[state] = len(groups)
                        splitters.append(len(groups))
                        groups.append(smaller)
        least = [min(group, default=0) for group in groups]
        return explore(
            self.classes,
            least[group_of[0]],
            lambda state: [least[group_of[target]] for target in self.moves[state]],
            self.accepting.__getitem__,
        )[0]


def search(
    starts: Iterable[State], successors: Callable[[State], Iterable[State | None]]
) -> Iterator[tuple[State, Callable[[], Word]]]:
    """Breadth first: each state, and a function that gives a shortest word that leads there."""
    parents: dict[State, tuple[State, int] | None] = dict.fromkeys(starts)

    def word(state: State) -> Word:
        letters = []
        while (parent := parents[state]) is not None:
            state, letter = parent
            letters.append(letter)
        return tuple(reversed(letters))

    queue = list(parents)
    for state in queue:
        yield state, lambda state=state: word(state)  # type: ignore[misc]
        for letter, target in enumerate(successors(state)):
            if target is not None and target not in parents:
                parents[target] = state, letter
                queue.append(target)


def explore(
    classes: Sequence[tuple[str, ...]],
    start: State,
    successors: Callable[[State], Iterable[State]],
    accepts: Callable[[State], bool],
) -> tuple[Automaton, list[State]]:
    """The automaton of the states that can be reached, and what each of its numbers stands for."""
    numbers, states, moves = {start: 0}, [start], []
    for state in states:
        targets = list(successors(state))
        for target in targets:
            if numbers.setdefault(target, len(states)) == len(states):
                states.append(target)
        if len(states) > MAX_STATES:
            raise LimitError(f"the pattern's automaton has more than {MAX_STATES:,} states")
        moves.append([numbers[target] for target in targets])
    return Automaton(classes, moves, [*map(accepts, states)]), states
