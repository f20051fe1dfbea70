"""The rows of an NLI data set, packed, and negated on the device to any depth."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fologic.nli.corpus import Corpus, Integers
from fologic.nli.prefixes import starts_with_prefix
from fologic.nli.records import Row
from fologic.nli.tokens import tokenize


class NegatedRows:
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
        self.skipped = self.not_entailed = 0
        joint = [] if separator is None else [separator]
        labels, lines, joins, negated = array("b"), array("q"), array("q"), array("b")
        digests = bytearray()

        def labelled() -> Iterator[list[str]]:
            for row in rows:
                if row.label is None:
                    self.not_entailed += row.not_entailed
                    self.skipped += not row.not_entailed
                    continue
                premise, hypothesis = tokenize(row.premise) + joint, tokenize(row.hypothesis)
                digests.extend(blake2b(" ".join(premise).encode(), digest_size=8).digest())
                labels.append(row.label)
                lines.append(row.line)
                joins.append(len(premise))
                negated.append(starts_with_prefix(hypothesis, self.prefixes))
                yield premise + hypothesis

        self._prefixes = Corpus.of(self.prefixes)
        self.corpus = Corpus.of(labelled(), known=[*self._prefixes.alphabet.symbols, *joint])
        self.labels, self.lines, self.joins = map(np.asarray, (labels, lines, joins))
        self.already_negated = np.asarray(negated, bool)
        self._premises = np.frombuffer(digests, "<u8")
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
        premises = np.random.default_rng(seed).permutation(np.unique(self._premises))
        fifth = max(1, round(len(premises) / 5)) if len(premises) > 1 else 0
        return np.isin(self._premises, premises[:fifth])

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
        """The tokens and lengths of some rows at each depth from 0. They go to the device once."""
        sizes = self._prefixes.lengths[self._draws[:, rows]]
        widths = (self.corpus.lengths[rows] + sizes.cumsum(0)).max(1).tolist()
        table = self._prefixes.batch(np.arange(len(self.prefixes)))
        arrays = self.corpus.batch(rows), self.corpus.lengths[rows], self.joins[rows, None]
        tokens, lengths, joins, prefixes, added = (
            torch.as_tensor(part, device=device)
            for part in (*arrays, table[self._draws[:, rows]], sizes)
        )
        yield tokens, lengths
        for prefix, size, width in zip(prefixes, added, widths, strict=True):
            tokens, lengths = _insert(tokens, joins, prefix, size[:, None], width), lengths + size
            yield tokens, lengths


def _insert(tokens: Tensor, place: Tensor, inserted: Tensor, size: Tensor, width: int) -> Tensor:
    index = torch.arange(width, device=tokens.device)
    source = torch.addcmul(index, (index >= place).long(), size, value=-1)
    source = torch.where(
        (index >= place) & (source < place), tokens.shape[1] + index - place, source
    )
    both = torch.cat([tokens, inserted], 1)
    return both.gather(1, source.clamp_(max=both.shape[1] - 1))
