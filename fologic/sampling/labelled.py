"""Files of labelled strings: JSON Lines, and FLaRe's folder of `main.tok` beside `labels.txt`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from fologic.data.files import PathLike, reading, replacing, writing
from fologic.data.tables import read_records, row_error
from fologic.errors import FologicError

STRINGS_FILE, LABELS_FILE = "main.tok", "labels.txt"

_COLUMNS = {
    "string": ["string", "tokens", "text", "sequence", "input"],
    "label": ["label", "accepted", "target"],
}
_LABELS = {
    **dict.fromkeys(["1", "true", "yes", "accept", "accepted"], True),
    **dict.fromkeys(["0", "false", "no", "reject", "rejected"], False),
}


class Example(NamedTuple):
    string: Sequence[str]  # a str of characters, or a list of tokens
    label: bool
    neighbour: Sequence[str] | None = None  # of a near miss: one edit away, in the other class


def read_labelled(path: PathLike, *, words: bool = False) -> Iterator[Example]:
    """Stream a table with the columns `string` and `label`, or a folder in FLaRe's layout.

    A table's text is characters, or with `words` tokens separated by spaces.
    """
    return (example for _, example in read_numbered(path, words=words))


def read_numbered(path: PathLike, *, words: bool = False) -> Iterator[tuple[int, Example]]:
    """`read_labelled`, with each example's row number."""
    path = Path(path)
    if path.is_dir():
        return _read_flare(path / STRINGS_FILE)
    return _read_flare(path) if path.suffix.lower() == ".tok" else _read_table(path, words)


def _read_table(path: Path, words: bool) -> Iterator[tuple[int, Example]]:
    has_cells = bool({".csv", ".tsv"}.intersection(map(str.lower, path.suffixes)))
    for number, string, label in read_records(path, _COLUMNS):
        if isinstance(string, str):
            string = string.split() if words else string.strip() if has_cells else string
        elif not isinstance(string, list) or not set(map(type, string)) <= {str}:
            cause = f"a string is text or a list of text tokens, not {string!r:.40}"
            raise row_error(path, number, cause)
        yield number, Example(string, _label(label, path, number))


def _read_flare(path: Path) -> Iterator[tuple[int, Example]]:
    beside = path.with_name(LABELS_FILE)
    with reading(beside) as file:
        labels = file.read().rstrip().splitlines()
    with reading(path) as lines:
        for number, (line, label) in enumerate(zip_longest(lines, labels), 1):
            if line is None:
                raise row_error(beside, number, f"{path.name} has no line for this label")
            if label is not None:
                yield number, Example(line.split(), _label(label, beside, number))
            elif line.strip():
                raise row_error(path, number, f"{LABELS_FILE} has no label for this line")


def _label(value: Any, path: Path, number: int) -> bool:
    text = str(value).strip().lower()
    if text not in _LABELS:
        with suppress(ValueError):
            text = f"{float(text):.17g}"  # 1.0 and 1E+00, as spreadsheets write them
    label = _LABELS.get(text)
    if label is None:
        raise row_error(path, number, f"a label is 1, 0, true or false, not {value!r:.40}")
    return label


def write_json_lines(examples: Iterable[Example], file: TextIO) -> None:
    for string, label, neighbour in examples:
        near = "" if neighbour is None else f', "neighbour": {json.dumps(neighbour)}'
        file.write(f'{{"string": {json.dumps(string)}, "label": {label:d}{near}}}\n')


def write_flare(examples: Iterable[Example], folder: PathLike) -> None:
    with (
        replacing(folder) as scratch,
        writing(scratch / STRINGS_FILE) as strings,
        writing(scratch / LABELS_FILE) as labels,
    ):
        for string, label, _ in examples:
            line = " ".join(string)
            if line.split() != list(string):
                raise FologicError("FLaRe's layout cannot hold a symbol that is or has a space")
            strings.write(f"{line}\n")
            labels.write(f"{label:d}\n")
