"""A prediction for each row: writing ours, and reading someone else's."""

import os
import re
import unicodedata
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from io import StringIO
from itertools import zip_longest
from typing import Any, NamedTuple

from fologic.data.arrow import is_arrow
from fologic.data.columns import Chunk, Wanted, plain, row_error
from fologic.data.files import PathLike, can_be_read_twice, read_text
from fologic.data.tables import read_chunks, text_chunks
from fologic.errors import FologicError
from fologic.nli.records import COLUMNS

_NEARLY_ALL = 0.85

_OWN_NAMES = ("prediction", "predicted_label", "predicted", "pred_label", "pred", "predictions")
_GOLD_NAMES = ("label", "gold_label", "answer")  # what a submission calls them
_TEXTS = {role: COLUMNS[role] for role in ("premise", "hypothesis")}
_KEYS = _TEXTS | {"id": ("pairID", "uid", "id", "idx", "index")}
_ONE_CELL = re.compile(r"""\s*["']?([\w .-]*?)["']?,?\s*""")


class Prediction(NamedTuple):
    label: int
    probabilities: Sequence[float] = ()


def as_columns(prediction: Prediction | None, labels: Sequence[str]) -> dict[str, Any]:
    """What is written beside a row. What is not known is left empty."""
    shares = [round(p, 6) for p in prediction.probabilities] if prediction else []
    named = {f"p_{label}": share for label, share in zip_longest(labels, shares)}
    return {"prediction": prediction and labels[prediction.label], **named}


def one_answer(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, Any] | None:
    """The answer given to nearly all rows, unless the gold labels call for it."""
    for answer, count in Counter(predicted).most_common(1):
        if count >= _NEARLY_ALL * len(predicted) > gold.count(answer) and count >= 5:
            return {"answer": answer, "share": count / len(predicted)}
    return None


def one_answer_remark(found: Mapping[str, Any] | None) -> str:
    return (
        "gives one answer, {answer}, to {share:.0%} of the rows".format_map(found) if found else ""
    )


class RowKey(NamedTuple):
    """What tells which row of the data a prediction is for."""

    line: int
    texts: Sequence[str]  # a premise, and a hypothesis if there is one
    is_labelled: bool = True


def read_predictions(
    path: PathLike,
    data: PathLike,
    rows: Sequence[RowKey],
    meaning: Callable[[Any], int],
    *,
    column: str | None = None,
    joint: str | None = None,
) -> list[Prediction | None]:
    """The prediction, if any, for each of these `rows` of `data`.

    They are matched by their texts or ids if the file has those. If not, there must be one for each
    row in turn, or for each labelled row. `joint` parts two texts that share a column.
    """
    same = os.path.exists(path) and os.path.exists(data) and os.path.samefile(path, data)
    theirs = _rows(_chunks(path, column, beside_gold=same))
    if all(row["prediction"] in (None, "") for row in theirs.values()):
        raise FologicError(f"{path} has no predictions")

    def parsed(number: int | None) -> Prediction | None:
        if number is None or (value := theirs[number]["prediction"]) in (None, ""):
            return None
        try:
            return Prediction(meaning(value))
        except FologicError as error:
            raise row_error(path, number, str(error)) from None

    if same:
        return [parsed(row.line) for row in rows]
    if joint:
        theirs = {number: _parted(row, joint) for number, row in theirs.items()}
    return [*map(parsed, _line_for_each(path, theirs, data, rows))]


_Rows = Mapping[int, Mapping[str, Any]]


def _parted(row: Mapping[str, Any], joint: str) -> Mapping[str, Any]:
    premise, found, hypothesis = str(row.get("premise")).partition(joint)
    return {**row, "premise": premise, "hypothesis": hypothesis} if found else row


