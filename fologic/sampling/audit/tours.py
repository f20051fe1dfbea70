"""Strings that take each edge of an automaton, and go round each of its cycles many times."""

from collections.abc import Callable, Iterator
from random import Random

from fologic.regular.automaton import Automaton, Word, search


class Tours:
    def __init__(self, automaton: Automaton, longest: int, rng: Random) -> None:
        self._automaton, self._longest, self._rng = automaton, longest, rng
        moves = automaton.moves
        self._way_to = dict(search([0], moves.__getitem__))
        self._edges = [(state, letter) for state in self._way_to for letter in automaton.letters]
        # For each verdict, the states that can reach it, in order of their distance.
        self._ranks = []
        for verdict in (False, True):
            ends = [state for state in self._way_to if automaton.accepting[state] == verdict]
            found = search(ends, automaton.sources.__getitem__)
            self._ranks.append({state: rank for rank, (state, _) in enumerate(found)})
        self._cycles: dict[tuple[int, int], Word | None] = {}

    def edges(self) -> Iterator[list[str]]:
        for state, letter in self._edges:
            yield from self._finished((*self._way_to[state](), letter))

    def cycles(self, length: Callable[[], int]) -> Iterator[list[str]]:
        """The shortest cycle through each edge, pumped to about `length()`, and then any edge."""
        for state, letter in self._rng.sample(self._edges, len(self._edges)):
            if len(way := self._way_to[state]()) < self._longest and (
                cycle := self._cycle(state, letter)
            ):
                exit_ = (self._rng.randrange(len(self._automaton.classes)),)
                room = length() - len(way) - max(map(len, self._finished(exit_, state)))
                pumped = way + cycle * (room // len(cycle))
                yield from self._finished(pumped + exit_ * self._rng.randrange(2))

    def _cycle(self, state: int, letter: int) -> Word | None:
        if (state, letter) not in self._cycles:
            moves = self._automaton.moves
            found = search([moves[state][letter]], moves.__getitem__)
            backs = ((letter, *word()) for reached, word in found if reached == state)
            self._cycles[state, letter] = next(backs, None)
        return self._cycles[state, letter]

    def _finished(self, word: Word, start: int = 0) -> Iterator[list[str]]:
        """With a shortest ending for each verdict that is still possible, as symbols."""
        automaton = self._automaton
        reached = automaton.after(word, start)
        for verdict, ranks in enumerate(self._ranks):
            if (state := reached) in ranks:
                letters = list(word)
                while automaton.accepting[state] != verdict:
                    targets = automaton.moves[state]
                    state = min((to for to in targets if to in ranks), key=ranks.__getitem__)
                    letters.append(targets.index(state))
                yield [self._rng.choice(automaton.classes[letter]) for letter in letters]
