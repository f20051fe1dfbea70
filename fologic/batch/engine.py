"""Some sentences over an alphabet, ready to run on the CPU on indices, text or prefixes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np

from fologic.batch.plan import FEW_RUNS, for_text, plan_of, prefix_plan_of
from fologic.batch.rows import Array, BadInput, Rows
from fologic.batch.running import PATIENCE, Runnable
from fologic.batch.strings import Strings, as_rows, as_text, indexed_lines, text_lines, to_indices
from fologic.circuit.evaluator import compile_circuits
from fologic.logic.alphabet import Alphabet
from fologic.logic.syntax import Formula

_FEW_STRINGS, _LITTLE_WORK = 64, 1 << 13
_STRINGS_A_BLOCK = 1 << 13


def in_blocks(strings: Sequence[Any], run: Callable[[Sequence[Any], int], Array]) -> Array:
    """`run` gets few enough strings to stay in the cache, and the number of the first."""
    starts = range(0, max(1, len(strings)), _STRINGS_A_BLOCK)
    return np.concatenate([run(strings[k : k + _STRINGS_A_BLOCK], k) for k in starts])


class Engine:
    """With `check`, a token or a length that is out of range raises `BadInput`."""

    def __init__(
        self, sentences: Sequence[Formula], alphabet: Alphabet, patience: float = PATIENCE
    ) -> None:
        self.sentences, self.alphabet, self._patience = sentences, alphabet, patience
        self.plan = plan_of(sentences, alphabet)
        self._whole = Runnable(self.plan, patience)

    def run(self, rows: Rows, *, check: bool = False, threads: int = 1) -> Array:
        """bool [rows, sentences]."""
        return self._whole.run(rows, check, threads)

    def run_strings(self, strings: Strings, *, threads: int = 1) -> Array:
        """bool [strings, sentences]."""
        rows = as_rows(strings)
        if self._are_few(rows):
            return np.array([*map(self._on_str, rows)], bool).reshape(-1, len(self.sentences))
        return in_blocks(rows, partial(self._on_block, threads=threads))

    def run_lines(self, text: str) -> Array:
        """bool [lines, sentences], over an open alphabet. Each line ends in a newline."""
        if self.on_text:
            return self.on_text.run(text_lines(text, self.on_text.split))
        return self.run(indexed_lines(self.alphabet, text))

    def _are_few(self, strings: Sequence[Any]) -> bool:
        """Whether they are valid, and plain Python would be done before NumPy had begun."""
        if len(strings) > _FEW_STRINGS or self._whole.looks_up or set(map(type, strings)) - {str}:
            return False
        is_short = sum(map(len, strings)) * self.plan.operations <= _LITTLE_WORK
        return is_short and (self.alphabet.open or self.plan.codes.keys() >= set("".join(strings)))

    def _on_block(self, strings: Sequence[Any], first_row: int, threads: int) -> Array:
        if self.on_text and (rows := as_text(strings, self.on_text.split)):
            with suppress(BadInput):  # `to_indices` names it
                return self.on_text.run(rows, True, threads)
        rows = Rows.end_to_end(*to_indices(self.alphabet, strings, first_row=first_row))
        return self._whole.run(rows, False, threads)

    def prefixes(self, rows: Rows, *, check: bool = False, threads: int = 1) -> Array:
        """bool [rows, width + 1, sentences], by the prefix's length, and False past a row's end."""
        verdicts = np.zeros((rows.height, rows.width + 1, len(self.sentences)), bool)
        verdicts[:, 0] = [sentence.decide("") for sentence in self.sentences]
        if self.running:
            verdicts[:, 1:] = self.running.run(rows, check, threads)
            return verdicts
        if check:
            self._whole.run(rows, check, threads)
        ends = rows.ends()
        for length in range(1, ends.max(initial=0) + 1):
            found = self._whole.run(rows.columns(0, length), False, threads)
            verdicts[:, length] = found & (ends >= length)[:, None]
        return verdicts

    @cached_property
    def _on_str(self) -> Callable[[str], Any]:
        return compile_circuits(self.plan.outputs)

    @cached_property
    def running(self) -> Runnable | None:
        """For every prefix in one pass, unless a sentence looks ahead."""
        plan = prefix_plan_of(self.sentences, self.alphabet)
        return Runnable(plan, self._patience) if plan else None

    @cached_property
    def on_text(self) -> Runnable | None:
        """For characters' codes, unless they would have to be looked up anyway."""
        if self._whole.looks_up:
            return None
        runnable = Runnable(for_text(self.plan, self.alphabet), self._patience)
        can_validate = self.alphabet.open or 0 < len(runnable.plan.valid) <= FEW_RUNS
        return runnable if can_validate and not runnable.looks_up else None
