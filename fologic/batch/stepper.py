"""An automaton on many rows: in NumPy at first, and natively once that has been earned."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate

import numpy as np

from fologic.batch.rows import Array, Rows
from fologic.regular.automaton import Automaton

_PATIENCE = 1 << 22  # tokens, which take NumPy about as long as loading LLVM does
_TILE = 1 << 18  # tokens
_FEW_ROWS = 16  # which plain Python steps through sooner than NumPy does
_MOST_LEAPS = 1 << 20


class Stepper:
    """`codes` has each symbol's token. A state is held as the place of its row in a flat table."""

    def __init__(self, automaton: Automaton, codes: Mapping[str, int]) -> None:
        self._automaton, self._asked = automaton, 0
        self._stay = len(automaton.classes)  # one more letter, for padding
        self._width = self._stay + 1
        # An open alphabet's last letter is that of every other token.
        self._letters = np.full(max(codes.values(), default=0) + 2, self._stay - 1, np.int32)
        self._letters[list(codes.values())] = [automaton.class_of[symbol] for symbol in codes]
        self._moves = np.column_stack([automaton.moves, np.arange(len(automaton))])
        self._table = self._moves.ravel() * self._width
        self._listed = self._table.tolist()
        self._accepting = np.repeat(automaton.accepting, self._width)

    def accepts(self, rows: Rows) -> Array:
        self._asked += rows.size
        if self._asked > _PATIENCE:
            return self._accepts_natively(rows)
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
            letters = self._letters.take(tokens.T[: rows.width - offset], mode="clip")
            trace = letters.astype(int, order="C")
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

    def _accepts_natively(self, rows: Rows) -> Array:
        from fologic.batch.native.target import last_states

        stride, leaps, dead = self._leaps
        states = last_states(rows, stride, self._width, self._letters, leaps, dead)
        return self._accepting[states // leaps.shape[1] * self._width]

    @cached_property
    def _leaps(self) -> tuple[int, Array, int]:
        """A stride, the table for words of so many letters, and a state that accepts nothing.

        Each look-up waits for the one before it, so fewer of them is what makes the kernel fast.
        """
        stride, leaps = 1, self._moves
        while stride < 4 and leaps.size * leaps.shape[1] <= _MOST_LEAPS:
            stride, leaps = 2 * stride, leaps[leaps].reshape(len(leaps), -1)
        dead = min({*range(len(leaps))} - self._automaton.live, default=-1)
        return stride, (leaps * leaps.shape[1]).astype(np.int32), dead * leaps.shape[1]