def _line_for_each(
    path: PathLike, theirs: _Rows, data: PathLike, rows: Sequence[RowKey]
) -> Sequence[int | None]:
    """For each of our rows, the line of `theirs` that is about it."""
    given = {*_KEYS}.intersection(*theirs.values())
    if "id" in given and "premise" not in given and (ids := _ids(path, data, rows)):
        return _matched(path, theirs, ids, ["id"])
    if roles := [role for role in [*_TEXTS][: len(rows[0].texts)] if role in given]:
        texts = [dict(zip(_TEXTS, row.texts, strict=False)) for row in rows]
        return _matched(path, theirs, texts, roles)
    if len(theirs) == len(rows):
        return [*theirs]
    if len(theirs) == sum(row.is_labelled for row in rows):
        numbers = iter(theirs)
        return [next(numbers) if row.is_labelled else None for row in rows]
    raise FologicError(
        f"{path} has {len(theirs):,} predictions, and {data} has {len(rows):,} rows; give one for "
        "each row in order, or put the row's texts or id beside each"
    )


def _ids(path: PathLike, data: PathLike, rows: Sequence[RowKey]) -> list[Mapping[str, Any]]:
    """Nothing, unless the data has an id for each row."""
    if not can_be_read_twice(data):
        raise FologicError(f"to match the ids in {path}, give the data as a file and not a pipe")
    by_line = _rows(read_chunks(Wanted(data, _KEYS, _KEYS)))
    ids = [by_line.get(line, {}) for line in dict.fromkeys(row.line for row in rows)]
    return ids if len(ids) == len(rows) and all("id" in row for row in ids) else []


def _rows(chunks: Iterable[Chunk]) -> _Rows:
    return {
        number: dict(zip(chunk.values, values, strict=True))
        for chunk in chunks
        for number, *values in zip(chunk.numbers, *chunk.values.values(), strict=True)
    }


def _chunks(path: PathLike, column: str | None, *, beside_gold: bool) -> Iterable[Chunk]:
    names = [column] if column else [*_OWN_NAMES, *(() if beside_gold else _GOLD_NAMES)]
    wanted = Wanted(path, {"prediction": names, **_KEYS}, _KEYS)
    if is_arrow(path):
        chunks = [*read_chunks(wanted)]
    elif bare := _bare_list(text := read_text(path), names):
        return [Chunk([*bare], {}, {"prediction": [*bare.values()]})]
    else:
        chunks = [*text_chunks(wanted, StringIO(text))]
    for chunk in chunks:
        if plain(chunk.names.get("premise", "")) == "text" and "hypothesis" not in chunk.values:
            del chunk.values["premise"]  # alone, it may as well be a prompt or a model's reply
        name = chunk.names["prediction"]
        if not column and "premise" in chunk.values and not name.lower().startswith("pred"):
            raise FologicError(
                f"{path} has no column named prediction, and its {name!r} may be the gold label; "
                f"if it is the prediction, say --prediction-column {name}"
            )
    return chunks


def _bare_list(text: str, names: Sequence[str]) -> dict[int, str]:
    """Labels with no header, one on each line or in a JSON list; nothing if the text is not so."""
    if is_json := re.fullmatch(r"\s*\[([^][{}]*)\]\s*", text):
        text = is_json[1].replace("\n", "").replace(",", "\n")
    matches = [*map(_ONE_CELL.fullmatch, text.splitlines())]
    cells = {n: match[1] for n, match in enumerate(matches, 1) if match and match[1]}
    has_header = Wanted("", {"prediction": names}).matches(cells.values())
    return cells if all(matches) and not has_header else {}


def _matched(
    path: PathLike, theirs: _Rows, ours: Sequence[Mapping[str, Any]], roles: Sequence[str]
) -> list[int | None]:
    """For each of our rows, their line with the same key. Repeats pair off in order."""

    def key(row: Mapping[str, Any]) -> tuple[str, ...]:
        return tuple(_canonical(row[role]) for role in roles)

    waiting = defaultdict[tuple[str, ...], deque[int]](deque)
    for place, row in enumerate(ours):
        waiting[key(row)].append(place)
    matched: list[int | None] = [None] * len(ours)
    for number, row in theirs.items():
        if not (places := waiting[key(row)]):
            cause = f"the data has no further row with its {' and '.join(roles)}"
            raise row_error(path, number, cause)
        matched[places.popleft()] = number
    return matched


def _canonical(value: object) -> str:
    """The same whatever its spacing and Unicode form, and for the id 7 as for pandas' 7.0."""
    text = " ".join(unicodedata.normalize("NFC", str(value)).split())
    return text.removesuffix(".0") if re.fullmatch(r"\d+\.0", text) else text
