"""Rows to a file, in the format that its name says: JSON Lines, JSON, CSV, TSV or Parquet.

What is written reads back whole through `fologic.data.tables`, or is refused.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any, TextIO, TypeVar

import msgspec

from fologic.data.files import is_stream, replacing, writing
from fologic.data.guard import check_file
from fologic.data.list_cells import shows_list
from fologic.data.names import PARQUET, PathLike, open_bytes, suffix
from fologic.data.signals import signals_held
from fologic.errors import FologicError, require

Record = Mapping[str, Any]
Name = TypeVar("Name", bound=PathLike)

_BLOCK_ROWS = 256
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_OTHER_FORMATS = (".arrow", ".cnf", ".dimacs", ".feather", ".tok", ".xls", ".xlsx", ".zip", ".zst")
# Readers trim a cell and unify line ends, and those of TSV do not agree on quoting.
_LOST_IN_A_CELL = {
    ",": re.compile(r"\A\s|\s\Z|[\0\r]"),
    "\t": re.compile(r"\A\s|\s\Z|[\0\r\n\t]"),
}

_encode = msgspec.json.Encoder().encode


def check_rows_path(path: PathLike) -> None:
    """Refuse a file of rows that could not be written, before the work that would fill it."""
    check_file(path)
    if suffix(path) in _OTHER_FORMATS:
        raise FologicError(
            f"cannot write rows as {suffix(path)}: end {path} in .jsonl, .json, .csv, .tsv or "
            ".parquet, and then .gz, .bz2 or .xz to compress it"
        )
    if suffix(path) in PARQUET:
        require("pyarrow", extra="parquet")


def write_rows(path: PathLike, rows: Iterable[Record], *, columns: Sequence[str] = ()) -> int:
    """Write dicts of JSON values atomically, and return their number. `-` is standard output.

    CSV and TSV need `columns` if the first rows may lack some; other formats ignore it.
    """
    return write_row_files({path: rows}, columns=columns)[path]


def write_row_files(
    files: Mapping[Name, Iterable[Record]], *, columns: Sequence[str] = ()
) -> dict[Name, int]:
    """`write_rows` for each file in turn. None replaces an old one until all are written."""
    for path in files:
        check_rows_path(path)
    counts = {}
    with ExitStack() as moving, ExitStack() as stack:
        for path, rows in files.items():
            at_once = len(files) == 1 or is_stream(path)
            target = path if at_once else stack.enter_context(replacing(path))
            counts[path] = _write(target, _Blocks(rows), columns, name=path)
        moving.enter_context(signals_held())  # until `stack` has moved every file
    return counts


def write_json_lines(file: TextIO, rows: Iterable[Record]) -> None:
    """JSON Lines, to a file that is open."""
    for block in _Blocks(rows):
        file.write(_json(block, b"\n") + "\n")


class _Blocks:
    """Rows in lists, counted as they pass."""

    def __init__(self, rows: Iterable[Record]) -> None:
        self.rows, self.count = iter(rows), 0

    def __iter__(self) -> Iterator[list[Record]]:
        while block := list(islice(self.rows, _BLOCK_ROWS)):
            self.count += len(block)
            yield block


def _write(path: PathLike, blocks: _Blocks, columns: Sequence[str], *, name: PathLike) -> int:
    if suffix(path) in PARQUET:
        _write_parquet(path, blocks, name)
        return blocks.count
    with writing(path) as file:
        if suffix(path) in _SEPARATORS:
            _write_cells(file, blocks, columns, name)
        elif suffix(path) == ".json":
            file.write("[")
            for number, block in enumerate(blocks):
                file.write((",\n" if number else "\n") + _json(block, b",\n"))
            file.write("\n]\n")
        else:
            write_json_lines(file, chain.from_iterable(blocks))
    return blocks.count


def _json(values: Iterable[Any], between: bytes = b"") -> str:
    spaced = msgspec.json.format
    return between.join([spaced(_encode(value), indent=0) for value in values]).decode()


def _names(rows: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(rows)))


def _write_cells(file: TextIO, blocks: _Blocks, columns: Sequence[str], name: PathLike) -> None:
    separator, rest = _SEPARATORS[suffix(name)], iter(blocks)
    first = next(rest, [])
    header = list(dict.fromkeys([*columns, *_names(first)]))
    writer = csv.DictWriter(file, header, delimiter=separator, lineterminator="\n")
    writer.writeheader()
    for number, row in enumerate(chain(first, chain.from_iterable(rest)), 1):
        cells = {key: _cell(value) for key, value in row.items()}
        if cause := _loss(row, cells, header, separator):
            raise FologicError(
                f"cannot write row {number} of {name}: {cause}; write .jsonl or .parquet"
            )
        writer.writerow(cells)


def _cell(value: Any) -> str:
    if value == []:
        return "[ ]"  # `[]` may as well be a string of brackets
    return value if isinstance(value, str) else "" if value is None else _json([value])


def _loss(
    row: Record, cells: Mapping[str, str], header: Sequence[str], separator: str
) -> str | None:
    """Why a row would not read back from CSV or TSV, if it would not."""
    for key, cell in cells.items():
        if key not in header:
            return f"the rows before it have no column {key!r}"
        if len(cell) > csv.field_size_limit():
            return f"a cell holds at most {csv.field_size_limit():,} characters"
        if _LOST_IN_A_CELL[separator].search(cell):
            return f"a cell would not keep the spaces or control characters of {cell[:40]!r}"
        if isinstance(row[key], str) and shows_list(cell):
            return f"the text {cell[:40]!r} would be read as a list"
    return None if any(cells.values()) else "an empty row would be skipped"


def _write_parquet(path: PathLike, blocks: _Blocks, name: PathLike) -> None:
    import pyarrow
    from pyarrow.parquet import write_table

    try:
        # A column's type is known only at the end: its first lists may be empty, for one.
        tables = [
            pyarrow.table({key: [row.get(key) for row in block] for key in _names(block)})
            for block in blocks
        ]
        table = pyarrow.concat_tables(tables or [pyarrow.table({})], promote_options="permissive")
        with replacing(path) as scratch, open_bytes(scratch, "wb") as file:
            write_table(table, file)
    except MemoryError:  # Arrow's own is an ArrowException too
        raise
    except (pyarrow.ArrowException, OverflowError, UnicodeEncodeError) as error:
        raise FologicError(f"cannot write {name} as Parquet: {error}") from None
