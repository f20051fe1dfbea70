"""Tables of JSON objects: one a line, one after another over several lines, or in an array."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import msgspec

from fologic.data.columns import CHUNK_ROWS, Chunk, Wanted, by_column, row_error
from fologic.data.names import PathLike, suffix
from fologic.errors import FologicError

# A bracket alone shows nothing: the strings of a Dyck language start with one too.
_START = re.compile(r"""\s*(\[+\s*\]?\s*$|(\[\s*)?\{\s*(["']|$))""")
_SPACE = re.compile(r"\s*")
_DECODER = msgspec.json.Decoder()

_Objects = tuple[Sequence[int], list[Any]]  # with their numbers


def starts_json(line: str, path: PathLike) -> bool:
    is_named_json = suffix(path) in (".json", ".jsonl", ".ndjson")
    return bool(_START.match(line)) or (is_named_json and line.lstrip().startswith(("{", "[")))


def json_chunks(wanted: Wanted, lines: Iterator[str], start: int) -> Iterator[Chunk]:
    first = next(lines)
    is_whole_object = first.lstrip().startswith("{") and not first.rstrip().endswith(
        ("{", "[", ",")
    )
    read = _line_by_line if is_whole_object else _all_at_once
    chosen: dict[tuple[str, ...], dict[str, str]] = {}
    for numbers, objects in _with_same_keys(read(chain([first], lines), start, wanted.path)):
        if type(objects[0]) is not dict:
            raise row_error(wanted.path, numbers[0], "expected a JSON object with named columns")
        if (keys := tuple(objects[0])) not in chosen:
            chosen = {keys: wanted.choose(keys, numbers[0])}
        yield Chunk(numbers, chosen[keys], by_column(objects, chosen[keys]))


def _with_same_keys(groups: Iterable[_Objects]) -> Iterator[_Objects]:
    for numbers, objects in groups:
        if set(map(type, objects)) == {dict} and len(set(map(tuple, objects))) == 1:
            yield numbers, objects
        else:
            yield from (([n], [value]) for n, value in zip(numbers, objects, strict=True))


def _line_by_line(lines: Iterator[str], start: int, path: PathLike) -> Iterator[_Objects]:
    while some := list(islice(lines, CHUNK_ROWS)):
        numbers: Sequence[int] = range(start, start + len(some))
        try:
            objects = list(map(_DECODER.decode, some))
        except (msgspec.DecodeError, RecursionError):
            found = [(n, value) for n in numbers for value in _values(some[n - start], n, path)]
            numbers, objects = [n for n, _ in found], [value for _, value in found]
        yield numbers, objects
        start += len(some)


def _all_at_once(lines: Iterator[str], start: int, path: PathLike) -> Iterator[_Objects]:
    text = "".join(lines)
    try:
        values = [_DECODER.decode(text)]
    except (msgspec.DecodeError, RecursionError):
        values = list(_values(text, start, path))
    objects = [row for value in values for row in (value if type(value) is list else [value])]
    for done in range(0, len(objects), CHUNK_ROWS):
        some = objects[done : done + CHUNK_ROWS]
        yield range(done + 1, done + 1 + len(some)), some


def _values(text: str, start: int, path: PathLike) -> Iterator[Any]:
    """Python's decoder is slower, but it takes the NaN that Python writes, and places a fault."""
    text, end = text.rstrip(), 0
    try:
        while end < len(text):
            space = _SPACE.match(text, end)
            value, end = json.JSONDecoder().raw_decode(text, space.end() if space else end)
            yield value
    except json.JSONDecodeError as error:
        place = f"{path}, line {start + error.lineno - 1}, column {error.colno}"
        raise FologicError(f"{place}: not valid JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        raise row_error(path, start, "the JSON is too deep, or a number too long") from None
