"""A model's accuracy under negation, bare and behind the front end."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fologic.data.files import PathLike
from fologic.logic.classifier import LABELS, flipped
from fologic.probes.accuracy import Accuracy
from fologic.probes.loading import load_nli_model
from fologic.probes.models import Model
from fologic.probes.negation.challenge import check_depth, negate
from fologic.probes.negation.front_end import NegationProof
from fologic.probes.negation.pairs import GoldPair, Pair, pairs_of
from fologic.probes.negation.pool import Pool, Source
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


class Point(NamedTuple):
    depth: int
    bare: ClassAccuracies
    front_end: ClassAccuracies
    disagreements: int  # rows where the front end's label is not the plain row's, flipped


# For each prefix, a point for each depth from 0.
Curves = dict[str, list[Point]]


class Probe(NamedTuple):
    device: str
    pool: Pool
    curves: Curves

    @property
    def disagreements(self) -> int:
        return sum(point.disagreements for points in self.curves.values() for point in points)


def probe(
    source: Source,
    model: PathLike,
    *,
    depth: int,
    prefixes: Sequence[str],
    rows: int | None = None,
    seed: int = 0,
    **loading: Any,
) -> Probe:
    """Score a model on balanced rows at each depth. `loading` is for `load_model`."""
    check_depth(depth)
    pool = Pool.read(source, prefixes)
    loaded = load_nli_model(model, **loading)
    pool = fitting(pool, loaded, depth, prefixes)
    [drawn] = pool.draw(rows, at_most=PROBED_ROWS, seed=seed)
    return Probe(str(loaded.device), pool, accuracy_curves(loaded, pool, drawn, depth, prefixes))


def fitting(pool: Pool, model: Model, depth: int, prefixes: Sequence[str]) -> Pool:
    """The pool without the rows that the model could not read whole under `depth` prefixes."""
    for prefix in prefixes:
        # A token is at least a byte, so most rows need not be tokenized.
        room = (
            model.max_tokens - len(f"{prefix} ".encode()) * depth - len(model.template or "") - 16
        )
        long = [row for row in pool.rows if len((row.premise + row.hypothesis).encode()) > room]
        lengths = model.lengths(pairs_of(negate(long, pool.capitals, depth, [prefix])))
        unfit = [row for row, n in zip(long, lengths, strict=True) if n > model.max_tokens]
        pool = pool.without(unfit, "too_long")
    return pool


def accuracy_curves(
    model: Model,
    pool: Pool,
    rows: Sequence[GoldPair],
    depth: int,
    prefixes: Sequence[str],
    *,
    keep_in: Path | None = None,
) -> Curves:
    """ClassAccuracies the same `rows` under 0 to `depth` times each prefix."""
    sets = {
        prefix: [negate(rows, pool.capitals, m, [prefix]) for m in range(depth + 1)]
        for prefix in prefixes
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
        front_end = NegationProof(remembered, prefixes=[prefix], label_order=LABELS)
        curves[prefix] = []
        for m, negated in enumerate(curve):
            bare = remembered(pairs_of(negated))
            behind = [LABELS.index(label) for label in front_end.predict(pairs_of(negated))]
            wrong = sum(a != flipped(b, m) for a, b in zip(behind, plain, strict=True))
            curves[prefix].append(
                Point(
                    m, ClassAccuracies.of(bare, negated), ClassAccuracies.of(behind, negated), wrong
                )
            )
    return curves
