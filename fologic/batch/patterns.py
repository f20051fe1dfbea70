"""A sentence with patterns on many strings: automata for those, and an engine for what is left."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import accumulate

import numpy as np

from fologic.batch.engine import Engine
from fologic.batch.rows import Array, Rows
from fologic.batch.strings import Strings, to_indices
from fologic.logic.alphabet import Alphabet
from fologic.logic.syntax import Formula
from fologic.regular.automaton import Automaton
from fologic.regular.sentences import automata_of, given_verdicts

_TILE = 1 << 18  # tokens
_FEW_ROWS = 16  # which plain Python steps through sooner than NumPy does


class PatternEngine:
    """It stands in for an `Engine` of one sentence. Wildcards range over the listed symbols."""

    on_text = None

    def __init__(self, sentence: Formula, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        automata = automata_of([sentence], alphabet)
        self._steppers = [_Stepper(automaton, alphabet) for automaton in automata.values()]
        self._engine = cache(lambda rest: Engine([rest], alphabet))
        self._rest = cache(
            lambda *verdicts: given_verdicts(sentence, zip(automata, verdicts, strict=True))
        )

    def run(self, rows: Rows) -> Array:
        """bool [rows, 1]."""
        matches = [stepper.accepts(rows) for stepper in self._steppers]
        return self._joined(matches, partial(Engine.run, rows=rows))

    def run_strings(self, strings: Strings) -> Array:
        return self.run(Rows.end_to_end(*to_indices(self.alphabet, strings)))

    def prefixes(self, rows: Rows) -> Array:
        """bool [rows, width + 1, 1], and False past a row's end."""
        matches = [stepper.prefixes(rows) for stepper in self._steppers]
        return self._joined(matches, partial(Engine.prefixes, rows=rows))

    def _joined(self, matches: list[Array], run: Callable[[Engine], Array]) -> Array:
        verdicts = np.zeros((*matches[0].shape, 1), bool)
        places: dict[Formula, Array] = {}
        undone = np.ones(matches[0].shape, bool)
        while undone.any():
            case = [bool(match.flat[undone.argmax()]) for match in matches]
            alike = np.logical_and.reduce([m == v for m, v in zip(matches, case, strict=True)])
            places[self._rest(*case)] = alike | places.get(self._rest(*case), False)
            undone &= ~alike
        for rest, where in places.items():
            verdicts |= run(self._engine(rest)) & where[..., None]
        return verdicts


class _Stepper:
    """An automaton on arrays. A state is held as the place of its row in the flat table."""

    def __init__(self, automaton: Automaton, alphabet: Alphabet) -> None:
        self._stay = len(automaton.classes)  # one more letter, for padding
        self._width = self._stay + 1
        letters = [automaton.class_of[symbol] for symbol in alphabet.symbols]
        self._letters = np.array([*letters, self._stay - 1], np.int32)  # an open one's is last
        table = np.column_stack([automaton.moves, np.arange(len(automaton))])
        self._table = table.ravel() * self._width
        self._listed = self._table.tolist()
        self._accepting = np.repeat(automaton.accepting, self._width)

    def accepts(self, rows: Rows) -> Array:
        states = np.zeros(rows.height, int)
        for _ in self._traces(rows, states):
            pass
        return self._accepting[states]

    def prefixes(self, rows: Rows) -> Array:
        verdicts = np.full((rows.height, rows.width + 1), self._accepting[0])
        for some, offset, trace in self._traces(rows, np.zeros(rows.height, int)):
            verdicts[some, offset + 1 : offset + 1 + len(trace)] = self._accepting[trace.T]
        return verdicts

    def _traces(self, rows: Rows, states: Array) -> Iterator[tuple[Array | slice, int, Array]]:
        """Moves `states` on, and yields each tile's rows, offset and states [column, row]."""
        for tokens, lengths, some, offset in rows.tiles(_TILE):
            trace = self._letters.take(tokens.T[: rows.width - offset], mode="clip").astype(
                int, order="C"
            )
            if lengths is not None:
                trace[np.arange(len(trace))[:, None] >= lengths] = self._stay
            now = states[some]
            if len(now) <= _FEW_ROWS:
                for row, state in zip(trace.T, now.tolist(), strict=True):
                    row[:] = [*accumulate(row.tolist(), self._step, initial=state)][1:]
            else:
                for column in trace:
                    now = self._table.take(column + now, out=column, mode="clip")
            states[some] = trace[-1]
            yield some, offset, trace

    def _step(self, state: int, letter: int) -> int:
        return self._listed[state + letter]
