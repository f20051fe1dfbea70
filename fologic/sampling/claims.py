"""Which strings are taken, for rows that are distinct and for parts that share no string."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fologic.batch.rows import Array
from fologic.errors import FologicError
from fologic.sampling.classes import Classes

# Refusals in a row after which a length is given up. A last free string, drawn as often as each
# taken one, is then missed with a chance of e⁻¹².
_TRIES, _TRIES_A_STRING = 24, 12
_TOKENS_A_ROUND = 1 << 20

Kind = tuple[int, ...]  # of a row: its part, its label, and whether it is a near miss


class Claims:
    """A string belongs to the part that first drew it. If `distinct`, it gets one row there."""

    def __init__(self, *, distinct: bool) -> None:
        self.distinct = distinct
        self._owners: dict[int, int] = {}  # by hash: a collision only costs one more draw
        self._taken: Counter[tuple[int, int]] = Counter()  # by label and length

    def claim(self, string: Sequence[str], part: int, label: int) -> bool:
        """Whether the string may have a row in this part."""
        key = hash(string if isinstance(string, str) else tuple(string))
        if key in self._owners:
            return not self.distinct and self._owners[key] == part
        self._owners[key] = part
        self._taken[label, len(string)] += 1
        return True

    def taken(self, label: int, lengths: range) -> int:
        return sum(k for (own, n), k in self._taken.items() if own == label and n in lengths)

    def patience(self, label: int, length: int) -> int:
        return _TRIES + _TRIES_A_STRING * self._taken[label, length]


class Draws(NamedTuple):
    lengths: Array  # those that were asked for, which a near miss may not keep
    strings: list[Sequence[str]]
    neighbours: list[Sequence[str] | None]


class Redrawing:
    """Draws again for a row whose string is taken, at its own length while there is hope."""

    def __init__(
        self,
        claims: Claims,
        classes: Classes,
        rng: np.random.Generator,
        shortage: Callable[[Claims, Kind], FologicError],
    ) -> None:
        self._claims, self._classes, self._rng, self._shortage = claims, classes, rng, shortage
        self._refusals: Counter[tuple[Kind, int]] = Counter()  # in a row, at each length
        self._is_spent: dict[Kind, Array] = defaultdict(lambda: np.zeros_like(classes.possible[0]))

    def settle(self, rows: Array, kinds: list[Kind], block: Draws) -> None:
        """Claim a string for each of these rows of the block, which is changed in place.

        The rows that are refused get twice as many offers in each round.
        """
        strings, neighbours = block.strings, block.neighbours
        offers = Draws(
            block.lengths[rows], [strings[r] for r in rows], [neighbours[r] for r in rows]
        )
        copies = 1
        while len(rows := self._refused(rows, offers, kinds, block)):
            for row in rows.tolist():
                if self._is_spent[kinds[row]][block.lengths[row]]:
                    block.lengths[row] = self._other_length(kinds[row])
            tokens = len(rows) * (self._classes.possible.shape[1] + 64)
            copies = max(1, min(2 * copies, _TOKENS_A_ROUND // tokens))
            _, labels, is_near = np.tile(np.array([kinds[row] for row in rows]).T, copies)
            lengths = block.lengths[rows := np.tile(rows, copies)]
            offers = Draws(lengths, *self._classes.draw(labels, lengths, is_near == 1))

    def _refused(self, rows: Array, offers: Draws, kinds: list[Kind], block: Draws) -> Array:
        """Give each row the first offer that it can claim. Returns the rows that got none."""
        waiting = dict.fromkeys(rows.tolist())
        for row, length, string, neighbour in zip(
            rows.tolist(), offers.lengths.tolist(), offers.strings, offers.neighbours, strict=True
        ):
            if row not in waiting:
                continue
            part, label, _ = kind = kinds[row]
            block.lengths[row] = length
            if self._claims.claim(string, part, label):
                block.strings[row], block.neighbours[row] = string, neighbour
                del waiting[row], self._refusals[kind, length]
            else:
                self._refusals[kind, length] += 1
                if self._refusals[kind, length] > self._claims.patience(label, length):
                    self._is_spent[kind][length] = True
        return np.array([*waiting], int)

    def _other_length(self, kind: Kind) -> int:
        lengths = np.flatnonzero(self._classes.possible[kind[1]] & ~self._is_spent[kind])
        if not len(lengths):
            raise self._shortage(self._claims, kind)
        return int(lengths[self._rng.integers(len(lengths))])
