"""Tables in JSON: an object a line, objects over several lines, or one value with every row."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import Any

import msgspec

from fologic.data.columns import CHUNK_ROWS, Chunk, Wanted, by_column, row_error
from fologic.data.names import PathLike, suffix
from fologic.errors import FologicError

# A bracket alone shows nothing: the strings of a Dyck language start with one too.
_START = re.compile(r"""\s*(\[+\s*\]?\s*$|(\[\s*)?\{\s*(["']|$))""")
_TEXT = re.compile(r"\S")
_LENIENT = json.JSONDecoder()


def starts_json(line: str, path: PathLike) -> bool:
    return suffix(path) in (".json", ".jsonl", ".ndjson") or bool(_START.match(line))


def json_chunks(wanted: Wanted, lines: Iterator[str], start: int) -> Iterator[Chunk]:
    first, *second = islice(lines, 2)
    lines = chain([first], second, lines)
    if second and first.lstrip().startswith("{") and not first.rstrip().endswith(("{", "[", ",")):
        return _line_by_line(wanted, lines, start)
    return _chunks(wanted, enumerate(_all_at_once("".join(lines), start, wanted.path), 1))


def _chunks(wanted: Wanted, objects: Iterable[tuple[int, Any]]) -> Iterator[Chunk]:
    """A chunk's objects have the same keys."""
    chosen: dict[tuple[str, ...], dict[str, str]] = {}
    for keys, alike in groupby(
        objects, lambda row: tuple(row[1]) if type(row[1]) is dict else None
    ):
        while some := list(islice(alike, CHUNK_ROWS)):
            numbers, rows = zip(*some, strict=True)
            if keys is None:
                raise row_error(
                    wanted.path, numbers[0], "expected a JSON object with named columns"
                )
            if keys not in chosen:
                chosen[keys] = wanted.choose(keys, numbers[0])
            yield Chunk(numbers, chosen[keys], by_column(rows, chosen[keys]))


def _line_by_line(wanted: Wanted, lines: Iterator[str], start: int) -> Iterator[Chunk]:
    names: Mapping[str, str] = {}
    decode = None  # for objects with the keys of the last, as most are
    while some := list(islice(lines, CHUNK_ROWS)):
        numbers = range(start, start + len(some))
        start = numbers.stop
        if decode and (rows := _decoded(decode, some)):
            values = {
                role: list(map(attrgetter(_field(name)), rows)) for role, name in names.items()
            }
            yield Chunk(numbers, names, values)
            continue
        numbered = zip(numbers, some, strict=True)
        objects = [(n, row) for n, line in numbered for row in _values(line, n, wanted.path)]
        for chunk in _chunks(wanted, objects):
            yield chunk
            names = chunk.names
        if objects:
            decode = _decoder(tuple(objects[-1][1]), frozenset(names.values()))


def _field(key: str) -> str:
    return f"key_{key.encode(errors='surrogatepass').hex()}"


@lru_cache(64)
def _decoder(keys: tuple[str, ...], read: frozenset[str]) -> Callable[[str], Any] | None:
    """It builds only the values that are read, and refuses an object with other keys."""
    fields = [(_field(key), Any if key in read else msgspec.Raw) for key in keys]
    try:
        shape = msgspec.defstruct(
            "Object", fields, rename={_field(key): key for key in keys}, forbid_unknown_fields=True
        )
    except ValueError:  # a key that JSON must escape
        return None
    return msgspec.json.Decoder(shape).decode


def _decoded(decode: Callable[[str], Any], lines: list[str]) -> list[Any] | None:
    try:
        return list(map(decode, lines))
    except (msgspec.DecodeError, RecursionError):
        return None


def _all_at_once(text: str, start: int, path: PathLike) -> Iterator[Any]:
    for value in _values(text, start, path):
        yield from _rows(value)


def _rows(value: Any) -> Iterable[Any]:
    """The rows of a whole table, in the layouts of pandas' `to_json`, or else this one row."""
    match value:
        case list(rows) | {"data": [dict(), *_] as rows}:
            return rows
        case {"columns": list(names), "data": list(rows)} if all(
            type(row) is list and len(row) == len(names) for row in rows
        ):
            return (dict(zip(map(str, names), row, strict=True)) for row in rows)
        case dict() if _is_numbered(value):
            return value.values()
        case dict() if value and all(map(_is_numbered, value.values())):
            numbers = dict.fromkeys(chain.from_iterable(value.values()))
            return ({name: column.get(n) for name, column in value.items()} for n in numbers)
    return [value]


def _is_numbered(value: Any) -> bool:
    return type(value) is dict and bool(value) and all(map(str.isdigit, value))


def _values(text: str, start: int, path: PathLike) -> list[Any]:
    with suppress(msgspec.DecodeError, RecursionError):
        return [msgspec.json.decode(text)]
    # Python's decoder is slower, but it takes the NaN that Python writes, and it places a fault.
    text, end, values = text.rstrip(), 0, []
    try:
        while following := _TEXT.search(text, end):
            value, end = _LENIENT.raw_decode(text, following.start())
            values.append(value)
    except json.JSONDecodeError as error:
        place = f"{path}, line {start + error.lineno - 1}, column {error.colno}"
        raise FologicError(f"{place}: not valid JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        raise row_error(path, start, "the JSON is too deep, or a number too long") from None
    return values
