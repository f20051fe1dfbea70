"""NLI rows, from the corpora as they are published."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import Any, NamedTuple, TypedDict, Unpack

from fologic.data.columns import Chunk, MissingColumnError, Wanted, naming_columns, row_error
from fologic.data.files import PathLike
from fologic.data.tables import read_chunks
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS
from fologic.nli.gold_labels import NOT_ENTAILED, GoldLabels, UnnamedLabelsError, is_label_word
from fologic.nli.languages import Languages, one_language_a_row

__all__ = ["ReadOptions", "Row", "RowSource", "UnnamedLabelsError", "read_rows"]

COLUMNS = {
    "premise": ("premise", "sentence1", "sentence_A", "text_a", "text1", "context", "text"),
    "hypothesis": ("hypothesis", "sentence2", "sentence_B", "text_b", "text2", "hypo"),
    "label": ("gold_label", "entailment_label", "entailment_judgment", "label", "labels", "gold"),
    "parse": ("sentence2_parse", "hypothesis_parse", "parse_hypothesis"),
}
_INDICES = {name: index for index, name in enumerate(LABELS)}
_TREE = re.compile(r"\s*(\(\s*)?\([A-Z][^\s()]*[\s(]")


class Row(NamedTuple):
    premise: str
    hypothesis: str
    label: int | None  # an index into LABELS, or None if the row has none of the three
    line: int = 0
    parse: str | None = None  # the corpus's parse of the hypothesis

    @property
    def not_entailed(self) -> bool:
        """Whether a corpus of two classes says only that it is neutral or a contradiction.

        Negation sends those two to different labels, so such a row has no label once negated.
        """
        return isinstance(self, _NotEntailedRow)


class _NotEntailedRow(Row):
    __slots__ = ()


class ReadOptions(TypedDict, total=False):
    columns: Mapping[str, str] | None  # the name of the premise, hypothesis, label or parse
    label_names: Sequence[str] | None  # what the labels 0, 1, ... mean
    language: str | None  # of a file that has several, or "all"


@dataclass
class RowSource:
    """What was read from a file."""

    columns: dict[str, str] = field(default_factory=dict)
    language: str | None = None  # if it was chosen from several
    other_languages: int = 0  # rows

    def report(self) -> dict[str, Any]:
        return dict(vars(self)) if self.language else {"columns": self.columns}

    def __str__(self) -> str:
        text = f"Columns: {', '.join(map(' '.join, self.columns.items()))}."
        if self.language:
            text += f" Language: {self.language}; {self.other_languages:,} rows in others left out."
        return text


class RowReader(Iterator[Row]):
    """The rows of a file. `layout` is complete once they have been read."""

    def __init__(
        self,
        path: PathLike,
        *,
        columns: Mapping[str, str] | None = None,
        label_names: Sequence[str] | None = None,
        language: str | None = None,
    ) -> None:
        self.layout = RowSource()
        self._wanted = _wanted(path, {} if columns is None else columns)
        self._labels = GoldLabels(path, label_names)
        self._languages = Languages(path, language)
        self._rows = chain.from_iterable(map(self._chunk_rows, self._settled_chunks()))

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def __next__(self) -> Row:
        return next(self._rows)

    def _settled_chunks(self) -> Iterator[Chunk]:
        """Hold rows back for as long as a later row could change how they are read."""
        held = []
        for chunk in self._chunks():
            chunk.values["label"] = self._labels.meanings(chunk)
            self._languages.count(chunk)
            held.append(chunk)
            if not (self._labels.in_doubt or self._languages.in_doubt):
                yield from held
                held.clear()
        self._labels.check_settled()
        self._languages.check_settled()
        if left_out := self._languages.left_out:
            self.layout.language, self.layout.other_languages = self._languages.chosen, left_out
        yield from held

    def _chunks(self) -> Iterator[Chunk]:
        path, names = self._wanted.path, None
        try:
            for chunk in read_chunks(self._wanted, _missing_header):
                if chunk.names != names:
                    self._record_columns(names := chunk.names)
                chunk = one_language_a_row(chunk, path)
                for role in ("premise", "hypothesis"):
                    chunk.values[role] = _texts(chunk, role, path)
                yield chunk
        except MissingColumnError as error:
            advice = "--column ROLE=NAME chooses another, and a file with no header needs one"
            raise MissingColumnError(f"{error}; {advice}") from None

    def _record_columns(self, names: Mapping[str, str]) -> None:
        if names["premise"] == names["hypothesis"]:
            cause = f"the column {names['premise']!r} cannot be both premise and hypothesis"
            raise FologicError(f"{self._wanted.path}: {cause}")
        for role in ("premise", "hypothesis", "label"):  # JSON's keys can change from row to row
            earlier = self.layout.columns.setdefault(role, names[role])
            if earlier != names[role] and names[role] not in earlier.split(" or "):
                self.layout.columns[role] += f" or {names[role]}"

    def _chunk_rows(self, chunk: Chunk) -> Iterator[Row]:
        meanings = chunk["label"]
        parses = map(_tree, chunk["parse"]) if "parse" in chunk.values else chunk["parse"]
        labels = map(_INDICES.get, meanings)
        fields = chunk["premise"], chunk["hypothesis"], labels, chunk.numbers, parses
        rows: Iterator[Row] = map(Row._make, zip(*fields, strict=True))
        if NOT_ENTAILED in meanings:
            rows = map(_of_two_classes, rows, meanings)
        kept = self._languages.kept(chunk)
        if kept is not None:
            rows = compress(rows, kept)
        if "" in chunk["premise"]:  # a line of units or a remark has text only in other columns
            rows = (row for row in rows if row[:3] != ("", "", None) or row.not_entailed)
        return rows


def read_rows(path: PathLike, **options: Unpack[ReadOptions]) -> RowReader:
    """Stream the rows of a file, with the spaces around each text removed."""
    return RowReader(path, **options)


def _wanted(path: PathLike, chosen: Mapping[str, str]) -> Wanted:
    if not isinstance(chosen, Mapping) or not all(type(name) is str for name in chosen.values()):
        raise FologicError(f"columns is a dict such as {{'premise': 'first'}}, not {chosen!r:.60}")
    for role in chosen:
        if role not in COLUMNS:
            raise FologicError(f"a column's role is {' or '.join(COLUMNS)}, not {role!r:.60}")
    roles: dict[str, Sequence[str]] = {**COLUMNS, "language": ("language", "lang")}
    if "hypothesis" in chosen and chosen["hypothesis"] not in COLUMNS["hypothesis"]:
        roles["parse"] = [f"{chosen['hypothesis']}_parse"]  # the usual one is another text's
    roles |= {role: [name] for role, name in chosen.items()}
    roles["label name"] = naming_columns(roles["label"])
    return Wanted(path, roles, optional={"parse", "label name", "language"} - chosen.keys())


def _missing_header(first: str) -> list[str]:
    """SciTail's TSV starts at once with two sentences and a label."""
    *texts, label = first.split("\t")
    is_row = [" " in text.strip() for text in texts] == [True, True] and is_label_word(label)
    return ["premise\thypothesis\tlabel\n"] if is_row else []


def _is_text(values: list[Any]) -> bool:
    try:
        "".join(values).encode()  # JSON can spell half of a surrogate pair
    except (TypeError, UnicodeEncodeError):
        return False
    return True


def _texts(chunk: Chunk, role: str, path: PathLike) -> list[str]:
    if not _is_text(values := chunk[role]):
        place = next(place for place, value in enumerate(values) if not _is_text([value]))
        cause = f"the {role} is not text: {values[place]!r:.60}"
        raise row_error(path, chunk.numbers[place], cause)
    return list(map(str.strip, values))


def _tree(parse: Any) -> str | None:
    """Files converted to GLUE's layout fill the column with some word."""
    return parse if type(parse) is str and _TREE.match(parse) else None


def _of_two_classes(row: Row, meaning: str) -> Row:
    return _NotEntailedRow(*row) if meaning == NOT_ENTAILED else row
