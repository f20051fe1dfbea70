"""Near misses: where a path of edits from one class to the other crosses the border."""

import numpy as np

from fologic.batch.rows import Array
from fologic.batch.strings import to_indices
from fologic.sampling.language import Language

_GAP = -1
_SWAPS = 6  # tries for each string


def crossings(
    language: Language, starts: Array, ends: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """For strings of opposite classes, a pair from the same two classes that is one edit apart."""
    (start, start_lengths), (end, end_lengths) = (
        to_indices(language.alphabet, strings.tolist()) for strings in (starts, ends)
    )
    widths = np.maximum(start_lengths, end_lengths)
    columns = np.arange(widths.max())
    unused = columns >= widths[:, None]
    # The columns of the two strings change one at a time, in a random order.
    times = rng.random(unused.shape)
    # The shorter string has gaps, in the columns that would have come first.
    order = np.argsort(times + unused, axis=1).argsort(axis=1)
    aligned = []
    for tokens, lengths in ((start, start_lengths), (end, end_lengths)):
        aligned.append(np.full(unused.shape, _GAP, np.int32))
        aligned[-1][~unused & (order >= (widths - lengths)[:, None])] = tokens
    # A rare class is left at once, so insertions and deletions must come first or last to count.
    backwards = rng.random((len(widths), 1)) < 0.5
    order = np.where(backwards, widths[:, None] - 1 - order, order)

    def after(edits: Array) -> tuple[Array, Array]:
        mixed = np.where(order < edits[:, None], aligned[1], aligned[0])
        present = mixed != _GAP
        return mixed[present].astype(start.dtype), present.sum(axis=1)

    labels = language.accepts(start, start_lengths)
    low, high = np.zeros_like(widths), widths
    while (high - low > 1).any():
        middle = (low + high) // 2
        same = language.accepts(*after(middle)) == labels
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return language.spell(*after(low)), language.spell(*after(high))


def substitutions(
    language: Language, rejected: Array, accepted: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """For pairs of one length, pairs from the same classes that differ at a single position.

    It is `crossings` with no gaps to align, which makes it quick enough to be a default.
    """
    (low, lengths), (high, _) = (
        to_indices(language.alphabet, strings.tolist()) for strings in (rejected, accepted)
    )
    # Each step halves the positions where the two differ, by one bit of their place in the array.
    bits = int(lengths.max() - 1).bit_length()
    differences = low ^ high
    for bit in rng.permutation(bits).tolist():
        stripes = rng.permutation(np.arange(2, dtype=low.dtype)).repeat(1 << bit)
        half = differences * np.tile(stripes, len(low) // len(stripes) + 1)[: len(low)]
        is_rejected = (~language.accepts(low ^ half, lengths)).view(np.uint8).repeat(lengths)
        low = low ^ (half * is_rejected)
        differences = half ^ (differences * is_rejected)
    return language.spell(low, lengths), language.spell(low ^ differences, lengths)


def swaps(
    language: Language, rejected: Array, accepted: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Pairs with the same counts, where swapping two symbols of one string changes its label.

    A pair for which no such swap is found stays as it is.
    """
    pairs, is_done = np.array([rejected, accepted]), np.zeros(len(rejected), bool)
    for label in (1, 0):
        tokens, lengths = to_indices(language.alphabet, pairs[label].tolist())
        tokens, starts = tokens.copy(), lengths.cumsum() - lengths
        for _ in range(_SWAPS):
            one, other = starts + rng.integers(lengths, size=(2, len(lengths)))
            tokens[one], tokens[other] = tokens[other], tokens[one]
            rows = np.flatnonzero((language.accepts(tokens, lengths) != label) & ~is_done)
            pairs[1 - label, rows], is_done[rows] = language.spell(tokens, lengths, rows), True
            tokens[one], tokens[other] = tokens[other], tokens[one]
    return pairs[0], pairs[1]
