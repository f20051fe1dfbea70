"""Splitting CSV and TSV into cells.

In a corpus's TSV a quotation mark is ordinary text and is often unbalanced. In the TSV of pandas
or a spreadsheet it encloses a cell. Reading one as the other loses rows, so each file is examined.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee
from typing import Any

from fologic.data.files import PathLike
from fologic.errors import FologicError

SEPARATORS = "\t,;|"

_LOOK_AHEAD = 20_000  # lines
_OPENED = r'"(?:[^"]|"")*+'
_CELL = rf'(?:{_OPENED}"|[^"\t]*+)'
_WELL_QUOTED = re.compile(rf"(?:{_CELL}\t)*+(?:{_CELL}\n?|(?P<open>{_OPENED}))")
_NEEDLESSLY_QUOTED = re.compile(r'(?:^|\t)"[^",\t]+"(?:\t|$)')


def first_row(lines: Iterable[str], separator: str) -> list[str]:
    """The cells of the row that starts `lines`, or none if this separator cannot split it."""
    try:
        return next(_reader(lines, separator, quoted=True), [])
    except csv.Error:
        return []


def _reader(lines: Iterable[str], separator: str, *, quoted: bool) -> Any:
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=separator != "\t",
        strict=True,
    )


def split_rows(
    lines: Iterator[str], separator: str, start: int, *, source: PathLike
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the cells of each row that has any text, the header first."""
    header = next(lines)
    lines = chain([header], lines)
    quoted = True
    if separator == "\t" and '"' not in header:
        for line in lines:
            if '"' in line:
                break
            if line.strip():
                yield start, line.removesuffix("\n").split("\t")
            start += 1
        else:
            return
        ahead, lines = tee(chain([line], lines))
        quoted = _quotes_enclose_cells(islice(ahead, _LOOK_AHEAD), header.count("\t"))
        del ahead  # or `tee` would keep the rest of the file for it

    reader = _reader(lines, separator, quoted=quoted)
    number = start
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield number, cells
            number = start + reader.line_num
    except csv.Error as error:
        raise FologicError(
            f"{source}, row {number}: a cell is badly quoted or too long ({error})"
        ) from None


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
