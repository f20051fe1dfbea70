"""Trying every tally of each short length, which finds what Z3 misses in a large circuit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fologic.batch.rows import Array
from fologic.checker.counts.judge import Judge
from fologic.checker.counts.space import Space, Tally
from fologic.deadline import Deadline

LONGEST = 2048
_MOST_OPERATIONS = 2_000_000_000  # a few seconds
_MOST_NUMBERS = 20_000_000  # held at once
_CHUNK = 8192  # tallies; no call costs much less than a quarter of this


class _Tallies(NamedTuple):
    """Tallies of one length, each a tally of the length before and one more position."""

    parents: Array
    picks: Array  # the class at that position
    values: Array
    latest: Array  # each cell's last class. Classes never fall, so no tally comes twice


def each_length(
    space: Space, shortest: int, deadline: Deadline
) -> Iterator[tuple[int, Tally | None]]:
    """Each length from `shortest` with an accepted tally or None, while that stays cheap."""
    judge = Judge(space)
    start = np.zeros(1, int)
    level = _Tallies(start, start, judge.blind(0), np.zeros((len(space.sectors), 1), int))
    if shortest == 0:
        yield 0, _tally(space, [], 0) if judge.accepts(level.values)[0] else None

    history: list[tuple[int, Array, Array]] = []
    operations = numbers = 0
    for length, cell in enumerate(space.cell_at().tolist(), 1):
        weights, blind = judge.weights(cell), judge.blind(length)
        tallies = int((weights.shape[1] - level.latest[cell]).sum())
        operations += max(tallies, _CHUNK // 4) * (judge.cost + 20)
        if operations > _MOST_OPERATIONS:
            return
        numbers += 2 * tallies
        is_last = numbers + tallies * (len(blind) + len(space.sectors)) > _MOST_NUMBERS
        chunks = []
        for chunk in _extended(level, cell, weights):
            deadline.check()
            if length >= shortest and (accepted := judge.accepts(chunk.values + blind)).any():
                history.append((cell, chunk.parents, chunk.picks))
                yield length, _tally(space, history, int(accepted.argmax()))
                return
            chunks += [] if is_last else [chunk]
        if length >= shortest:
            yield length, None
        if is_last:
            return
        level = _Tallies(*(np.concatenate(parts, axis=-1) for parts in zip(*chunks, strict=True)))
        history.append((cell, level.parents, level.picks))


def _extended(level: _Tallies, cell: int, weights: Array) -> Iterator[_Tallies]:
    """The next level, in chunks."""
    choices = weights.shape[1] - level.latest[cell]
    cuts = np.flatnonzero(np.diff(choices.cumsum() // _CHUNK)) + 1
    for rows in np.split(np.arange(len(choices)), cuts):
        parents = rows.repeat(choices[rows])
        from_the_end = choices[rows].cumsum().repeat(choices[rows]) - np.arange(len(parents))
        picks = weights.shape[1] - from_the_end
        latest = level.latest.take(parents, axis=1)
        latest[cell] = picks
        values = level.values.take(parents, axis=1) + weights.take(picks, axis=1)
        yield _Tallies(parents, picks, values, latest)


def _tally(space: Space, history: list[tuple[int, Array, Array]], index: int) -> Tally:
    tally = [[0] * len(sector.classes) for sector in space.sectors]
    for cell, parents, picks in reversed(history):
        tally[cell][picks[index]] += 1
        index = parents[index]
    return tally
