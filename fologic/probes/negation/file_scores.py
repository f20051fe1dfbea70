"""Scoring a file of NLI rows as it stands: nothing is negated, balanced or filtered."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from fologic.data.files import PathLike, can_be_read_twice
from fologic.data.tables import read_records
from fologic.data.writers import check_rows_path, write_rows
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS, flipped
from fologic.nli.gold_labels import NOT_ENTAILED
from fologic.nli.prefixes import COMMON_WORDINGS
from fologic.nli.records import ReadOptions, Row, RowSource, read_rows
from fologic.probes.accuracy import Accuracy
from fologic.probes.label_order import label_of, ordered_labels
from fologic.probes.negation.wordings import Wordings
from fologic.probes.predictions import Prediction, RowKey, as_columns, one_answer, read_predictions

_USUAL_GROUPS = ("prefix", "depth")  # as `negate` writes them
_ANSWERS = (*LABELS, NOT_ENTAILED)


class FileScores(NamedTuple):
    layout: RowSource
    prompt: dict[str, Any] | None
    overall: Accuracy | None  # if any row has both a label and a prediction
    classes: dict[str, Accuracy]
    by: Sequence[str]
    groups: dict[tuple[Any, ...], Accuracy]
    left_out: Counter[str]
    one_answer: dict[str, Any] | None


class _Guesses(NamedTuple):
    each: list[Prediction | None]
    why_missing: str  # what the rows with no prediction are counted as
    prompt: dict[str, Any] | None = None
    examples: Collection[object] = ()  # the pairs that the prompt shows with their answers


class _ScoredRow(NamedTuple):
    gold: str
    answer: str
    group: tuple[Any, ...]

    @property
    def is_right(self) -> bool:
        return self.answer == self.gold or (self.gold == NOT_ENTAILED and self.answer != LABELS[0])


def score_file(
    data: PathLike,
    read_options: ReadOptions,
    *,
    model: PathLike | None = None,
    predictions: PathLike | None = None,
    prediction_column: str | None = None,
    front_end: bool = False,
    by: Sequence[str] = (),
    output: PathLike | None = None,
    label_order: Sequence[str] | None = None,
    **loading: Any,
) -> FileScores:
    """Score a `model`, or the `predictions` in a file, and write each row's to `output`."""
    if output is not None:
        check_rows_path(output)
    reader = read_rows(data, **read_options)
    if not (rows := [*reader]):
        raise FologicError(f"{data} has no rows")
    by, keys = _groups(data, by)
    if model is not None and predictions is None:
        loading |= {"label_order": label_order, "read_options": read_options}
        guesses = _predict(rows, model, front_end, loading)
    elif model is not None or predictions is None:
        raise FologicError("give either --model or --predictions")
    elif front_end or any(loading.values()):
        raise FologicError("--front-end and the options on running a model need --model")
    else:
        guesses = _read_guesses(predictions, data, rows, label_order, prediction_column)

    left_out = Counter(dict.fromkeys(["skipped", guesses.why_missing, "in_examples"], 0))
    scored = []
    for row, guess in zip(rows, guesses.each, strict=True):
        if (gold := _gold(row)) is None:
            left_out["skipped"] += 1
        elif guess is None:
            left_out[guesses.why_missing] += 1
        elif (row.premise, row.hypothesis) in guesses.examples:
            left_out["in_examples"] += 1
        else:
            scored.append(_ScoredRow(gold, _ANSWERS[guess.label], keys.get(row.line, ())))
    said, gold_labels = [row.answer for row in scored], [row.gold for row in scored]
    if NOT_ENTAILED in said and {*gold_labels} & {*LABELS[1:]}:
        raise FologicError(f"{predictions} has two classes, and {data} has three")
    if output is not None:
        write_rows(output, _records(rows, guesses.each, by, keys))

    classes = _accuracies(scored, attrgetter("gold"))
    groups = _accuracies(scored, attrgetter("group")) if by else {}
    return FileScores(
        reader.layout,
        guesses.prompt,
        _accuracy(scored) if scored else None,
        {label: classes[label] for label in _ANSWERS if label in classes},
        by,
        {key: groups[key] for key in sorted(groups, key=_naturally)},
        left_out,
        one_answer(said, gold_labels),
    )


