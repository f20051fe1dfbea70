"""Abbadingo's layout: a line of two sizes, then lines of a label, a length and the symbols."""

import re
from collections.abc import Iterable, Iterator, Sequence

from fologic.data.columns import row_error
from fologic.data.names import PathLike
from fologic.errors import FologicError
from fologic.sampling.examples import Example, NumberedExample, checked_label

_SIZES = re.compile(r"\s*(\d{1,18})\s+(\d{1,18})\s*")
_STRING = re.compile(r"\s*(-1|0|1)\s+\d+(\s|$)")


def is_abbadingo(top: Sequence[str]) -> bool:
    """Of the first lines that have text. In a table with no header, all would have two fields."""
    if not top or not _SIZES.fullmatch(top[0]):
        return False
    has_symbols = any(len(line.split()) > 2 for line in top[1:])
    return all(map(_STRING.match, top[1:2])) and (has_symbols or "\t" not in top[0])


def read_abbadingo(lines: Iterable[str], path: PathLike) -> Iterator[NumberedExample]:
    rows = ((number, line.split()) for number, line in enumerate(lines, 1) if line.strip())
    promised, found = int(next(rows)[1][0]), 0
    for number, (label, *rest) in rows:
        if label == "-1":
            raise row_error(path, number, "it has no label (-1), as in Abbadingo's test files")
        symbols = rest[1:]
        if rest[:1] != [str(len(symbols))]:
            cause = "expected a label, a length and that many symbols, as in Abbadingo's files"
            raise row_error(path, number, cause)
        found += 1
        yield number, Example(symbols, checked_label(label, path, number))
    if found != promised:
        raise FologicError(
            f"{path} has {found:,} strings, but its first line, read as Abbadingo's, "
            f"says {promised:,}"
        )
