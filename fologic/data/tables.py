"""Named columns from a file: JSON Lines, a JSON array, CSV, TSV or Parquet, gzipped or not.

A row's number is its line, or its place in a JSON array or a Parquet file.
"""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from fologic.data.delimited import SEPARATORS, header_cells, split_rows
from fologic.data.files import PathLike, reading
from fologic.data.names import PARQUET, suffix
from fologic.errors import FologicError, require

# Some rows' numbers, and their values column by column.
Block = tuple[Sequence[int], list[list[Any]]]

_BLOCK_ROWS = 64  # a block this small stays in the cache
_TITLE_LINES = 20


class MissingColumnError(FologicError):
    """The file lacks a column, so it may hold some other kind of data."""


def read_records(
    path: PathLike, columns: Mapping[str, Sequence[str]], *, optional: Collection[str] = ()
) -> Iterator[tuple[Any, ...]]:
    """Yield `(number, value, ...)` for each row, with a value for each of `columns`.

    `columns` maps what a column holds to the names that it may have, the best first. Letter case,
    spaces and underscores in a name do not matter. An absent `optional` column reads as None.
    """
    for numbers, values in read_blocks(path, columns, optional=optional):
        yield from zip(numbers, *values, strict=True)


def read_blocks(
    path: PathLike, columns: Mapping[str, Sequence[str]], *, optional: Collection[str] = ()
) -> Iterator[Block]:
    """`read_records` in blocks, for readers that check a whole column in one call."""
    table = _Table(path, columns, optional)
    if suffix(path) in PARQUET:
        yield from table.parquet()
        return
    with reading(path) as file:
        start, first = next(((n, line) for n, line in enumerate(file, 1) if line.strip()), (0, ""))
        if not first:
            raise FologicError(f"{path} is empty")
        if first.lstrip().startswith("{"):
            yield from table.json_lines(chain([first], file), start)
        elif first.lstrip().startswith("["):
            yield from table.json_array(first + file.read(), start)
        else:
            yield from table.delimited(chain([first], file), start)


def row_error(path: PathLike, number: int, cause: str) -> FologicError:
    return FologicError(f"{path}, row {number}: {cause}")


@lru_cache(1024)
def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


@dataclass(frozen=True)
class _Table:
    path: PathLike
    columns: Mapping[str, Sequence[str]]
    optional: Collection[str]

    def matches(self, names: Iterable[str]) -> dict[str, list[str]]:
        """For each column, the `names` that spell its best name."""
        spellings: dict[str, list[str]] = {}
        for name in names:
            spellings.setdefault(_plain(name), []).append(name)
        return {
            column: next((spellings[n] for n in map(_plain, known) if n in spellings), [])
            for column, known in self.columns.items()
        }

    def choose(self, names: Collection[str], number: int) -> list[str | None]:
        """Which of `names` each column has."""
        matches = self.matches(names)
        for column, found in matches.items():
            if len(found) > 1:
                raise row_error(self.path, number, f"two columns are named {found[0]!r}")
            if not found and column not in self.optional:
                seen = ", ".join(repr(name[:30]) for name in islice(names, 20)) or "no names"
                wanted = " or ".join(self.columns[column])
                cause = f"the {column} column is missing: name it {wanted} (found {seen})"
                raise MissingColumnError(*row_error(self.path, number, cause).args)
        return [found[0] if found else None for found in matches.values()]

    def objects(self, numbers: Sequence[int], records: list[Any]) -> Iterator[Block]:
        if set(map(type, records)) == {dict} and len(set(map(len, records))) == 1:
            keys = self.choose(records[0], numbers[0])
            try:
                block = numbers, [_column(records, key) for key in keys]
            except KeyError:
                pass
            else:
                yield block
                return
        for number, record in zip(numbers, records, strict=True):  # the rows' keys differ
            if type(record) is not dict:
                raise row_error(self.path, number, "expected a JSON object with named columns")
            yield from self.objects([number], [record])

    def parse_json(self, text: str, start: int) -> Any:
        try:
            return json.loads(text.rstrip())
        except json.JSONDecodeError as error:
            place = f"{self.path}, line {start + error.lineno - 1}, column {error.colno}"
            raise FologicError(f"{place}: not valid JSON ({error.msg})") from None
        except (RecursionError, ValueError):
            raise row_error(
                self.path, start, "the JSON is too deep, or a number too long"
            ) from None

    def json_array(self, text: str, start: int) -> Iterator[Block]:
        records = self.parse_json(text, start)
        return self.objects(range(1, len(records) + 1), records)

    def json_lines(self, lines: Iterator[str], start: int) -> Iterator[Block]:
        while block := list(islice(lines, _BLOCK_ROWS)):
            numbers: Sequence[int] = range(start, start + len(block))
            try:
                records = json.loads(f"[{','.join(block)}]")  # twice as fast as line by line
            except (RecursionError, ValueError):
                records = []
            if len(records) != len(block):  # a line is blank or faulty
                numbers = [n for n in numbers if block[n - start].strip()]
                records = [self.parse_json(block[n - start], n) for n in numbers]
            yield from self.objects(numbers, records)
            start += len(block)

    def delimited(self, lines: Iterator[str], start: int) -> Iterator[Block]:
        # The header is the line that names most columns, so a title above it does no harm.
        top = list(islice(lines, _TITLE_LINES))
        title, separator, header = max(
            ((n, s, header_cells(line, s)) for n, line in enumerate(top) for s in SEPARATORS),
            key=lambda guess: sum(map(bool, self.matches(guess[2]).values())),
        )
        names = self.choose(header, start + title)
        places = [None if name is None else header.index(name) for name in names]
        needed = max(place or 0 for place in places) + 1
        # In GLUE's training files, some rows have label2 to label5 as well, before the gold label.
        ragged = [*map(_plain, header[-2:])] == ["label1", "goldlabel"]

        rows = split_rows(chain(top[title:], lines), separator, start + title, source=self.path)
        next(rows)
        while block := list(islice(rows, _BLOCK_ROWS)):
            for number, row in block:
                if ragged and len(row) == len(header) + 4:
                    del row[-5:-1]
                if len(row) < needed or any(row[len(header) :]):
                    cause = f"it has {len(row)} cells, and the header has {len(header)}"
                    raise row_error(self.path, number, cause)
            cells = _column(block, 1)
            yield _column(block, 0), [_column(cells, place) for place in places]

    def parquet(self) -> Iterator[Block]:
        require("pyarrow", extra="parquet")
        import pyarrow
        from pyarrow.parquet import ParquetFile

        try:
            stream = pyarrow.input_stream(os.fspath(self.path))
            file = ParquetFile(stream if stream.seekable() else stream.read_buffer())
            names = self.choose(file.schema_arrow.names, 1)
            start = 1
            for batch in file.iter_batches(4096, columns=[name for name in names if name]):
                absent = [None] * len(batch)
                values = [batch[name].to_pylist() if name else absent for name in names]
                yield range(start, start + len(batch)), values
                start += len(batch)
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise FologicError(f"cannot read {self.path} as Parquet: {error}") from None


def _column(rows: Sequence[Any], key: str | int | None) -> list[Any]:
    return [None] * len(rows) if key is None else list(map(itemgetter(key), rows))
