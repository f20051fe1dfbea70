"""How well a sentence fits labelled strings."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from fologic.batch import evaluate_many
from fologic.batch.patterns import PatternEngine
from fologic.batch.rows import Array
from fologic.batch.strings import Strings
from fologic.data.columns import row_error
from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.parser import as_formula
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import Formula, FormulaLike
from fologic.sampling.examples import Example, NumberedExample, checked_label, checked_string
from fologic.sampling.labelled import read_numbered

_BLOCK_ROWS = 1024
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
    decide = _decider(sentence, alphabet)
    if isinstance(data, str | os.PathLike):
        source, rows = data, read_numbered(data, words=words)
    else:
        source, rows = _IN_MEMORY, _numbered(data, words)
    while block := list(islice(rows, _BLOCK_ROWS)):
        strings, labels, _ = zip(*(example for _, example in block), strict=True)
        verdicts = decide(strings).tolist()
        result.cases.update(zip(map(len, strings), labels, verdicts, strict=True))
        result.mistakes += [
            row for row, v in zip(block, verdicts, strict=True) if row[1].label != v
        ]
        result.has_spaces |= any(type(s) is str and " " in s for s in strings)
        result.mistakes.sort(key=lambda row: len(row[1].string))
        del result.mistakes[_MISTAKES_KEPT:]
    if not result.rows:
        raise FologicError(f"{source} has no labelled strings")
    return result


def _decider(sentence: Formula, alphabet: AlphabetLike) -> Callable[[Strings], Array]:
    if not patterns_in([sentence]):
        return partial(evaluate_many, sentence)
    engine = PatternEngine(sentence, Alphabet(Alphabet.of(alphabet, sentence).symbols, open=True))
    return lambda strings: engine.run_strings(strings)[:, 0]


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
