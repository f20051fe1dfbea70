"""How well a sentence fits labelled strings."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from operator import ne
from typing import Any

from fologic.batch.patterns import engine_for
from fologic.data.columns import row_error
from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.parser import as_formula
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import FormulaLike
from fologic.sampling.examples import (
    Example,
    NumberedExample,
    checked_label,
    checked_string,
    in_columns,
)
from fologic.sampling.labelled import read_columns

_MISTAKES_KEPT = 5
_IN_MEMORY = "the data"


@dataclass
class Score:
    # How many rows have each length, label and verdict.
    cases: Counter[tuple[int, bool, bool]] = field(default_factory=Counter)
    # The shortest rows that the sentence gets wrong, with their numbers.
    mistakes: list[NumberedExample] = field(default_factory=list)
    has_spaces: bool = False  # among characters, where words may have been meant

    @property
    def rows(self) -> int:
        return self.cases.total()

    def wrongly(self, verdict: bool) -> int:
        """How many rows get this verdict against their label."""
        return sum(k for (_, label, given), k in self.cases.items() if label != given == verdict)

    @property
    def accuracy(self) -> float:
        return (self.rows - self.wrongly(True) - self.wrongly(False)) / self.rows

    def by_length(self) -> dict[int, tuple[int, int]]:
        """For each length, how many rows have it and how many of them are right."""
        found: dict[int, tuple[int, int]] = {}
        for (length, label, verdict), k in sorted(self.cases.items()):
            rows, correct = found.get(length, (0, 0))
            found[length] = rows + k, correct + k * (label == verdict)
        return found


def score(
    sentence: FormulaLike,
    data: PathLike | Iterable[Example | tuple[Sequence[str], bool | int]],
    *,
    words: bool = False,
    alphabet: AlphabetLike = None,
) -> Score:
    """Compare a sentence's verdicts with the labels of some strings.

    `data` is a file that `read_labelled` reads, or examples, or pairs of a string and a label.
    The wildcards of a pattern range over `alphabet`, or else over the symbols that are named.
    """
    sentence, result = as_formula(sentence), Score()
    symbols = Alphabet.of(alphabet, sentence).symbols if patterns_in([sentence]) else None
    engine = engine_for(sentence, symbols=symbols)
    if isinstance(data, str | os.PathLike):
        source, blocks = data, read_columns(data, words=words)
    else:
        source, blocks = _IN_MEMORY, in_columns(_numbered(data, words))
    for numbers, strings, labels in blocks:
        verdicts = engine.run_strings(strings)[:, 0].tolist()
        result.cases.update(zip(map(len, strings), labels, verdicts, strict=True))
        wrong = compress(range(len(numbers)), map(ne, labels, verdicts))
        shortest = sorted(wrong, key=lambda row: len(strings[row]))[:_MISTAKES_KEPT]
        result.mistakes += [(numbers[row], Example(strings[row], labels[row])) for row in shortest]
        result.mistakes.sort(key=lambda row: len(row[1].string))
        del result.mistakes[_MISTAKES_KEPT:]
        result.has_spaces |= " " in "".join([s for s in strings if type(s) is str])
    if not result.rows:
        raise FologicError(f"{source} has no labelled strings")
    return result


def _numbered(rows: Iterable[Any], words: bool) -> Iterator[NumberedExample]:
    if not isinstance(rows, Iterable):
        raise FologicError(f"expected a file or (string, label) pairs, but found {rows!r:.60}")
    for number, row in enumerate(rows, 1):
        match row:
            case (string, label) | (string, label, _) | {"string": string, "label": label}:
                string = checked_string(string, words, _IN_MEMORY, number)
                yield number, Example(string, checked_label(label, _IN_MEMORY, number))
            case _:
                cause = f"expected a (string, label) pair, but found {row!r:.60}"
                raise row_error(_IN_MEMORY, number, cause)
