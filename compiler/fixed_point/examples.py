"""What a file gives to train on: labelled strings, or NLI rows."""

from collections.abc import Sequence
from pathlib import Path
from sys import intern
from typing import NamedTuple, Unpack

from fologic.data.arrow import is_saved_dataset
from fologic.data.columns import MissingColumnError
from fologic.data.files import PathLike
from fologic.data.names import check_name
from fologic.errors import FologicError
from fologic.nli.records import ReadOptions, RowSource, read_rows
from fologic.nli.tokenizers import Tokenizer
from fologic.nli.tokens import row_tokens
from fologic.sampling import read_labelled


class Examples(NamedTuple):
    strings: list[Sequence[str]]
    labels: list[int]
    tokenizer: Tokenizer | None = None  # with None, the strings show it
    layout: RowSource | None = None  # how NLI rows were read
    left_out: int = 0  # NLI rows with none of the three labels


def read_examples(
    path: PathLike, *, words: bool = False, nli: bool = False, **options: Unpack[ReadOptions]
) -> Examples:
    """NLI rows if `nli` or an option says so or the file has their columns, or else strings."""
    check_name(path)
    if nli or options or _has_nli_columns(path):
        examples = _nli_rows(path, **options)
    else:
        examples = _labelled_strings(path, words)
    if not examples.labels:
        raise FologicError(f"{path} has no labelled rows")
    return examples


def _has_nli_columns(path: PathLike) -> bool:
    """Any other fault in the file is an error, and no reason to read it as something else."""
    place = Path(path)
    flare = place.suffix.lower() == ".tok" or (place.is_dir() and not is_saved_dataset(place))
    if flare or not (place.is_file() or place.is_dir()):  # a pipe cannot be read twice
        return False
    try:
        return any(read_rows(path))
    except MissingColumnError:
        return False


def _labelled_strings(path: PathLike, words: bool) -> Examples:
    try:
        found = list(read_labelled(path, words=words))
    except MissingColumnError as error:
        raise FologicError(f"{error}; if these are NLI rows, pass --nli") from None
    return Examples([each.string for each in found], [each.label for each in found])


def _nli_rows(path: PathLike, **options: Unpack[ReadOptions]) -> Examples:
    strings: list[Sequence[str]] = []
    labels, left_out, rows = [], 0, read_rows(path, **options)
    for row in rows:
        if row.label is None:
            left_out += 1
        else:
            strings.append([*map(intern, row_tokens(row.premise, row.hypothesis))])
            labels.append(row.label)
    return Examples(strings, labels, "nli", rows.layout, left_out)
