"""A model's accuracy under negation, bare and behind the front end."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fologic.logic.classifier import LABELS, flipped
from fologic.nli.records import Row
from fologic.probes.accuracy import Accuracy
from fologic.probes.models import Model
from fologic.probes.negation.challenge import Negated, Pool
from fologic.probes.negation.front_end import NegationProof, Pair
from fologic.probes.scoring import predict_resumably


class Score(NamedTuple):
    """Accuracy on all rows, and on those of each class after negation."""

    overall: Accuracy
    classes: dict[str, Accuracy]

    @classmethod
    def of(cls, predicted: Sequence[int], rows: Sequence[Negated]) -> "Score":
        classes = {}
        for label, name in enumerate(LABELS):
            guesses = [g for g, row in zip(predicted, rows, strict=True) if row.label == label]
            classes[name] = Accuracy(guesses.count(label), len(guesses))
        return cls(Accuracy.of(predicted, [row.label for row in rows]), classes)


class Point(NamedTuple):
    depth: int
    bare: Score
    front_end: Score
    disagreements: int  # rows where the front end's label is not the plain row's, flipped


# For each prefix, a point for each depth from 0.
Curves = dict[str, list[Point]]


def fitting(pool: Pool, model: Model, depth: int, prefixes: Sequence[str]) -> Pool:
    """The pool without the rows that the model could not read whole under `depth` prefixes."""
    for prefix in prefixes:
        # A token is at least a byte, so most rows need not be tokenized.
        room = (
            model.max_tokens - len(f"{prefix} ".encode()) * depth - len(model.template or "") - 16
        )
        long = [row for row in pool.rows if len((row.premise + row.hypothesis).encode()) > room]
        lengths = model.lengths(pairs_of(pool.negate(long, depth, [prefix])))
        unfit = [row for row, n in zip(long, lengths, strict=True) if n > model.max_tokens]
        pool = pool.without(unfit, "too_long")
    return pool


def probe(
    model: Model,
    pool: Pool,
    rows: Sequence[Row],
    depth: int,
    prefixes: Sequence[str],
    *,
    keep_in: Path | None = None,
) -> Curves:
    """Score the same `rows` under 0 to `depth` times each prefix."""
    sets = {
        prefix: [pool.negate(rows, m, [prefix]) for m in range(depth + 1)] for prefix in prefixes
    }
    pairs = [pair for curve in sets.values() for negated in curve for pair in pairs_of(negated)]
    known = dict(zip(pairs, predict_resumably(model, pairs, keep_in=keep_in), strict=True))

    def remembered(asked: list[Pair]) -> list[int]:
        new = [pair for pair in asked if pair not in known]
        known.update(zip(new, model.predict(new), strict=True))
        return [known[pair] for pair in asked]

    plain = remembered(pairs_of(rows))
    curves: Curves = {}
    for prefix, curve in sets.items():
        front_end = NegationProof(remembered, prefixes=[prefix])
        curves[prefix] = []
        for m, negated in enumerate(curve):
            bare = remembered(pairs_of(negated))
            behind = [LABELS.index(label) for label in front_end.predict(pairs_of(negated))]
            wrong = sum(a != flipped(b, m) for a, b in zip(behind, plain, strict=True))
            curves[prefix].append(
                Point(m, Score.of(bare, negated), Score.of(behind, negated), wrong)
            )
    return curves


def pairs_of(rows: Sequence[Row] | Sequence[Negated]) -> list[Pair]:
    return [(row.premise, row.hypothesis) for row in rows]
