"""Keeping strings out of training, and what a trained encoder makes of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fologic.batch.rows import Array
from fologic.compiler.fixed_point.bags import to_bags, vote
from fologic.compiler.fixed_point.model import FixedPointEncoder
from fologic.errors import FologicError
from fologic.logic.alphabet import Alphabet

_FEWEST_STRINGS = 50  # a file with fewer needs them all for training

TokenRows = Sequence[Sequence[str]]  # of tokens


class ErrorCount(NamedTuple):
    rows: int
    errors: int

    def report(self) -> dict[str, Any]:
        return self._asdict() | {"accuracy": 1 - self.errors / self.rows if self.rows else None}


class Conflict(NamedTuple):
    """Some rows have equal bags and different labels, so no weights can fit them all."""

    ceiling: int  # the most rows that a model of this period can get right
    pair: tuple[int, int]  # two such rows, as short as any


class Assessment(NamedTuple):
    training: ErrorCount
    held_out: ErrorCount
    held_out_strings: int  # that differ from each other
    new_bags: ErrorCount  # the held-out rows that the model can tell from every training row
    conflict: Conflict | None


def hold_out(rows: TokenRows, labels: Sequence[int], share: float, seed: int) -> list[bool]:
    """For each row, whether it is held out: a share of each label's strings, with all copies."""
    if not 0 <= share < 1:
        raise FologicError(f"the share that is held out is from 0 to below 1, not {share}")
    label_of = dict(zip(map(tuple, rows), labels, strict=True))
    rng = np.random.default_rng(seed)
    held: set[tuple[str, ...]] = set()
    for label in sorted(set(labels)) if len(label_of) >= _FEWEST_STRINGS else ():
        strings = [string for string, own in label_of.items() if own == label]
        held.update(strings[n] for n in rng.permutation(len(strings))[: int(share * len(strings))])
    return [tuple(row) in held for row in rows]


def assess(
    model: FixedPointEncoder, rows: TokenRows, labels: Sequence[int], is_held: Sequence[bool]
) -> Assessment:
    gold, held = np.array(labels), np.array(is_held)
    wrong = model.labels(rows).cpu().numpy() != gold
    # Over every symbol, since those that the model has not met could have told two rows apart.
    alphabet = Alphabet(sorted(set().union(*rows)), open=True)
    _, bag_of, votes = vote(to_bags(rows, alphabet, model.shape.period), labels)
    trained_on = np.isin(bag_of, bag_of[~held])

    def counted(which: Array) -> ErrorCount:
        return ErrorCount(int(which.sum()), int(wrong[which].sum()))

    conflict = None
    if torn := np.flatnonzero((votes > 0).sum(1)[bag_of] > 1).tolist():
        first = min(torn, key=lambda row: len(rows[row]))
        second = int(np.argmax((bag_of == bag_of[first]) & (gold != gold[first])))
        conflict = Conflict(int(votes.max(1).sum()), (first, second))
    strings = len({tuple(rows[row]) for row in np.flatnonzero(held).tolist()})
    return Assessment(counted(~held), counted(held), strings, counted(~trained_on), conflict)
