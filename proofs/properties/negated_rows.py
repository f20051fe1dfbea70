"""The rows of an NLI data set, packed, and negated on the device to any depth."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fologic.compiler.program.memory import upload
from fologic.nli.corpus import Corpus, Integers, stretches
from fologic.nli.packed_rows import PackedRows
from fologic.nli.records import Row


class NegatedRows(PackedRows):
    """The labelled rows, each with its own seeded draw of `depth` prefixes.

    A row at depth d has its first d prefixes, each put in front of the one before.
    """

    def __init__(
        self,
        rows: Iterable[Row],
        prefixes: Sequence[Sequence[str]],
        *,
        separator: str | None,
        depth: int,
        seed: int,
    ) -> None:
        self.prefixes, self.depth = [list(prefix) for prefix in prefixes], depth
        self._prefixes = Corpus.of(self.prefixes)
        super().__init__(rows, separator, self._prefixes.alphabet.symbols)
        words = (self._prefixes.joined(np.array([k])).tolist() for k in range(len(prefixes)))
        self.already_negated = np.any([self.corpus.spells(word, self.joins) for word in words], 0)
        narrow = np.min_scalar_type(len(prefixes))
        shape = depth, len(self.corpus)
        self._draws = np.random.default_rng(seed).integers(len(prefixes), size=shape, dtype=narrow)
        self.deepest_lengths = self.corpus.lengths.copy()
        for draw in self._draws:
            self.deepest_lengths += self._prefixes.lengths[draw]

    def held_out(self, seed: int) -> NDArray[np.bool_]:
        """The rows of a seeded fifth of the premises; none if there is only one premise.

        Corpora give a premise several hypotheses, so a split by rows would leak.
        """
        premises = np.random.default_rng(seed).permutation(np.unique(self.premises))
        fifth = max(1, round(len(premises) / 5)) if len(premises) > 1 else 0
        return np.isin(self.premises, premises[:fifth])

    def total_lengths(self) -> Integers:
        """Each row's tokens, summed over its depths."""
        total = self.corpus.lengths * (self.depth + 1)
        for earlier, draw in enumerate(self._draws):
            total += self._prefixes.lengths[draw] * (self.depth - earlier)
        return total

    def tokens(self, row: int, depth: int) -> list[str]:
        plain, join = self.corpus.row(row), self.joins[row]
        run = [token for draw in self._draws[:depth, row][::-1] for token in self.prefixes[draw]]
        return plain[:join] + run + plain[join:]

    def blocks(self, chosen: NDArray[np.bool_], tokens: int) -> Iterator[Integers]:
        """The chosen rows, in blocks of like lengths and about so many tokens."""
        rows = np.flatnonzero(chosen)
        rows = rows[np.argsort(-self.deepest_lengths[rows], kind="stable")]
        while len(rows):
            size = max(1, tokens // max(1, self.deepest_lengths[rows[0]]))
            yield rows[:size]
            rows = rows[size:]

    def batches(self, rows: Integers, device: torch.device) -> Iterator[tuple[Tensor, Tensor]]:
        """The tokens and lengths of some rows at each depth from 0. They go to the device once.

        Each row has a tail: its deepest run and its hypothesis. Past its premise, the row at any
        depth is a window on that tail.
        """
        corpus, joins, draws = self.corpus, self.joins[rows], self._draws[:, rows]
        plain, lengths = corpus.batch(rows), corpus.lengths[rows]
        runs = self._prefixes.lengths[draws].cumsum(0)  # their sizes, at each depth from 1
        yield upload(plain, device), upload(lengths, device)
        if not self.depth:
            return
        outermost_first = self._prefixes.joined(draws[::-1].T.ravel().astype(np.int64))
        hypotheses = stretches(corpus.tokens, corpus.starts[rows] + joins, lengths - joins)
        is_run = np.tile([True, False], len(rows)).repeat(
            np.column_stack([runs[-1], lengths - joins]).ravel()
        )
        widths = (lengths + runs).max(1).tolist()
        tails = np.zeros(len(is_run) + 2 * widths[-1], np.int32)  # with room for every window
        inner = tails[widths[-1] :][: len(is_run)]
        inner[is_run], inner[~is_run] = outermost_first, hypotheses
        # Where a window would start if its run were empty.
        origins = widths[-1] + (runs[-1] + lengths - joins).cumsum() - lengths
        in_premise = np.arange(joins.max()) < joins[:, None]
        parts = tails, origins - runs, lengths + runs, plain[:, : joins.max()] * in_premise
        flat, starts, ends, premises = (upload(part, device) for part in parts)
        after = upload((~in_premise).astype(np.int32), device)
        for depth, width in enumerate(widths):
            tokens = flat.unfold(0, width, 1).index_select(0, starts[depth])
            tokens[:, : after.shape[1]].mul_(after).add_(premises)
            yield tokens, ends[depth]
