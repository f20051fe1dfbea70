"""A prediction for each row: writing ours, and reading someone else's."""

import os
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from io import StringIO
from itertools import zip_longest
from typing import Any, NamedTuple

from fologic.data.arrow import is_arrow
from fologic.data.columns import Chunk, Wanted, row_error
from fologic.data.files import PathLike, read_text
from fologic.data.tables import read_chunks, text_chunks
from fologic.errors import FologicError

_NEARLY_ALL = 0.85

_OWN_NAMES = ("prediction", "predicted_label", "predicted", "pred_label", "pred", "predictions")
_GOLD_NAMES = ("label", "gold_label", "answer")  # what a submission calls them
_TEXTS = {
    "premise": ("premise", "sentence1", "context"),
    "hypothesis": ("hypothesis", "sentence2"),
}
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


def read_predictions(
    path: PathLike,
    data: PathLike,
    lines: Sequence[int],
    meaning: Callable[[Any], int],
    *,
    labelled: Sequence[bool] = (),
    column: str | None = None,
) -> list[Prediction | None]:
    """The prediction, if any, for the row at each of the `lines` of `data`.

    They are matched by their texts or ids if both files have those. If not, there must be one for
    each row in turn, or for each that is `labelled`.
    """
    same = os.path.exists(path) and os.path.samefile(path, data)
    found = _rows(_chunks(path, column, beside_gold=same))
    if all(row["prediction"] in (None, "") for row in found.values()):
        raise FologicError(f"{path} has no predictions")

    def parsed(number: int) -> Prediction | None:
        try:
            value = found[number]["prediction"]
            return None if value in (None, "") else Prediction(meaning(value))
        except FologicError as error:
            raise row_error(path, number, str(error)) from None

    if same:
        return [*map(parsed, lines)]
    shared = {*_KEYS}.intersection(*found.values())
    if shared and len({*lines}) == len(lines):
        ours = _rows(read_chunks(Wanted(data, _KEYS, _KEYS)))
        shared = shared.intersection(*ours.values())
        if roles := sorted(shared - {"id"} if "premise" in shared else shared & {"id"}):
            matched = _matched(path, found, ours, roles)
            return [parsed(matched[line]) if line in matched else None for line in lines]
    if len(found) == len(lines):
        return [*map(parsed, found)]
    if labelled and len(found) == sum(labelled):
        numbers = iter(found)
        return [parsed(next(numbers)) if has_label else None for has_label in labelled]
    raise FologicError(
        f"{path} has {len(found):,} predictions, and {data} has {len(lines):,} rows; give one for "
        "each row in order, or put the row's texts or id beside each"
    )


_Rows = Mapping[int, Mapping[str, Any]]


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


def _matched(path: PathLike, theirs: _Rows, ours: _Rows, roles: Sequence[str]) -> dict[int, int]:
    """For each of our lines that has one, theirs with the same key. Repeats pair off in order."""

    def key(row: Mapping[str, Any]) -> tuple[str, ...]:
        return tuple(" ".join(str(row[role]).split()) for role in roles)

    waiting = defaultdict[tuple[str, ...], deque[int]](deque)
    for line, row in ours.items():
        waiting[key(row)].append(line)
    matched = {}
    for number, row in theirs.items():
        if not waiting[key(row)]:
            cause = f"the data has no further row with its {' and '.join(roles)}"
            raise row_error(path, number, cause)
        matched[waiting[key(row)].popleft()] = number
    return matched
