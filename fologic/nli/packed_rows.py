"""The labelled rows of an NLI data set, tokenised in bulk."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import count, islice

import numpy as np

from fologic.batch.lexicon import Lexicon
from fologic.nli.corpus import Corpus, Integers, Tokens, numbering, stretches
from fologic.nli.records import Row
from fologic.nli.tokens import token_lines

_CHUNK_ROWS = 1024


class PackedRows:
    """Each row of `corpus` is a premise, the separator if there is one, and a hypothesis.

    The `known` symbols have the first indices.
    """

    def __init__(self, rows: Iterable[Row], separator: str | None, known: Iterable[str]) -> None:
        self.skipped = self.not_entailed = 0
        self._joint = [] if separator is None else [separator]
        self._indices = numbering([*known, *self._joint])
        self._lexicon = Lexicon(self._indices.__getitem__)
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
        lengths, self.joins, self.labels, self.lines, digests = np.concatenate(fields, 1)
        self.premises = digests.view(np.uint64)  # equal where the premises' tokens are
        self.corpus = Corpus.end_to_end(self._indices, np.concatenate(tokens), lengths)

    def _packed(self, rows: Sequence[Row]) -> tuple[Tokens, Integers]:
        """Corpora give a premise several hypotheses in a row, so it is tokenised once."""
        premises, hypotheses, labels, lines, _ = zip(*rows, strict=True)
        numbers = dict(zip(dict.fromkeys(premises), count()))
        spaced = token_lines(numbers)
        texts = self._lexicon.rows(spaced + token_lines(hypotheses))
        # One more text is the separator. A row is three of these texts, end to end.
        tokens = np.append(texts.tokens, np.fromiter(map(self._indices.get, self._joint), np.int32))
        sizes = np.append(texts.ends(), len(self._joint))
        first = np.fromiter(map(numbers.__getitem__, premises), np.int64, len(rows))
        parts = np.column_stack([first, np.full_like(first, -1), range(len(numbers), texts.height)])
        joins, digests = sizes[first] + len(self._joint), self._digests(spaced)[first]
        fields = sizes[parts].sum(1), joins, labels, lines, digests
        starts = sizes.cumsum() - sizes
        return stretches(tokens, starts[parts.ravel()], sizes[parts.ravel()]), np.array(fields)

    def _digests(self, lines: str) -> Integers:
        texts = (" ".join(line.split() + self._joint).encode() for line in lines.split("\n")[:-1])
        return np.frombuffer(b"".join(blake2b(t, digest_size=8).digest() for t in texts), "<i8")
