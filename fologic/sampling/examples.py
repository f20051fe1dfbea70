"""A labelled string, and the ways in which its label is written."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, repeat
from typing import Any, NamedTuple

from fologic.data.columns import CHUNK_ROWS, row_error
from fologic.data.names import PathLike

_LABELS = {
    **dict.fromkeys(["1", "true", "yes", "accept", "accepted", "positive", "pos"], True),
    **dict.fromkeys(["0", "false", "no", "reject", "rejected", "negative", "neg"], False),
}


class Example(NamedTuple):
    string: Sequence[str]  # a str of characters, or a list of tokens
    label: bool
    neighbour: Sequence[str] | None = None  # of a near miss: one edit away, in the other class


class PrefixExample(Example):
    """It still unpacks as the three fields of an `Example`."""

    prefix_labels: list[bool]  # by length: the empty prefix first, and the whole string last


def with_prefix_labels(example: Example, labels: list[bool]) -> PrefixExample:
    extended = PrefixExample(*example)
    extended.prefix_labels = labels
    return extended


NumberedExample = tuple[int, Example]
LabelledColumns = tuple[Sequence[int], Sequence[Sequence[str]], Sequence[bool]]  # numbers first


def in_columns(rows: Iterator[NumberedExample]) -> Iterator[LabelledColumns]:
    while block := list(islice(rows, CHUNK_ROWS)):
        numbers, examples = zip(*block, strict=True)
        strings, labels, _ = zip(*examples, strict=True)
        yield numbers, strings, labels


@lru_cache(256)
def spelled_label(text: str) -> bool | None:
    text = text.strip().lower()
    if text not in _LABELS:
        with suppress(ValueError):
            text = f"{float(text):.17g}"  # 1.0 and 1E+00, as spreadsheets write them
    return _LABELS.get(text)


def checked_label(value: Any, source: PathLike, number: int) -> bool:
    label = spelled_label(str(value))
    if label is None:
        raise row_error(source, number, f"a label is 1, 0, true or false, not {value!r:.40}")
    return label


def checked_string(value: Any, words: bool, source: PathLike, number: int) -> Sequence[str]:
    if isinstance(value, str):
        return value.split() if words else value
    if not isinstance(value, list | tuple) or not all(map(isinstance, value, repeat(str))):
        cause = f"a string is text or a list of text tokens, not {value!r:.40}"
        raise row_error(source, number, cause)
    return value
