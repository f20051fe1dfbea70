"""NLI rows as the Python API takes them: the path of a file, or rows in memory."""

import os
from collections.abc import Iterable

from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.nli.records import ReadOptions, Row, RowSource, read_rows


def open_rows(
    data: PathLike | Iterable[Row], options: ReadOptions
) -> tuple[Iterable[Row], RowSource | None]:
    if isinstance(data, str | os.PathLike):
        rows = read_rows(data, **options)
        return rows, rows.layout
    if options:
        raise FologicError(f"{' and '.join(options)}: no such option for rows in memory")
    return map(_checked_row, data if isinstance(data, Iterable) else [data]), None


def _checked_row(row: object) -> Row:
    match row:
        case Row(str(), str(), None | 0 | 1 | 2):
            return row
    raise FologicError(
        "expected a path, or Rows of a premise, a hypothesis and a label that is 0, 1, 2 or None, "
        f"but found {row!r:.80}"
    )
