"""Editing many strings at once: to the border between the classes, across it, or within a class.

Each function works in place. Pairs are [2, rows, width], with the rejected strings first.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fologic.batch.rows import Array
from fologic.sampling.language import Language

_SWAPS = 6  # tries on each string of a pair
_ROUNDS, _STEPS = 32, 12  # the most rounds of a walk, and the steps of each
_EDITS = 3  # at most in a step; keeping an equation true takes several


def to_border(language: Language, pairs: Array, lengths: Array, rng: np.random.Generator) -> None:
    """Bring each pair together until it is one edit apart, by bisection.

    The start of one string and the end of the other make a third, which replaces the one of its
    own class. The two then have a longer `head` or `tail` in common.
    """
    _, height, width = pairs.shape
    rows, head, tail = np.arange(height), np.zeros(height, int), np.zeros(height, int)
    store = np.zeros((3, height, 2 * width), pairs.dtype)
    onwards = sliding_window_view(store, width, axis=2, writeable=True)  # from each position
    onwards[:2, :, 0], third = pairs, onwards[2, :, 0]

    def splice(first: Array, offsets: Array) -> None:
        cuts, second = head + offsets, 1 - first
        end, start = cuts[first, rows], cuts[second, rows]
        third[:] = onwards[first, rows, 0]
        onwards[2, rows, end] = onwards[second, rows, start]
        rest = lengths[second, rows] - start
        labels = language.accepts(third, end + rest).astype(int)
        onwards[labels, rows, 0], lengths[labels, rows] = third, end + rest
        np.copyto(tail, rest, where=labels == first)
        np.copyto(head, end, where=labels == second)

    if (lengths[0] != lengths[1]).any():
        # Halving seldom ends at an insertion, so two cuts first close in on one at a random place.
        first = rng.integers(2, size=rows.shape)
        splice(first, np.tile(rng.integers(lengths.min(axis=0) + 1), (2, 1)))
        splice(1 - first, lengths - lengths.min(axis=0))
    for _ in range(int(lengths.max() - 1).bit_length()):
        splice(rng.integers(2, size=rows.shape), (lengths - (head + tail)) >> 1)
    pairs[:] = onwards[:2, :, 0]


def to_swap(language: Language, pairs: Array, lengths: Array, rng: np.random.Generator) -> None:
    """Seek a swap in one string of each pair that changes its label. It replaces the other."""
    rows = np.arange(pairs.shape[1])
    for label in [1] * _SWAPS + [0] * _SWAPS:
        edited, own = pairs[label, rows], lengths[label, rows]
        _swap(edited, own, rng)
        crossed = language.accepts(edited, own) != label
        pairs[1 - label, rows[crossed]] = edited[crossed]
        if not len(rows := rows[~crossed]):
            break


def wander(
    language: Language, tokens: Array, lengths: Array, label: int, rng: np.random.Generator
) -> None:
    """Edit strings of one class at random, and keep each step that stays in it.

    A long walk ends where most members are, so some are short, to keep unusual counts too.
    """
    rounds = _ROUNDS * rng.random(len(lengths)) ** 2 * (lengths > 0)
    for done in range(_ROUNDS):
        rows = np.flatnonzero(rounds > done)
        moved, own, each = tokens[rows], lengths[rows], np.arange(len(rows))
        for step in range(_STEPS if len(rows) else 0):
            edited = moved.copy()
            if language.has_order and step % 4:
                _swap(edited, own, rng)
            else:
                edits = 1 + step % _EDITS, len(rows)
                edited[each, _below(own, edits, rng)] = language.random(rng, *edits)
            kept = language.accepts(edited, own) == label
            moved[kept] = edited[kept]
        if np.array_equal(moved, tokens[rows]):  # as where a length has one member
            break
        tokens[rows] = moved


def _swap(tokens: Array, lengths: Array, rng: np.random.Generator) -> None:
    """Distances of each magnitude are as likely: a short one puts a running count briefly off."""
    rows, one = np.arange(len(lengths)), _below(lengths, lengths.shape, rng)
    other = (one + (lengths ** rng.random(len(lengths))).astype(int)) % lengths
    tokens[rows, one], tokens[rows, other] = tokens[rows, other], tokens[rows, one]


def _below(lengths: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    return (lengths * rng.random(shape)).astype(int)
