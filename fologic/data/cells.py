"""Splitting CSV and TSV into cells.

In a corpus's TSV a quotation mark is ordinary text and is often unbalanced. In the TSV of pandas
or a spreadsheet it encloses a cell. Reading one as the other loses rows, so each file is examined.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, compress, islice
from operator import itemgetter
from typing import Any

from fologic.data.columns import CHUNK_ROWS, row_error
from fologic.data.names import PathLike

SEPARATORS = "\t,;|"

NumberedCells = tuple[Sequence[int], list[list[str]]]  # some rows, and the lines they start on

_LOOK_AHEAD = 20_000  # lines
_OPENED = r'"(?:[^"]|"")*+'
_CELL = rf'(?:{_OPENED}"|[^"\t]*+)'
_WELL_QUOTED = re.compile(rf"(?:{_CELL}\t)*+(?:{_CELL}\n?|(?P<open>{_OPENED}))")
_NEEDLESSLY_QUOTED = re.compile(r'(?:^|\t)"[^",\t]+"(?:\t|$)')


def first_row(lines: Iterable[str], separator: str) -> list[str]:
    """The cells of the row that starts `lines`, or none if this separator cannot split it."""
    try:
        return next(_reader(lines, separator), [])
    except csv.Error:
        return []


def split_rows(
    lines: Iterator[str], separator: str, start: int, *, source: PathLike
) -> Iterator[NumberedCells]:
    """Yield the rows that have any text, the header first, some at a time."""
    header = next(lines)
    lines = chain([header], lines)
    if separator == "\t" and '"' not in header:
        split = _tab_separated(lines, header.count("\t"), start, source)
    else:
        split = _quoted(lines, separator, start, source)
    for numbers, rows in split:
        if not (all(rows) and all(map(str.strip, map(itemgetter(0), rows)))):
            has_text = [any(map(str.strip, row)) for row in rows]
            numbers, rows = list(compress(numbers, has_text)), list(compress(rows, has_text))
        if rows:
            yield numbers, rows


def _reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t", strict=True)


def _tab_separated(
    lines: Iterator[str], tabs: int, start: int, source: PathLike
) -> Iterator[NumberedCells]:
    is_examined = False
    while some := list(islice(lines, CHUNK_ROWS)):
        if not is_examined and any('"' in line for line in some):
            ahead = list(islice(lines, _LOOK_AHEAD))
            lines, is_examined = chain(ahead, lines), True
            if _quotes_enclose_cells(chain(some, ahead), tabs):
                yield from _quoted(chain(some, lines), "\t", start, source)
                return
        yield range(start, start + len(some)), [line.rstrip("\n").split("\t") for line in some]
        start += len(some)


def _quoted(
    lines: Iterator[str], separator: str, start: int, source: PathLike
) -> Iterator[NumberedCells]:
    reader = _reader(lines, separator)
    while True:
        first = start + reader.line_num
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, CHUNK_ROWS))  # which keeps the rows before a fault
        except csv.Error as error:
            cause = f"a cell is badly quoted or too long ({error})"
            raise row_error(source, _line_numbers(rows, first)[-1], cause) from None
        if not rows:
            return
        lines_read = range(first, start + reader.line_num)
        yield lines_read if len(lines_read) == len(rows) else _line_numbers(rows, first)[:-1], rows


def _line_numbers(rows: list[list[str]], first: int) -> list[int]:
    """Where each row starts, and then the row after them. A cell may hold line breaks."""
    return list(accumulate((1 + "".join(row).count("\n") for row in rows), initial=first))


def _quotes_enclose_cells(lines: Iterator[str], tabs: int) -> bool:
    """Whether a CSV writer could have put the quotation marks of a TSV file where they are."""
    for line in lines:
        if '"' not in line:
            continue
        match = _WELL_QUOTED.fullmatch(line)
        if not match or _NEEDLESSLY_QUOTED.search(line):
            return False
        if match["open"]:  # a line break inside a cell, unless both lines are whole rows
            following = next(filter(str.strip, lines), line)
            return line.count("\t") != tabs or following.count("\t") != tabs
        if any("\t" in cell for cell in re.findall(f'{_OPENED}"', line)):
            return line.count("\t") != tabs
        if '""' in line:
            return True
    return True
