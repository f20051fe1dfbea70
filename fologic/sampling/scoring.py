"""How well a sentence fits a labelled file."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from fologic.batch import evaluate_many
from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.syntax import Formula
from fologic.sampling.labelled import Example, read_numbered

_BLOCK_ROWS = 1024
_MISTAKES_KEPT = 5


@dataclass
class Score:
    # How many rows have each length, label and verdict.
    cases: Counter[tuple[int, bool, bool]] = field(default_factory=Counter)
    # The shortest rows that the sentence gets wrong, with their numbers.
    mistakes: list[tuple[int, Example]] = field(default_factory=list)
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


def score(sentence: Formula, path: PathLike, *, words: bool = False) -> Score:
    """Compare a sentence's verdicts with the labels in a file that `read_labelled` reads."""
    result, rows = Score(), read_numbered(path, words=words)
    while block := list(islice(rows, _BLOCK_ROWS)):
        strings, labels, _ = zip(*(example for _, example in block), strict=True)
        verdicts = evaluate_many(sentence, strings).tolist()
        result.cases.update(zip(map(len, strings), labels, verdicts, strict=True))
        result.mistakes += [
            row for row, v in zip(block, verdicts, strict=True) if row[1].label != v
        ]
        result.has_spaces |= any(type(s) is str and " " in s for s in strings)
        result.mistakes.sort(key=lambda row: len(row[1].string))
        del result.mistakes[_MISTAKES_KEPT:]
    if not result.rows:
        raise FologicError(f"{path} has no labelled strings")
    return result
