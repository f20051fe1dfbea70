"""Tables in CSV or TSV: the header under any title, and the rows above any total."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

from fologic.data.cells import SEPARATORS, NumberedCells, first_row, split_rows
from fologic.data.columns import Chunk, Wanted, by_column, plain, row_error

TOP_LINES = 20  # the header starts within these

_TOTAL = re.compile(r"(?i:(grand |sub-?)?totals?):?|S(um|UM):?")
_FIGURE = re.compile(r"[-+\d.,%\s]*|=.*")


def delimited_chunks(wanted: Wanted, lines: Iterator[str], start: int) -> Iterator[Chunk]:
    top = list(islice(lines, 2 * TOP_LINES))
    title, separator = _find_header(wanted, top)
    split = split_rows(chain(top[title:], lines), separator, start + title, source=wanted.path)
    nothing: NumberedCells = [start], [[]]
    numbers, rows = next(split, nothing)
    header = [name.strip() for name in rows[0]]
    names = wanted.choose(header, numbers[0])
    places = {role: header.index(name) for role, name in names.items()}
    needed, width = max(places.values(), default=0) + 1, len(header)
    if ragged := _ragged_place(header):
        while not header[width - 1]:  # a spreadsheet pads the header to the longest row
            width -= 1

    body: Iterator[NumberedCells] = chain([(numbers[1:], rows[1:])], split, [([], [])])
    for (numbers, rows), (following, _) in pairwise(body):
        if rows and not following and _is_total(wanted, places, numbers[-1], rows[-1]):
            numbers, rows = numbers[:-1], rows[:-1]
        if set(map(len, rows)) != {width}:
            for number, row in zip(numbers, rows, strict=True):
                if ragged and len(row) >= width + 4 and any(row[width:]):
                    del row[ragged : ragged + 4]
                if len(row) < needed or any(row[width:]):
                    cause = f"it has {len(row)} cells, and the header has {width}"
                    raise row_error(wanted.path, number, cause)
        if rows:
            yield Chunk(numbers, names, by_column(rows, places), is_delimited=True)


def _ragged_place(header: list[str]) -> int | None:
    """In GLUE's training files, some rows have label2 to label5 here, and the header has not."""
    pairs = enumerate(pairwise(map(plain, header)), 1)
    return next((place for place, pair in pairs if pair == ("label1", "goldlabel")), None)


def _find_header(wanted: Wanted, top: Sequence[str]) -> tuple[int, str]:
    """How many lines stand above the row that names most columns, and its separator."""

    def merit(guess: tuple[int, str]) -> tuple[int, int, int]:
        title, separator = guess
        cells = first_row(top[title:], separator)
        found = wanted.matches(cells)
        return len(found.keys() - wanted.optional), len(found), 0 if found else -title

    guesses = [(title, s) for title in range(len(top[:TOP_LINES])) for s in SEPARATORS]
    return max(guesses, key=merit)


def _is_total(wanted: Wanted, places: dict[str, int], number: int, row: list[str]) -> bool:
    """Whether the last row is a spreadsheet's total: that word, and nothing else but figures."""
    texts = [cell.strip() for cell in row if not _FIGURE.fullmatch(cell)]
    if len(texts) != 1 or not _TOTAL.fullmatch(texts[0]):
        return False
    required = {
        "".join(row[p : p + 1]).strip() for r, p in places.items() if r not in wanted.optional
    }
    if required <= {texts[0], "0", "1", "0.0", "1.0"}:
        cause = (
            f"{texts[0]!r} may be a spreadsheet's total or a row of data; "
            "if it is a total, delete it, and if not, move it up"
        )
        raise row_error(wanted.path, number, cause)
    return True
