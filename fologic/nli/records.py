"""NLI rows from the layouts of SNLI, MultiNLI, GLUE, Hugging Face, ANLI and SICK."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, NamedTuple, TypedDict, Unpack

from fologic.data.files import PathLike
from fologic.data.tables import read_blocks, row_error
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS

_COLUMNS = {
    "premise": ("premise", "sentence1", "sentence_A", "text_a", "context", "text"),
    "hypothesis": ("hypothesis", "sentence2", "sentence_B", "text_b"),
    "label": ("gold_label", "label", "entailment_judgment", "labels"),
    "parse": ("sentence2_parse", "hypothesis_parse"),
}

_LABELS: dict[str, int | None] = {
    spelling: label
    for label, name in enumerate(LABELS)
    for spelling in (name, name[0], str(label), f"{label}.0")
} | dict.fromkeys(["-", "-1", "-1.0", "", "none", "nan", "hidden"])


class Row(NamedTuple):
    premise: str
    hypothesis: str
    label: int | None  # an index into LABELS, or None if there is no gold label
    line: int = 0
    parse: str | None = None  # the corpus's parse of the hypothesis

    @property
    def not_entailed(self) -> bool:
        """Whether a corpus of two classes says only that it is neutral or a contradiction."""
        return False


class UnnamedLabelsError(FologicError):
    """The labels are 0 and 1, and nothing says what they mean."""


class ReadOptions(TypedDict, total=False):
    columns: Mapping[str, str] | None
    label_names: Sequence[str] | None
    language: str | None


@dataclass
class Layout:
    """What was read from a file."""

    columns: dict[str, str] = field(default_factory=dict)

    def report(self) -> dict[str, Any]:
        return {"columns": self.columns}

    def __str__(self) -> str:
        return f"Columns: {', '.join(map(' '.join, self.columns.items()))}."


class Rows(Iterator[Row]):
    def __init__(self, path: PathLike) -> None:
        self.layout = Layout()
        self._rows = _read(path)

    def __next__(self) -> Row:
        return next(self._rows)


def read_rows(path: PathLike, **options: Unpack[ReadOptions]) -> Rows:
    """Stream the rows of a file, with the spaces around each text removed."""
    return Rows(path)


def _read(path: PathLike) -> Iterator[Row]:
    for numbers, (premises, hypotheses, labels, parses) in read_blocks(
        path, _COLUMNS, optional=["parse"]
    ):
        fields = zip(
            _texts(path, numbers, premises, "premise"),
            _texts(path, numbers, hypotheses, "hypothesis"),
            _labels(path, numbers, labels),
            numbers,
            [parse if parse and type(parse) is str else None for parse in parses],
            strict=True,
        )
        yield from map(tuple.__new__, repeat(Row), fields)  # `Row(...)` would run Python code


def _is_text(values: list[Any]) -> bool:
    try:
        "".join(values).encode()  # JSON can spell half of a surrogate pair
    except (TypeError, UnicodeEncodeError):
        return False
    return True


def _texts(path: PathLike, numbers: Sequence[int], values: list[Any], name: str) -> Iterator[str]:
    if not _is_text(values):
        number, value = next(p for p in zip(numbers, values, strict=True) if not _is_text([p[1]]))
        raise row_error(path, number, f"the {name} is not text: {value!r:.60}")
    return map(str.strip, values)


def _labels(path: PathLike, numbers: Sequence[int], values: list[Any]) -> Iterator[int | None]:
    spellings = list(map(str, values))
    labels = {}
    for spelling in dict.fromkeys(spellings):
        if (plain := spelling.strip().lower()) not in _LABELS:
            raise row_error(
                path,
                numbers[spellings.index(spelling)],
                f"unknown label {spelling[:60]!r}; use entailment, neutral or contradiction "
                "(or e, n, c, or 0, 1, 2), and - or -1 for none",
            )
        labels[spelling] = _LABELS[plain]
    return map(labels.__getitem__, spellings)