def _predict(
    rows: Sequence[Row], name: PathLike, front_end: bool, loading: dict[str, Any]
) -> _Guesses:
    from fologic.probes.loading import load_nli_model
    from fologic.probes.scoring import predict_resumably

    model = load_nli_model(name, **loading)
    cancel = Wordings(COMMON_WORDINGS).cancel if front_end else lambda text: (text, 0)
    cancelled = [cancel(row.hypothesis) for row in rows]
    pairs = [(row.premise, text) for row, (text, _) in zip(rows, cancelled, strict=True)]
    known = predict_resumably(model, pairs)
    each = [_flipped(known.get(pair), n) for pair, (_, n) in zip(pairs, cancelled, strict=True)]
    return _Guesses(each, "too_long", model.prompt(), {text for text, _ in model.examples})


def _read_guesses(
    path: PathLike,
    data: PathLike,
    rows: Sequence[Row],
    label_order: Sequence[str] | None,
    column: str | None,
) -> _Guesses:
    order = None if label_order is None else ordered_labels(label_order, LABELS)
    option = f"--label-order {','.join(LABELS)}"
    meaning = partial(label_of, labels=_ANSWERS, order=order, option=option)
    keys = [RowKey(row.line, (row.premise, row.hypothesis), bool(_gold(row))) for row in rows]
    return _Guesses(read_predictions(path, data, keys, meaning, column=column), "unanswered")


def _records(
    rows: Sequence[Row],
    guesses: Sequence[Prediction | None],
    by: Sequence[str],
    keys: dict[int, tuple[Any, ...]],
) -> Iterator[dict[str, Any]]:
    answers = _ANSWERS if any(g and g.label >= len(LABELS) for g in guesses) else LABELS
    for row, guess in zip(rows, guesses, strict=True):
        texts = {"row": row.line, "premise": row.premise, "hypothesis": row.hypothesis}
        group = dict(zip(by, keys.get(row.line, ()), strict=True))
        yield texts | {"label": _gold(row)} | group | as_columns(guess, answers)


def _flipped(prediction: Prediction | None, times: int) -> Prediction | None:
    if prediction is None:
        return None
    shares = [prediction.probabilities[flipped(label, times)] for label in range(len(LABELS))]
    return Prediction(flipped(prediction.label, times), shares)


def _groups(data: PathLike, by: Sequence[str]) -> tuple[list[str], dict[int, tuple[Any, ...]]]:
    """The columns to break the accuracy down by, and their values on each line."""
    if not can_be_read_twice(data):
        if by:
            raise FologicError("--by reads the data a second time, so give a file and not a pipe")
        return [], {}
    names = [*dict.fromkeys(by or _USUAL_GROUPS)]
    # With a text among them, the header is found under a title as it was the first time.
    columns = {name: [name] for name in names} | {"": ["hypothesis", "sentence2"]}
    records = [*read_records(data, columns, optional=[""] if by else columns)]
    kept = [n for n in range(1, len(names) + 1) if any(row[n] is not None for row in records)]
    return [names[n - 1] for n in kept], {
        row[0]: tuple(_scalar(row[n]) for n in kept) for row in records
    }


def _scalar(value: Any) -> Any:
    """The same for a table's text as for JSON's values."""
    text = "" if value is None else str(value)
    return int(text) if text.isdecimal() and len(text) < 10 and str(int(text)) == text else text


def _naturally(key: tuple[Any, ...]) -> list[tuple[bool, Any]]:
    return [(isinstance(value, str), value) for value in key]


def _gold(row: Row) -> str | None:
    if row.not_entailed:
        return NOT_ENTAILED
    return None if row.label is None else LABELS[row.label]


def _accuracy(rows: Sequence[_ScoredRow]) -> Accuracy:
    return Accuracy(sum(row.is_right for row in rows), len(rows))


def _accuracies(rows: Sequence[_ScoredRow], key: Callable[[Any], Any]) -> dict[Any, Accuracy]:
    alike = defaultdict(list)
    for row in rows:
        alike[key(row)].append(row)
    return {name: _accuracy(some) for name, some in alike.items()}
