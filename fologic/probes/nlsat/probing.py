"""A model's accuracy on problems, by fragment, sampling and size."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, TypedDict

from fologic.data.files import PathLike
from fologic.data.writers import check_rows_path, write_rows
from fologic.errors import FologicError, check_integer
from fologic.probes.accuracy import Accuracy
from fologic.probes.label_order import label_of, ordered_labels
from fologic.probes.nlsat.arguments import expect, expect_list, expect_seed
from fologic.probes.nlsat.english import QUERY_MARK
from fologic.probes.nlsat.labelled import LabelledProblem, read_alike, readable
from fologic.probes.nlsat.records import ANSWER_SPELLINGS
from fologic.probes.nlsat.tasks import load_for
from fologic.probes.predictions import Prediction, RowKey, as_columns, one_answer, read_predictions


class ProblemScore(TypedDict):
    """The shares are None if every row is too long for the model."""

    rows: int
    correct: int
    too_long: int  # or, of predictions in a file, the rows that have none
    accuracy: float | None
    interval: tuple[float, float] | None
    majority: float | None  # leaving out long rows can tip the balance, so not always one half


class GroupScore(ProblemScore):
    fragment: str
    sampling: str
    variables: int
    larger: bool | None  # than any problem in training, if that is known


class ProbingReport(ProblemScore):
    model: str
    prompt: dict[str, Any] | None
    one_answer: dict[str, Any] | None
    trained_variables: list[int]
    groups: list[GroupScore]


def probe(
    paths: Sequence[PathLike],
    model: PathLike | None = None,
    *,
    predictions: PathLike | None = None,
    prediction_column: str | None = None,
    rows: int | None = None,
    seed: int = 0,
    output: PathLike | None = None,
    label_order: Sequence[str] | None = None,
    template: str | None = None,
    answers: Sequence[str] | None = None,
    examples: PathLike | None = None,
    bfloat16: bool = False,
    device: str | None = None,
) -> ProbingReport:
    """Accuracy for each fragment, sampling and size, on at most `rows` rows of each.

    It is that of `model`, or of the `predictions` in a file. `output` gets each row's prediction.
    """
    expect_list(paths, str | os.PathLike, "files")
    if not paths:
        raise FologicError("give at least one file of problems")
    if model is not None or predictions is None:
        expect(model, str | os.PathLike, "the name or the folder of a model, or predictions")
    expect_seed(seed)
    if rows is not None:
        check_integer("rows", rows, least=1)
    if output is not None:
        check_rows_path(output)
    labels, files = read_alike([*paths, examples] if examples else paths)
    shots = {row.text: row.label for row in files.pop()} if examples else {}
    unseen = [row for file in files for row in file if row.text not in shots]
    if not unseen:
        raise FologicError(f"every problem is among the examples in {examples}")
    groups = _grouped(unseen, rows, Random(seed))
    chosen = [row for group in groups.values() for row in group]

    running: dict[str, Any] = {"template": template, "answers": answers}
    running |= {"bfloat16": bfloat16, "device": device}
    if predictions is not None:
        if model or shots or any(running.values()) or len(paths) > 1:
            raise FologicError("--predictions goes with one file of problems, and with no model")
        prompt, trained = None, list[int]()
        predicted = _given(predictions, paths[0], files[0], labels, label_order, prediction_column)
    else:
        from fologic.probes.scoring import predict_resumably

        running |= {"label_order": label_order, "examples": [*shots.items()]}
        loaded = load_for(labels, model or "", **running)
        prompt, trained = loaded.prompt(), getattr(loaded.network.config, "nlsat_variables", [])
        known = predict_resumably(loaded, [row.text for row in readable(loaded, chosen)])
        predicted = {row: known[row.text] for row in chosen if row.text in known}
    if output is not None:
        write_rows(output, (_record(row, predicted.get(row), labels) for row in chosen))

    read = [row for row in chosen if row in predicted]
    said = [labels[predicted[row].label] for row in read]
    table: list[GroupScore] = [
        {
            "fragment": fragment,
            "sampling": sampling,
            "variables": variables,
            "larger": variables > max(trained) if trained and variables else None,
            **_score(group, predicted),
        }
        for (fragment, sampling, variables), group in groups.items()
    ]
    return {
        "model": str(model or predictions),
        "prompt": prompt,
        "one_answer": one_answer(said, [labels[row.label] for row in read]),
        "trained_variables": trained,
        **_score(chosen, predicted),
        "groups": table,
    }


def _given(
    path: PathLike,
    data: PathLike,
    rows: list[LabelledProblem],
    labels: Sequence[str],
    label_order: Sequence[str] | None,
    column: str | None,
) -> dict[LabelledProblem, Prediction]:
    order = None if label_order is None else ordered_labels(label_order, labels)
    spellings = ANSWER_SPELLINGS[labels]

    def meaning(value: object) -> int:
        word = spellings.get(str(value).strip().lower(), value)
        return label_of(word, labels, order, option=f"--label-order {','.join(labels)}")

    keys = [RowKey(row.line, row.text) for row in rows]
    found = read_predictions(path, data, keys, meaning, column=column, joint=QUERY_MARK)
    return {row: each for row, each in zip(rows, found, strict=True) if each}


def _record(
    row: LabelledProblem, prediction: Prediction | None, labels: Sequence[str]
) -> dict[str, Any]:
    kind = {"fragment": row.fragment, "sampling": row.sampling, "variables": row.variables}
    stated = {"context": f" {QUERY_MARK} ".join(row.text), "answer": labels[row.label]}
    return {"row": row.line, **stated, **as_columns(prediction, labels), "meta": kind}


def _grouped(
    rows: list[LabelledProblem], most: int | None, random: Random
) -> dict[tuple[str, str, int], list[LabelledProblem]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.fragment, row.sampling, row.variables].append(row)
    return {key: _sample(group, most, random) for key, group in sorted(groups.items())}


def _sample(rows: list[LabelledProblem], most: int | None, random: Random) -> list[LabelledProblem]:
    """At most so many rows, in which each answer keeps its share."""
    if most is None or most >= len(rows):
        return rows
    by_answer = sorted(random.sample(rows, len(rows)), key=lambda row: row.label)
    start = random.randrange(len(rows))
    return [by_answer[(start + n * len(rows)) // most] for n in range(most)]


def _score(
    group: list[LabelledProblem], predicted: Mapping[LabelledProblem, Prediction]
) -> ProblemScore:
    read = [row for row in group if row in predicted]
    accuracy = Accuracy.of((predicted[row].label for row in read), (row.label for row in read))
    return ProblemScore(
        rows=len(read),
        correct=accuracy.correct,
        too_long=len(group) - len(read),
        accuracy=accuracy.value if read else None,
        interval=accuracy.interval if read else None,
        majority=max(Counter(row.label for row in read).values()) / len(read) if read else None,
    )
