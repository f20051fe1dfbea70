"""Balanced data sets: a label and a length for each row, and then a string that fits them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fologic.batch.rows import Array
from fologic.data.splits import named_shares, part_sizes
from fologic.deadline import TIMEOUT, Deadline
from fologic.errors import FologicError, LimitError
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.parser import as_formula
from fologic.logic.syntax import FormulaLike
from fologic.progress import progress
from fologic.sampling.claims import Claims, Draws, Kind, Redrawing
from fologic.sampling.classes import CLASSES, Classes, span_of
from fologic.sampling.examples import Example, with_prefix_labels
from fologic.sampling.language import Language

MAX_LENGTH = 1_000_000

_BLOCK_TOKENS, _BLOCK_ROWS = 1 << 21, 1 << 14


class _Slots(NamedTuple):
    """What each of some rows is to be."""

    parts: Array
    labels: Array
    is_near: Array


class Sample(Iterator[Example]):
    """Labelled strings, drawn as they are read. A row's length is uniform over its class's."""

    def __init__(
        self,
        sentence: FormulaLike,
        alphabet: AlphabetLike = None,
        *,
        rows: int = 1000,
        lengths: range = range(41),
        accepted: float = 0.5,
        near_misses: float = 0.0,
        prefix_labels: bool = False,
        uniform: bool = False,
        distinct: bool = False,
        split: Sequence[float] = (),
        after: "Sample | None" = None,
        words: bool = False,
        seed: int | Iterable[int] = 0,
        timeout: float | None = TIMEOUT,
    ) -> None:
        """`accepted` and `near_misses` are shares of the rows. `timeout` is for each step.

        `distinct` and `split` also hold between these rows and those of the sample `after`.
        """
        sentence = as_formula(sentence)
        _check(rows, lengths, accepted=accepted, near_misses=near_misses)
        if not isinstance(split, list | tuple):
            raise FologicError(
                f"split is two or three shares, such as (8, 1, 1), not {split!r:.60}"
            )
        self._split, sizes = tuple(split), part_sizes(rows, split)
        self._claims = Claims(distinct=distinct) if distinct or split else None
        if after is not None:
            self._claims = self._claims_of(after)
        self.symbols = list(Alphabet.of(alphabet, sentence).closed(sentence).symbols)
        self._lengths, self._prefix_labels, self._uniform = lengths, prefix_labels, uniform
        try:
            self._rng = np.random.default_rng(seed)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise FologicError(f"a seed is a whole number, not {seed!r}") from None
        with Deadline(timeout).enforced():
            self._language = Language(sentence, self.symbols, words=words)
            self._classes = Classes(self._language, lengths, self._rng, timeout, uniform=uniform)
        self._redrawing = self._claims and Redrawing(
            self._claims, self._classes, self._rng, self._shortage
        )
        self._wanted = _amounts(sizes, accepted, near_misses)
        self._parted = self._blocks()
        self._rows = chain.from_iterable(examples for _, examples in self._parted)

    def __iter__(self) -> Iterator[Example]:
        return self._rows

    def __next__(self) -> Example:
        return next(self._rows)

    def parts(self) -> dict[str, list[Example]]:
        """In place of reading the rows in turn: those of train, dev and test, as `split` has it."""
        if not self._split:
            raise FologicError("parts() needs a split, such as sample(..., split=(8, 1, 1))")
        parts: list[list[Example]] = [[] for _ in self._split]
        for indices, examples in self._parted:
            for index, example in zip(indices.tolist(), examples, strict=True):
                parts[index].append(example)
        if sum(map(len, parts)) < self._wanted.sum():
            raise FologicError("parts() needs all the rows, but some have been read already")
        return dict(zip(named_shares(self._split), parts, strict=True))

    def empty_lengths(self, label: bool) -> list[int]:
        """The lengths at which a class has so far been shown to have no string."""
        possible, missed = self._classes.possible[int(label)], set(self.missed_lengths(label))
        return [n for n in self._lengths if not (possible[n] or n in missed)]

    def missed_lengths(self, label: bool) -> list[int]:
        """With order, those at which no string of a class was found, though there may be one."""
        return self._classes.missed_lengths(label)

    def _claims_of(self, other: "Sample") -> Claims | None:
        def rules(drawn: Sample) -> tuple[int, bool]:
            return len(drawn._split), bool(drawn._claims and drawn._claims.distinct)

        if not isinstance(other, Sample) or rules(other) != rules(self):
            raise FologicError("after is a sample with the same `distinct` and as many parts")
        return other._claims

    def _blocks(self) -> Iterator[tuple[Array, Iterable[Example]]]:
        size = min(_BLOCK_ROWS, _BLOCK_TOKENS // (self._lengths[-1] + 1))
        left = self._wanted.flatten()
        with progress("Sampling", int(left.sum())) as advance:
            while left.any():
                amounts = self._rng.multivariate_hypergeometric(left, min(size, left.sum()))
                left -= amounts
                kinds = self._rng.permutation(np.arange(len(left)).repeat(amounts))
                parts, is_near, labels = np.unravel_index(kinds, self._wanted.shape)
                yield parts, self._block(_Slots(parts, labels, is_near == 1))
                advance(len(kinds))

    def _block(self, slots: _Slots) -> Iterable[Example]:
        # Both classes get the same lengths where they can, so that a length gives no label away.
        ranks, pairs = _paired(slots)
        lengths = self._rng.integers(self._lengths.start, self._lengths.stop, len(ranks))[ranks]
        strings, neighbours = self._classes.draw(
            slots.labels, lengths, slots.is_near, None if self._uniform else pairs
        )
        if self._redrawing:
            kinds = [*zip(*(column.tolist() for column in slots), strict=True)]
            # One row of each kind chooses first, so that a small class reaches every part.
            firsts = np.array([*{kind: row for row, kind in enumerate(kinds)}.values()])
            for rows in (firsts, np.delete(np.arange(len(kinds)), firsts)):
                self._redrawing.settle(rows, kinds, Draws(lengths, strings, neighbours))
        examples = map(Example, strings, (slots.labels == 1).tolist(), neighbours)
        if not self._prefix_labels:
            return examples
        return map(with_prefix_labels, examples, self._language.prefix_labels(strings))

    def _shortage(self, claims: Claims, kind: Kind) -> FologicError:
        part, label, is_near = kind
        advice = "allow longer strings"
        if claims.distinct:
            need = f"{self._wanted[:, :, label].sum():,} different ones are needed"
            advice += ", or ask for fewer rows"
        else:
            need = f"none is left for {[*named_shares(self._split)][part]}"
        return FologicError(
            f"too few {'near misses among the ' * is_near}{CLASSES[label]} strings of length "
            f"{span_of(self._lengths)}: {claims.taken(label, self._lengths):,} were found, "
            f"and {need}; {advice}"
        )


def _amounts(sizes: list[int], accepted: float, near_misses: float) -> Array:
    """How many rows there are, by part, by whether they are near misses, and by label."""
    totals = np.array([[n - int(n * accepted + 0.5), int(n * accepted + 0.5)] for n in sizes])
    near = (totals * near_misses + 0.5).astype(int)
    return np.stack([totals - near, near], axis=1)


def _paired(slots: _Slots) -> tuple[Array, Array]:
    """Pair each rejected row with an accepted one like it: a number for each row, and the pairs."""
    groups = 2 * slots.parts + slots.is_near
    ranks, pairs, first = np.empty(len(groups), int), [], 0
    for group in range(groups.max() + 1):
        sides = [np.flatnonzero((groups == group) & (slots.labels == v)) for v in (0, 1)]
        for side in sides:
            ranks[side] = np.arange(first, first + len(side))
        pairs.append([side[: min(map(len, sides))] for side in sides])
        first += max(map(len, sides))
    return ranks, np.hstack(pairs)


def _check(rows: int, lengths: range, **shares: float) -> None:
    if not isinstance(rows, int) or rows < 0:
        raise FologicError(f"rows is a whole number, not {rows!r}")
    if not (isinstance(lengths, range) and lengths and lengths.start >= 0 and lengths.step == 1):
        raise FologicError(f"lengths is consecutive lengths, such as range(0, 41), not {lengths!r}")
    if lengths[-1] > MAX_LENGTH:
        raise LimitError(f"strings of up to {MAX_LENGTH:,} symbols are drawn, not {lengths[-1]:,}")
    if rows >= 10**9:
        raise LimitError(f"fewer than a billion rows are drawn at once, not {rows:,}")
    for name, share in shares.items():
        if not (isinstance(share, int | float) and 0 <= share <= 1):
            raise FologicError(f"{name} is a share of the rows, from 0 to 1, not {share!r}")
