"""Fine-tuning a pretrained model on problems, and its accuracy by size and sampling."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random
from typing import Any

from fologic.data.files import PathLike
from fologic.data.plots import figure
from fologic.errors import FologicError, LimitError
from fologic.probes.accuracy import Accuracy
from fologic.probes.loading import load_model
from fologic.probes.models import Model
from fologic.probes.nlsat.labelled import LabelledProblem, hold_out, read_labelled
from fologic.probes.scoring import predict_resumably


def train(
    data: PathLike,
    model: PathLike,
    folder: PathLike,
    *,
    dev: PathLike | None = None,
    bfloat16: bool = False,
    device: str | None = None,
    seed: int = 0,
    **settings: Any,
) -> dict[str, Any]:
    """Fine-tune `model`, and save in `folder` the epoch that does best on `dev`.

    With no `dev`, a tenth of `data` is held out. `settings` are those of `training.Settings`.
    """
    answers, files = _read_alike([data, dev] if dev else [data])
    parts = files if dev else hold_out(files[0], 0.1, seed=seed)
    loaded = load_model(model, answers, new_head=True, bfloat16=bfloat16, device=device)
    from fologic.probes.training import Settings, fine_tune

    training, validation = (_readable(loaded, part) for part in parts)
    # The saved model remembers this, so that `probe` can say which problems are larger.
    sizes = sorted({row.variables for row in training if row.variables})
    loaded.network.config.nlsat_variables = sizes
    epochs = fine_tune(
        loaded,
        [(row.text, row.label) for row in training],
        [(row.text, row.label) for row in validation],
        folder,
        Settings(keep_best=True, seed=seed, **settings),
    )
    too_long = sum(map(len, parts)) - len(training) - len(validation)
    counts = {"rows": len(training), "dev_rows": len(validation), "too_long": too_long}
    return {"model": str(folder), **counts, "variables": sizes, "epochs": epochs}


def probe(
    paths: Sequence[PathLike],
    model: PathLike,
    *,
    rows: int | None = None,
    seed: int = 0,
    **loading: Any,
) -> dict[str, Any]:
    """Accuracy for each fragment, sampling and size, on at most `rows` rows of each."""
    answers, files = _read_alike(paths)
    loaded = load_model(model, answers, **loading)
    groups = defaultdict(list)
    for file in files:
        for row in file:
            groups[row.fragment, row.sampling, row.variables].append(row)
    random = Random(seed)
    chosen = {
        key: random.sample(group, min(rows or len(group), len(group)))
        for key, group in sorted(groups.items())
    }
    texts = [row.text for row in _readable(loaded, [r for g in chosen.values() for r in g])]
    predicted = dict(zip(texts, predict_resumably(loaded, texts), strict=True))

    def score(group: list[LabelledProblem]) -> dict[str, Any]:
        read = [row for row in group if row.text in predicted]
        accuracy = Accuracy.of((predicted[row.text] for row in read), (row.label for row in read))
        labels = Counter(row.label for row in read)
        return {
            "rows": len(read),
            "correct": accuracy.correct,
            "too_long": len(group) - len(read),
            "accuracy": accuracy.value if read else None,
            "interval": accuracy.interval if read else None,
            # Leaving out long rows can tip the balance, so chance is not always one half.
            "majority": max(labels.values()) / len(read) if read else None,
        }

    trained = getattr(loaded.network.config, "nlsat_variables", [])
    table = [
        {"fragment": fragment, "sampling": sampling, "variables": variables}
        | {"larger": variables > max(trained) if trained and variables else None}
        | score(group)
        for (fragment, sampling, variables), group in chosen.items()
    ]
    overall = score([row for group in chosen.values() for row in group])
    return {"model": str(model), "trained_variables": trained, **overall, "groups": table}


def _read_alike(paths: Sequence[PathLike]) -> tuple[Sequence[str], list[list[LabelledProblem]]]:
    files = [read_labelled(path) for path in paths]
    for path, (answers, _) in zip(paths, files, strict=True):
        if answers != files[0][0]:
            raise FologicError(f"only one of {paths[0]} and {path} has queries; run them apart")
    return files[0][0], [rows for _, rows in files]


def _readable(model: Model, rows: list[LabelledProblem]) -> list[LabelledProblem]:
    """A problem that is cut short may have another answer, so long ones are left out."""
    lengths = model.lengths([row.text for row in rows])
    if min(lengths) > model.max_tokens:
        raise LimitError(
            f"the model reads {model.max_tokens:,} tokens, and the shortest problem has "
            f"{min(lengths):,}; use fewer variables, or a T5 model"
        )
    return [row for row, length in zip(rows, lengths, strict=True) if length <= model.max_tokens]


def plot_accuracy(report: dict[str, Any], path: PathLike) -> None:
    lines = defaultdict(list)
    for group in report["groups"]:
        if group["rows"]:
            lines[f"{group['fragment']}, {group['sampling']}"].append(group)
    with figure(path) as drawing:
        axes = drawing.subplots()
        for label, groups in lines.items():
            sizes = [group["variables"] for group in groups]
            axes.plot(sizes, [group["accuracy"] for group in groups], "o-", label=label)
            low, high = zip(*(group["interval"] for group in groups), strict=True)
            axes.fill_between(sizes, low, high, alpha=0.15)
        if trained := report["trained_variables"]:
            axes.axvline(max(trained), color="grey", linestyle=":", label="largest in training")
        axes.set(xlabel="variables", ylabel="accuracy", ylim=(0, 1.02))
        axes.legend(frameon=False)
