"""Named columns from a table: JSON, CSV, TSV, Parquet, Arrow, or a Hugging Face folder.

A row's number is its line, or its place in a table that has no line for each row.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from fologic.data.arrow import arrow_chunks, is_arrow
from fologic.data.columns import Chunk, MissingColumnError, Wanted, row_error
from fologic.data.delimited import delimited_chunks
from fologic.data.files import PathLike, reading
from fologic.data.json_objects import json_chunks, starts_json
from fologic.errors import FologicError

__all__ = ["MissingColumnError", "read_chunks", "read_records", "row_error", "text_chunks"]


def read_records(
    path: PathLike,
    columns: Mapping[str, Sequence[str]],
    *,
    optional: Collection[str] = (),
    lines: Iterator[str] | None = None,
) -> Iterator[tuple[Any, ...]]:
    """Yield `(number, value, ...)` for each row, with a value for each of `columns`.

    `columns` maps what a column holds to the names that it may have, the best first. Letter case,
    spaces and underscores in a name do not matter. An absent `optional` column reads as None.
    The file's `lines` may be given, if it is open already.
    """
    wanted = Wanted(path, columns, optional)
    for chunk in read_chunks(wanted) if lines is None else text_chunks(wanted, lines):
        yield from zip(chunk.numbers, *(chunk[role] for role in columns), strict=True)


def read_chunks(
    wanted: Wanted, missing_header: Callable[[str], list[str]] = lambda first: []
) -> Iterator[Chunk]:
    """`read_records` in chunks, for readers that check a whole column in one call.

    `missing_header` gives the lines to put before a text file's first.
    """
    if is_arrow(wanted.path):
        yield from arrow_chunks(wanted)
    else:
        with reading(wanted.path) as file:
            header = missing_header(first := next(file, ""))
            yield from text_chunks(wanted, chain(header, [first], file), 1 - len(header))


def text_chunks(wanted: Wanted, lines: Iterator[str], start: int = 1) -> Iterator[Chunk]:
    """The table in `lines`, of which the first has the number `start`."""
    start, first = next(((n, line) for n, line in enumerate(lines, start) if line.strip()), (0, ""))
    if not first:
        raise FologicError(f"{wanted.path} is empty")
    read = json_chunks if starts_json(first, wanted.path) else delimited_chunks
    return read(wanted, chain([first], lines), start)
