"""Files of labelled strings: a table, with or without a header, or another known layout."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, TextIO

from fologic.data import writers
from fologic.data.arrow import is_arrow, is_saved_dataset
from fologic.data.cells import SEPARATORS, first_row
from fologic.data.columns import Chunk, Wanted, naming_columns, row_error
from fologic.data.delimited import TOP_LINES
from fologic.data.files import reading
from fologic.data.list_cells import with_lists
from fologic.data.names import PathLike, check_name
from fologic.data.tables import read_chunks, text_chunks
from fologic.errors import FologicError
from fologic.sampling.abbadingo import is_abbadingo, read_abbadingo
from fologic.sampling.examples import (
    Example,
    LabelledColumns,
    PrefixExample,
    checked_label,
    checked_string,
    in_columns,
    spelled_label,
)
from fologic.sampling.flare import STRINGS_FILE, read_flare

_ALL_QUOTED = re.compile(r'".*"\t".*"\s*')
_LABEL_COLUMNS = ["label", "accepted", "target"]
_COLUMNS = {
    "string": ["string", "tokens", "text", "sequence", "input"],
    "label": _LABEL_COLUMNS,
    "label name": naming_columns(_LABEL_COLUMNS),
}


def read_labelled(path: PathLike, *, words: bool = False) -> Iterator[Example]:
    """Stream a table with the columns `string` and `label`, or FLaRe's or Abbadingo's layout.

    A table's text is characters, or with `words` tokens separated by spaces.
    """
    blocks = read_columns(path, words=words)
    return chain.from_iterable(map(Example, strings, labels) for _, strings, labels in blocks)


def read_columns(path: PathLike, *, words: bool = False) -> Iterator[LabelledColumns]:
    """`read_labelled`, a block of rows at a time, with their numbers."""
    check_name(path)
    path = Path(path)
    if path.is_dir() and not is_saved_dataset(path):
        if not (path / STRINGS_FILE).exists():
            raise FologicError(
                f"{path} is a folder with no {STRINGS_FILE}; name a file of labelled strings"
            )
        return in_columns(read_flare(path / STRINGS_FILE))
    if path.suffix.lower() == ".tok":
        return in_columns(read_flare(path))
    wanted = Wanted(path, _COLUMNS, optional=["label name"])
    return _examples(read_chunks(wanted), path, words) if is_arrow(path) else _text(wanted, words)


def _text(wanted: Wanted, words: bool) -> Iterator[LabelledColumns]:
    with reading(wanted.path) as file:
        top = list(islice(file, TOP_LINES))
        lines, filled = chain(top, file), list(filter(str.strip, top))
        if is_abbadingo(filled):
            yield from in_columns(read_abbadingo(lines, wanted.path))
        elif header := _missing_header(filled):
            yield from _examples(text_chunks(wanted, chain([header], lines), 0), wanted.path, words)
        else:
            yield from _examples(text_chunks(wanted, lines), wanted.path, words)


def _missing_header(top: Sequence[str]) -> str | None:
    """The header of a file that starts at once with pairs of a string and a label."""
    # A quoted header is how the reader of TSV learns that every cell is quoted.
    quote = '"' if all(_ALL_QUOTED.fullmatch(line) for line in top) else ""
    for separator in SEPARATORS:
        rows = [first_row([line], separator) or line.split(separator) for line in top]
        if not rows or any(len(row) < 2 or "".join(row[2:]).strip() for row in rows[:2]):
            continue
        first, second = (
            [spelled_label(row[place]) is not None for row in rows if len(row) > 1]
            for place in (0, 1)
        )
        if all(second[:2]) and sum(second) >= sum(first):
            return f"{quote}string{quote}{separator}label\n"
        if all(first[:2]):
            return f"label{separator}{quote}string{quote}\n"
    return None


def _examples(chunks: Iterable[Chunk], path: PathLike, words: bool) -> Iterator[LabelledColumns]:
    named: dict[bool, bool] = {}
    for chunk in with_lists(chunks, "string", path):
        numbers, strings = chunk.numbers, chunk["string"]
        if words or set(map(type, strings)) != {str}:
            strings = list(map(checked_string, strings, repeat(words), repeat(path), numbers))
        labels: list[Any] = list(map(spelled_label, map(str, chunk["label"])))
        if None in labels:
            bad = labels.index(None)
            checked_label(chunk["label"][bad], path, numbers[bad])
        if "label name" in chunk.values or chunk.classes.get("label"):
            labels = list(_by_name(chunk, labels, named, path))
        yield numbers, strings, labels


def _by_name(
    chunk: Chunk, labels: list[bool], earlier: dict[bool, bool], path: PathLike
) -> Iterator[bool]:
    """The labels as the file's own names have them, where those say accepted or rejected."""
    classes = chunk.classes.get("label", ())
    rows = zip(chunk.numbers, chunk["label"], labels, chunk["label name"], strict=True)
    for number, written, label, name in rows:
        names = [str(name), *classes[label : label + 1]]
        meanings = {spelled_label(name) for name in names} - {None} or {label}
        if type(written) is bool or str(written).strip().isalpha():
            meanings.add(label)  # a word says what it means
        if len(meanings) > 1 or earlier.setdefault(label, True in meanings) not in meanings:
            raise row_error(path, number, f"the file's names for the label {written!r} conflict")
        yield earlier[label]


def example_records(examples: Iterable[Example]) -> Iterator[dict[str, Any]]:
    """As `fologic.data.writers` takes them."""
    for example in examples:
        string, label, neighbour = example
        record = {"string": string, "label": int(label)}
        if isinstance(example, PrefixExample):
            record["prefix_labels"] = list(map(int, example.prefix_labels))
        yield record if neighbour is None else record | {"neighbour": neighbour}


def write_json_lines(examples: Iterable[Example], file: TextIO) -> None:
    writers.write_json_lines(file, example_records(examples))
