"""The labelled rows of an NLI data set, tokenised in bulk."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import count, islice

import numpy as np

from fologic.nli.corpus import Corpus, Integers, Tokens, numbering, stretches
from fologic.nli.records import Row
from fologic.nli.tokens import END, tokenize_all

_CHUNK_ROWS = 512


class PackedRows:
    """Each row of `corpus` is a premise, the separator if there is one, and a hypothesis.

    The `known` symbols have the first indices.
    """

    def __init__(self, rows: Iterable[Row], separator: str | None, known: Iterable[str]) -> None:
        self.skipped = self.not_entailed = 0
        self._joint = [] if separator is None else [separator]
        self._indices = numbering([*known, *self._joint])
        self._indices[END] = -1
        tokens, fields = [np.empty(0, np.int32)], [np.empty((5, 0), np.int64)]
        rows = iter(rows)
        while chunk := list(islice(rows, _CHUNK_ROWS)):
            labelled = [row for row in chunk if row.label is not None]
            of_two_classes = sum(row.not_entailed for row in chunk if row.label is None)
            self.not_entailed += of_two_classes
            self.skipped += len(chunk) - len(labelled) - of_two_classes
            if labelled:
                some_tokens, some_fields = self._packed(labelled)
                tokens.append(some_tokens)
                fields.append(some_fields)
        del self._indices[END]
        lengths, self.joins, self.labels, self.lines, digests = np.concatenate(fields, 1)
        self.premises = digests.view(np.uint64)  # equal where the premises' tokens are
        self.corpus = Corpus.end_to_end(self._indices, np.concatenate(tokens), lengths)

    def _packed(self, rows: Sequence[Row]) -> tuple[Tokens, Integers]:
        """Corpora give a premise several hypotheses in a row, so it is tokenised once."""
        premises, hypotheses, labels, lines, _ = zip(*rows, strict=True)
        numbers = dict(zip(dict.fromkeys(premises), count()))
        words = tokenize_all(numbers)
        digests = self._digests(words)
        words += tokenize_all(hypotheses)
        tokens = np.fromiter(map(self._indices.__getitem__, words), np.int32, len(words))
        ends = np.flatnonzero(tokens < 0)
        sizes = np.diff(ends, prepend=-1) - 1
        starts = ends - sizes
        for separator in self._joint:
            tokens[ends] = self._indices[separator]
            sizes[: len(numbers)] += 1
        first = np.fromiter(map(numbers.__getitem__, premises), np.int64, len(rows))
        texts = np.column_stack([first, np.arange(len(numbers), len(ends))])
        fields = sizes[texts].sum(1), sizes[first], labels, lines, digests[first]
        return stretches(tokens, starts[texts.ravel()], sizes[texts.ravel()]), np.array(fields)

    def _digests(self, words: list[str]) -> Integers:
        joint = "".join(self._joint)
        texts = ((text + joint).strip().encode() for text in " ".join(words).split(END)[:-1])
        return np.frombuffer(b"".join(blake2b(t, digest_size=8).digest() for t in texts), "<i8")
