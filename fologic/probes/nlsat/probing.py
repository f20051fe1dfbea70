"""A model's accuracy on problems, by fragment, sampling and size."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import TypedDict

from fologic.data.files import PathLike
from fologic.data.plots import figure
from fologic.errors import FologicError
from fologic.probes.accuracy import Accuracy
from fologic.probes.loading import load_model
from fologic.probes.nlsat.arguments import expect, expect_count, expect_list, expect_seed
from fologic.probes.nlsat.labelled import LabelledProblem, read_alike, readable
from fologic.probes.scoring import predict_resumably


class Tally(TypedDict):
    """The shares are None if every row is too long for the model."""

    rows: int
    correct: int
    too_long: int
    accuracy: float | None
    interval: tuple[float, float] | None
    majority: float | None  # leaving out long rows can tip the balance, so not always one half


class GroupTally(Tally):
    fragment: str
    sampling: str
    variables: int
    larger: bool | None  # than any problem in training, if that is known


class ProbingReport(Tally):
    model: str
    trained_variables: list[int]
    groups: list[GroupTally]


def probe(
    paths: Sequence[PathLike],
    model: PathLike,
    *,
    rows: int | None = None,
    seed: int = 0,
    label_order: Sequence[str] | None = None,
    template: str | None = None,
    bfloat16: bool = False,
    device: str | None = None,
) -> ProbingReport:
    """Accuracy for each fragment, sampling and size, on at most `rows` rows of each."""
    expect_list(paths, str | os.PathLike, "files")
    if not paths:
        raise FologicError("give at least one file of problems")
    expect(model, str | os.PathLike, "the name or the folder of a model")
    expect_seed(seed)
    if rows is not None:
        expect_count(rows, "rows", least=1)
    answers, files = read_alike(paths)
    loaded = load_model(
        model, answers, label_order=label_order, template=template, bfloat16=bfloat16, device=device
    )
    groups = _grouped([row for file in files for row in file], rows, Random(seed))
    chosen = [row for group in groups.values() for row in group]
    texts = [row.text for row in readable(loaded, chosen)]
    predicted = dict(zip(texts, predict_resumably(loaded, texts), strict=True))
    trained = getattr(loaded.network.config, "nlsat_variables", [])
    table: list[GroupTally] = [
        {
            "fragment": fragment,
            "sampling": sampling,
            "variables": variables,
            "larger": variables > max(trained) if trained and variables else None,
            **_tally(group, predicted),
        }
        for (fragment, sampling, variables), group in groups.items()
    ]
    overall = _tally(chosen, predicted)
    return {"model": str(model), "trained_variables": trained, **overall, "groups": table}


def _grouped(
    rows: list[LabelledProblem], most: int | None, random: Random
) -> dict[tuple[str, str, int], list[LabelledProblem]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.fragment, row.sampling, row.variables].append(row)
    return {
        key: random.sample(group, min(most or len(group), len(group)))
        for key, group in sorted(groups.items())
    }


def _tally(group: list[LabelledProblem], predicted: Mapping[str, int]) -> Tally:
    read = [row for row in group if row.text in predicted]
    accuracy = Accuracy.of((predicted[row.text] for row in read), (row.label for row in read))
    return Tally(
        rows=len(read),
        correct=accuracy.correct,
        too_long=len(group) - len(read),
        accuracy=accuracy.value if read else None,
        interval=accuracy.interval if read else None,
        majority=max(Counter(row.label for row in read).values()) / len(read) if read else None,
    )


def plot_accuracy(report: ProbingReport, path: PathLike) -> None:
    lines: dict[str, dict[int, Accuracy]] = defaultdict(dict)
    for group in report["groups"]:
        if group["rows"]:
            line = lines[f"{group['fragment']}, {group['sampling']}"]
            line[group["variables"]] = Accuracy(group["correct"], group["rows"])
    with figure(path) as drawing:
        axes = drawing.subplots()
        for label, line in lines.items():
            axes.plot([*line], [score.value for score in line.values()], "o-", label=label)
            low, high = zip(*(score.interval for score in line.values()), strict=True)
            axes.fill_between([*line], low, high, alpha=0.15)
        if trained := report["trained_variables"]:
            axes.axvline(max(trained), color="grey", linestyle=":", label="largest in training")
        axes.set(xlabel="variables", ylabel="accuracy", ylim=(0, 1.02))
        axes.legend(frameon=False)
