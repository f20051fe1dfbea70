"""A model's accuracy under negation, bare and behind the front end."""

from collections.abc import Iterator, Sequence
from operator import ne
from pathlib import Path
from typing import Any, NamedTuple

from fologic.data.files import PathLike
from fologic.data.writers import check_rows_path, write_rows
from fologic.logic.classifier import LABELS, flipped
from fologic.nli.prefixes import DEFAULT_PREFIXES, check_depth
from fologic.probes.accuracy import Accuracy
from fologic.probes.loading import load_nli_model
from fologic.probes.models import LoadedModel
from fologic.probes.negation.challenge import as_record, negate
from fologic.probes.negation.front_end import NegationProof
from fologic.probes.negation.pairs import GoldPair, Pair, pairs_of
from fologic.probes.negation.pool import Pool, Source
from fologic.probes.negation.wordings import keeps_label
from fologic.probes.predictions import Prediction, as_columns, one_answer
from fologic.probes.scoring import predict_resumably

PROBED_ROWS = 300  # at most, unless a number is asked for


class ClassAccuracies(NamedTuple):
    """Accuracy on all rows, and on those of each class that there is after negation."""

    overall: Accuracy
    classes: dict[str, Accuracy]

    @classmethod
    def of(cls, predicted: Sequence[int], rows: Sequence[GoldPair]) -> "ClassAccuracies":
        classes = {}
        for label, name in enumerate(LABELS):
            guesses = [g for g, row in zip(predicted, rows, strict=True) if row.label == label]
            if guesses:
                classes[name] = Accuracy(guesses.count(label), len(guesses))
        return cls(Accuracy.of(predicted, [row.label for row in rows]), classes)


class DepthScores(NamedTuple):
    depth: int
    bare: ClassAccuracies
    front_end: ClassAccuracies
    mixed: Accuracy  # the bare model, with depths 1 to `depth` in equal shares of each class
    disagreements: int  # rows where the front end's label is not the plain row's, flipped
    rows: list[GoldPair]
    predictions: list[Prediction]  # the bare model's


# For each prefix, a point for each depth from 0.
Curves = dict[str, list[DepthScores]]


class Probe(NamedTuple):
    device: str
    prompt: dict[str, Any] | None
    pool: Pool
    curves: Curves

    @property
    def disagreements(self) -> int:
        return sum(point.disagreements for points in self.curves.values() for point in points)


def one_plain_answer(curves: Curves) -> dict[str, Any] | None:
    """Under negation, one answer to everything is a finding. On plain rows it is a warning."""
    plain = next(iter(curves.values()))[0]
    said = [LABELS[prediction.label] for prediction in plain.predictions]
    return one_answer(said, [LABELS[row.label] for row in plain.rows])


def probe(
    source: Source,
    model: PathLike,
    *,
    depth: int,
    prefixes: Sequence[str],
    rows: int | None = None,
    seed: int = 0,
    output: PathLike | None = None,
    **loading: Any,
) -> Probe:
    """Score a model on balanced rows at each depth. `loading` is for `load_model`."""
    check_depth(depth)
    if output is not None:
        check_rows_path(output)
    pool = Pool.read(source, prefixes)
    loaded = load_nli_model(model, read_options=source.read_options, **loading)
    pool = fitting(pool, loaded, depth, prefixes)
    [drawn] = pool.draw(rows, at_most=PROBED_ROWS, seed=seed)
    curves = accuracy_curves(loaded, pool, drawn, depth, prefixes)
    if output is not None:
        write_rows(output, _records(curves))
    return Probe(str(loaded.device), loaded.prompt(), pool, curves)


def _records(curves: Curves) -> Iterator[dict[str, Any]]:
    for number, points in enumerate(curves.values()):
        for point in points[bool(number) :]:  # the plain rows only once
            for row, prediction in zip(point.rows, point.predictions, strict=True):
                yield as_record(row) | as_columns(prediction, LABELS)


def fitting(pool: Pool, model: LoadedModel, depth: int, prefixes: Sequence[str]) -> Pool:
    """Without the rows that the model is shown, or could not read whole under `depth` prefixes."""
    if shown := {text for text, _ in model.examples}:
        given = [row for row in pool.rows if (row.premise, row.hypothesis) in shown]
        pool = pool.without(given, "in_examples")
    [around] = model.lengths([("", "")])
    for prefix in prefixes:
        # A token is at least a byte, so most rows need not be tokenized.
        room = model.max_tokens - len(f"{prefix} ".encode()) * depth - around - 16
        long = [row for row in pool.rows if len((row.premise + row.hypothesis).encode()) > room]
        lengths = model.lengths(pairs_of(negate(long, pool.capitals, depth, [prefix])))
        unfit = [row for row, n in zip(long, lengths, strict=True) if n > model.max_tokens]
        pool = pool.without(unfit, "too_long")
    return pool


def accuracy_curves(
    model: LoadedModel,
    pool: Pool,
    rows: Sequence[GoldPair],
    depth: int,
    prefixes: Sequence[str],
    *,
    keep_in: Path | None = None,
) -> Curves:
    """Score the same `rows` under 0 to `depth` times each prefix."""
    sets = {
        prefix: [negate(rows, pool.capitals, m, [prefix]) for m in range(depth + 1)]
        for prefix in prefixes
    }
    pairs = [pair for curve in sets.values() for negated in curve for pair in pairs_of(negated)]
    known = predict_resumably(model, pairs, keep_in=keep_in)

    def remembered(asked: list[Pair]) -> list[int]:
        new = [pair for pair in asked if pair not in known]
        known.update(zip(new, map(Prediction, model.predict(new)), strict=True))
        return [known[pair].label for pair in asked]

    plain = remembered(pairs_of(rows))
    by_class = sorted(range(len(rows)), key=lambda n: rows[n].label)
    curves: Curves = {}
    for prefix, curve in sets.items():
        # A control is not cancelled, so behind the front end it scores what it scores bare.
        denials = DEFAULT_PREFIXES if keeps_label(prefix) else [prefix]
        front_end = NegationProof(remembered, prefixes=denials, label_order=LABELS)
        curves[prefix] = []
        for m, negated in enumerate(curve):
            bare = remembered(pairs_of(negated))
            behind = [LABELS.index(label) for label in front_end.predict(pairs_of(negated))]
            expected = bare if keeps_label(prefix) else [flipped(label, m) for label in plain]
            mixed = [curve[m and 1 + place % m][n] for place, n in enumerate(by_class)]
            point = DepthScores(
                m,
                ClassAccuracies.of(bare, negated),
                ClassAccuracies.of(behind, negated),
                Accuracy.of(remembered(pairs_of(mixed)), [row.label for row in mixed]),
                sum(map(ne, behind, expected)),
                negated,
                [known[pair] for pair in pairs_of(negated)],
            )
            curves[prefix].append(point)
    return curves
