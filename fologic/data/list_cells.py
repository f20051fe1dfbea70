"""Lists in the cells of CSV or TSV, where pandas, NumPy and JSON each write them their own way."""

import json
import re
from ast import literal_eval
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from fologic.data.columns import Chunk, plain, row_error
from fologic.data.names import PathLike

_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++""")
_ITEMS = rf"\s*(?:(?:{_ITEM.pattern})(?:\s*,\s*|\s+|(?=[\])])))*+"  # NumPy writes no commas
_LIST = re.compile(rf"\[{_ITEMS}\]|\({_ITEMS}\)")
_EMPTY = frozenset(["", "[]", "()"])  # the last two may as well be strings of brackets


def with_lists(chunks: Iterable[Chunk], role: str, path: PathLike) -> Iterator[Chunk]:
    """Trim a column's cells, and read them as lists if most of the first telling ones are."""
    held: list[Chunk] = []
    has_lists = None
    for chunk in chunks:
        if not chunk.is_delimited:
            yield chunk
            continue
        cells = chunk.values[role] = list(map(str.strip, chunk[role]))
        held.append(chunk)
        if has_lists is None and (telling := [cell for cell in cells if cell not in _EMPTY]):
            has_lists = 2 * sum(map(shows_list, telling)) >= len(telling)
        if has_lists is not None:
            yield from (_parsed(chunk, role, path) if has_lists else chunk for chunk in held)
            held.clear()
    for chunk in held:
        yield _parsed(chunk, role, path) if plain(chunk.names[role]) == "tokens" else chunk


def shows_list(cell: str) -> bool:
    is_bracketed_number = cell[1:-1].lstrip("-").isdigit()  # as in a language of arithmetic
    return bool(_LIST.fullmatch(cell)) and not is_bracketed_number


def _parsed(chunk: Chunk, role: str, path: PathLike) -> Chunk:
    cells = zip(chunk[role], chunk.numbers, strict=True)
    chunk.values[role] = [_items(cell, path, number) for cell, number in cells]
    return chunk


def _items(cell: str, path: PathLike, number: int) -> list[Any]:
    if not cell or _LIST.fullmatch(cell):
        with suppress(SyntaxError, ValueError):
            return list(map(_item, _ITEM.findall(cell)))
    raise row_error(path, number, f"other cells hold lists, but this is not one: {cell!r:.40}")


def _item(text: str) -> Any:
    if text[0] not in "'\"":
        return int(text)
    if "\\" not in text:
        return text[1:-1]
    with suppress(ValueError):
        return json.loads(text)  # which, unlike Python, joins a surrogate pair
    return literal_eval(text)
