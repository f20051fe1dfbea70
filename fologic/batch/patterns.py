"""A sentence with patterns on many strings: automata for those, and an engine for what is left."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np

from fologic.batch.engine import Engine, in_blocks
from fologic.batch.rows import Array, Rows
from fologic.batch.stepper import Stepper
from fologic.batch.strings import Strings, as_rows, as_text, characters_of, text_lines, to_indices
from fologic.logic.alphabet import Alphabet
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import Formula
from fologic.regular.sentences import automata_of, given_verdicts


@lru_cache(maxsize=16)
def engine_for(
    *sentences: Formula, symbols: tuple[str, ...] | None = None, open: bool = True
) -> "Engine | PatternEngine":
    """Over these symbols, or those that are named. Only a lone sentence may have patterns."""
    alphabet = Alphabet(Alphabet.of(symbols, *sentences).symbols, open=open)
    if not patterns_in(sentences):
        return Engine(sentences, alphabet)
    [sentence] = sentences
    return PatternEngine(sentence, alphabet)


class PatternEngine:
    """It stands in for an `Engine` of one sentence. Wildcards range over the listed symbols."""

    def __init__(self, sentence: Formula, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self._automata = automata = automata_of([sentence], alphabet)
        self._engine = cache(lambda rest: Engine([rest], alphabet))
        self._rest = cache(
            lambda *verdicts: given_verdicts(sentence, zip(automata, verdicts, strict=True))
        )

    @cached_property
    def _on_indices(self) -> list[Stepper]:
        return [Stepper(each, self.alphabet.indices) for each in self._automata.values()]

    @cached_property
    def _on_text(self) -> list[Stepper]:
        return [Stepper(each, characters_of(self.alphabet)) for each in self._automata.values()]

    def run(self, rows: Rows) -> Array:
        """bool [rows, 1]."""
        matches = [stepper.accepts(rows) for stepper in self._on_indices]
        return self._joined(matches, partial(Engine.run, rows=rows))

    def run_strings(self, strings: Strings) -> Array:
        return in_blocks(as_rows(strings), self._on_block)

    def _on_block(self, strings: Sequence[Any], first_row: int) -> Array:
        if self.alphabet.open and (rows := as_text(strings, Rows.split)):
            return self._on_codes(rows, partial(Engine.run_strings, strings=strings))
        return self.run(Rows.end_to_end(*to_indices(self.alphabet, strings, first_row=first_row)))

    def run_lines(self, text: str) -> Array:
        return self._on_codes(text_lines(text, Rows.split), partial(Engine.run_lines, text=text))

    def _on_codes(self, rows: Rows, otherwise: Callable[[Engine], Array]) -> Array:
        matches = [stepper.accepts(rows) for stepper in self._on_text]
        return self._joined(matches, lambda e: e.on_text.run(rows) if e.on_text else otherwise(e))

    def prefixes(self, rows: Rows) -> Array:
        """bool [rows, width + 1, 1], and False past a row's end."""
        matches = [stepper.prefixes(rows) for stepper in self._on_indices]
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
