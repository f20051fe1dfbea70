"""The rows of a corpus whose negation has a sound label, and balanced draws from them."""

import hashlib
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice

import numpy as np

from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.classifier import LABELS
from fologic.nli.prefixes import COMMON_WORDINGS, DEFAULT_PREFIXES, checked_texts
from fologic.nli.records import ReadOptions, RowSource, read_rows
from fologic.probes.negation.capitals import Capitals
from fologic.probes.negation.pairs import GoldPair
from fologic.probes.negation.statements import is_english, obstacle
from fologic.probes.negation.wordings import Wordings

_ROWS_THAT_TELL_THE_LANGUAGE = 500

_REASONS = {
    "skipped": "with no gold label",
    "not_entailed": "labelled only as not entailed, which gives no label once negated",
    "not_sentences": "whose hypothesis is not a complete sentence",
    "several_sentences": "whose hypothesis is several sentences",
    "several_clauses": "whose hypothesis has a clause that a prefix may not cover",
    "imperatives": "whose hypothesis is an imperative",
    "openers": 'whose hypothesis opens with a word such as "Yes,"',
    "already_negated": "whose hypothesis already starts with a prefix",
    "too_long": "too long for the model",
    "in_examples": "that the prompt shows as examples",
    "premise_in_training": "whose premise is also in the training data",
}


def describe_counts(left_out: Mapping[str, int]) -> str:
    reasons = _REASONS | {"unanswered": "with no prediction"}
    return "; ".join(f"{n:,} {reasons[reason]}" for reason, n in left_out.items() if n) or "none"


@dataclass(frozen=True)
class Source:
    """A file of NLI rows, and how to read it."""

    path: PathLike
    read_options: ReadOptions | None = None
    keep_fragments: bool = False
    spacy: str | None = None


@dataclass(frozen=True)
class Pool:
    """The rows that a challenge set may be drawn from, and how many were left out for what."""

    name: str
    rows: list[GoldPair]
    classes: list[int]  # the labels that a draw is balanced over; a part has those of the whole
    capitals: Capitals
    layout: RowSource
    english: bool
    left_out: Counter[str]

    @classmethod
    def read(cls, source: Source, prefixes: Sequence[str] = DEFAULT_PREFIXES) -> "Pool":
        for prefix in prefixes:
            checked_texts(prefix)  # several may overlap, if each is used on its own
        runs = Wordings([*prefixes, *COMMON_WORDINGS])
        found = read_rows(source.path, **source.read_options or {})
        head = [*islice(found, _ROWS_THAT_TELL_THE_LANGUAGE)]
        # The prefix settles it for a file of a few rows.
        english = is_english([prefixes[0], *(f"{row.premise} {row.hypothesis}" for row in head)])
        rows, left_out, keep_fragments = [], Counter[str](), source.keep_fragments
        for row in chain(head, found):
            premise, text, label, line, parse = row
            if label is None:
                left_out["not_entailed" if row.not_entailed else "skipped"] += 1
            elif runs.starts(text):
                left_out["already_negated"] += 1
            elif reason := obstacle(text, parse, english=english, keep_fragments=keep_fragments):
                left_out[reason] += 1
            elif runs.has_another(text):
                left_out["several_clauses"] += 1
            else:
                rows.append(GoldPair(premise, text, label, line))
        classes = sorted({row.label for row in rows})
        capitals = Capitals(rows, spacy=source.spacy)
        return cls(str(source.path), rows, classes, capitals, found.layout, english, left_out)

    def without(self, unwanted: Iterable[GoldPair], reason: str) -> "Pool":
        gone = set(unwanted)
        rows = [row for row in self.rows if row not in gone]
        left_out = self.left_out + Counter({reason: len(self.rows) - len(rows)})
        return replace(self, rows=rows, left_out=left_out)

    def split(self, shares: Mapping[str, float], *, seed: int = 0) -> list["Pool"]:
        """Parts that share no premise. A premise's part depends only on `shares` and `seed`."""
        cuts = [*accumulate(shares.values())]
        part = {}
        for premise in {row.premise for row in self.rows}:
            digest = hashlib.blake2b(f"{seed} {premise}".encode(), digest_size=6).digest()
            part[premise] = bisect(cuts, cuts[-1] * (int.from_bytes(digest) / 2**48))
        return [
            replace(
                self,
                name=f"the {name} part of {self.name}",
                rows=[row for row in self.rows if part[row.premise] == index],
            )
            for index, name in enumerate(shares)
        ]

    def draw(
        self, size: int | None = None, *, at_most: int | None = None, sets: int = 1, seed: int = 0
    ) -> list[list[GoldPair]]:
        """So many disjoint class-balanced `sets`, in the file's order, of `size` rows in all.

        With no `size`, they are the largest that are exactly equal and `at_most` rows in all.
        """
        labels = np.fromiter([row.label for row in self.rows], np.int8)
        classes = [np.flatnonzero(labels == label) for label in self.classes or range(len(LABELS))]
        ways, smallest = len(classes), min(map(len, classes))
        if size is None:
            size = max(1, min(smallest, (at_most or len(self.rows)) // ways) // sets) * sets * ways
        wanted = [(size + ways - 1 - place) // ways for place in range(ways)]
        if any(len(rows) < count for rows, count in zip(classes, wanted, strict=True)):
            raise self._too_few(size, most=ways * smallest if smallest >= sets else 0)
        shuffled = map(np.random.RandomState(seed).permutation, classes)
        drawn = np.concatenate([rows[:n] for rows, n in zip(shuffled, wanted, strict=True)])
        return [[self.rows[n] for n in np.sort(drawn[k::sets]).tolist()] for k in range(sets)]

    def left_out_counts(self) -> dict[str, int]:
        return {reason: self.left_out[reason] for reason in _REASONS}

    def describe_left_out(self) -> str:
        return describe_counts(self.left_out_counts())

    def _too_few(self, size: int, most: int) -> FologicError:
        sizes = Counter(row.label for row in self.rows)
        counts = ", ".join(f"{sizes[label]:,} {name}" for label, name in enumerate(LABELS))
        advice = f"ask for at most {most:,} rows" if most else "add rows"
        if self.left_out["not_sentences"]:
            advice += ", or use --keep-fragments"
        if self.left_out["too_long"]:
            advice += ", or use a smaller depth"
        if self.left_out["already_negated"] > len(self.rows):
            advice = "give the plain rows, or score these as they stand with `fologic nli score`"
        return FologicError(
            f"too few rows for a balanced set of {size:,}: {self.name} has {counts} "
            f"(left out: {self.describe_left_out()}); {advice}"
        )
