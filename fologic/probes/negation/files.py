"""Scoring a file of NLI rows as it stands: nothing is negated, balanced or filtered."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from fologic.data.files import PathLike
from fologic.data.tables import read_records
from fologic.data.writers import check_rows_path, write_rows
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS, flipped
from fologic.nli.gold_labels import NOT_ENTAILED
from fologic.nli.prefixes import COMMON_WORDINGS
from fologic.nli.records import ReadOptions, Row, RowSource, read_rows
from fologic.probes.accuracy import Accuracy
from fologic.probes.label_order import label_of, ordered_labels
from fologic.probes.negation.runs import Runs
from fologic.probes.predictions import Prediction, as_columns, one_answer, read_predictions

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
    gold = [NOT_ENTAILED if row.not_entailed else _name(row.label) for row in rows]

    prompt, missing = None, "unanswered"
    if model is not None and predictions is None:
        from fologic.probes.loading import load_nli_model

        loaded = load_nli_model(model, label_order=label_order, **loading)
        guesses, prompt, missing = _predict(loaded, rows, front_end), loaded.prompt(), "too_long"
        shown = {text for text, _ in loaded.examples}
    elif model is not None or predictions is None:
        raise FologicError("give either --model or --predictions")
    elif front_end or any(loading.values()):
        raise FologicError("--front-end and the options on running a model need --model")
    else:
        order = None if label_order is None else ordered_labels(label_order, LABELS)
        option = f"--label-order {','.join(LABELS)}"
        meaning = partial(label_of, labels=_ANSWERS, order=order, option=option)
        lines, labelled, shown = [row.line for row in rows], [*map(bool, gold)], set()
        guesses = read_predictions(
            predictions, data, lines, meaning, labelled=labelled, column=prediction_column
        )

    left_out, hits = Counter(dict.fromkeys(["skipped", missing, "in_examples"], 0)), []
    classes, groups = defaultdict(list), defaultdict(list)
    for row, label, guess in zip(rows, gold, guesses, strict=True):
        if label is None or guess is None or row[:2] in shown:
            left_out["skipped" if label is None else "in_examples" if guess else missing] += 1
            continue
        hits.append((label, _ANSWERS[guess.label], hit := _is_right(_ANSWERS[guess.label], label)))
        classes[label].append(hit)
        if by:
            groups[keys[row.line]].append(hit)
    if NOT_ENTAILED in {answer for _, answer, _ in hits} and {*classes} & {*LABELS[1:]}:
        raise FologicError(f"{predictions} has two classes, and {data} has three")
    if output is not None:
        answers = _ANSWERS if any(g and g.label >= len(LABELS) for g in guesses) else LABELS
        records = (
            {"row": row.line, "premise": row.premise, "hypothesis": row.hypothesis, "label": label}
            | dict(zip(by, keys.get(row.line, ()), strict=True))
            | as_columns(guess, answers)
            for row, label, guess in zip(rows, gold, guesses, strict=True)
        )
        write_rows(output, records)
    return FileScores(
        reader.layout,
        prompt,
        _accuracy([hit for _, _, hit in hits]) if hits else None,
        {label: _accuracy(classes[label]) for label in _ANSWERS if label in classes},
        by,
        {key: _accuracy(groups[key]) for key in sorted(groups, key=_naturally)},
        left_out,
        one_answer([answer for _, answer, _ in hits], [label for label, _, _ in hits]),
    )


def _predict(model: Any, rows: Sequence[Row], front_end: bool) -> list[Prediction | None]:
    from fologic.probes.scoring import predict_resumably

    cancel = Runs(COMMON_WORDINGS).cancel if front_end else lambda text: (text, 0)
    cancelled = [cancel(row.hypothesis) for row in rows]
    pairs = [(row.premise, text) for row, (text, _) in zip(rows, cancelled, strict=True)]
    known = predict_resumably(model, pairs)
    return [_flipped(known.get(pair), n) for pair, (_, n) in zip(pairs, cancelled, strict=True)]


def _flipped(prediction: Prediction | None, times: int) -> Prediction | None:
    if prediction is None:
        return None
    shares = [prediction.probabilities[flipped(label, times)] for label in range(len(LABELS))]
    return Prediction(flipped(prediction.label, times), shares)


def _groups(data: PathLike, by: Sequence[str]) -> tuple[list[str], dict[int, tuple[Any, ...]]]:
    """The columns to break the accuracy down by, and their values on each line."""
    if os.fspath(data) == "-" or not (os.path.isfile(data) or os.path.isdir(data)):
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


def _name(label: int | None) -> str | None:
    return None if label is None else LABELS[label]


def _is_right(answer: str, label: str) -> bool:
    return answer == label or (label == NOT_ENTAILED and answer != LABELS[0])


def _accuracy(hits: Sequence[bool]) -> Accuracy:
    return Accuracy(sum(hits), len(hits))
