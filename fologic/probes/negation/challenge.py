"""The paper's challenge sets: balanced rows whose hypotheses are negated."""

import hashlib
import random
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, islice, repeat
from json.encoder import encode_basestring_ascii as quote
from typing import NamedTuple, TextIO

import numpy as np

from fologic.data.files import PathLike
from fologic.errors import FologicError, LimitError
from fologic.logic.classifier import LABELS, flipped
from fologic.nli.prefixes import DEFAULT_PREFIXES, MAX_DEPTH, check_prefixes
from fologic.nli.records import Row, read_rows
from fologic.nli.tokens import tokenize
from fologic.probes.negation.capitals import Capitals
from fologic.probes.negation.sentences import is_sentence

_BLOCK_ROWS = 256  # few enough to stay in the cache

_REASONS = {
    "skipped": "with no gold label",
    "not_sentences": "whose hypothesis is not a complete sentence",
    "already_negated": "whose hypothesis already starts with a prefix",
    "too_long": "too long for the model",
    "premise_in_training": "whose premise is also in the training data",
}


class Negated(NamedTuple):
    premise: str
    hypothesis: str
    label: int
    depth: int


@dataclass(frozen=True)
class Pool:
    """The rows that a challenge set may be drawn from, and how many were left out for what."""

    source: str
    rows: list[Row]
    capitals: Capitals
    left_out: Counter[str] = field(default_factory=Counter)

    @classmethod
    def read(
        cls,
        path: PathLike,
        prefixes: Sequence[str] = DEFAULT_PREFIXES,
        *,
        keep_fragments: bool = False,
        spacy: str | None = None,
    ) -> "Pool":
        for prefix in prefixes:
            check_prefixes([tokenize(prefix)])
        is_negated = _starts_with([*prefixes, *DEFAULT_PREFIXES]).match
        rows, left_out = [], Counter[str]()
        for row in read_rows(path):
            _, hypothesis, label, _, parse = row
            if label is None:
                left_out["skipped"] += 1
            elif is_negated(hypothesis):
                left_out["already_negated"] += 1
            elif hypothesis and (keep_fragments or is_sentence(hypothesis, parse)):
                rows.append(row)
            else:
                left_out["not_sentences"] += 1
        return cls(str(path), rows, Capitals(rows, spacy=spacy), left_out)

    def without(self, unwanted: Iterable[Row], reason: str) -> "Pool":
        lines = {row.line for row in unwanted}
        rows = [row for row in self.rows if row.line not in lines]
        return replace(self, rows=rows, left_out=self.left_out + Counter({reason: len(lines)}))

    def split(self, shares: dict[str, int], *, seed: int = 0) -> list["Pool"]:
        """Parts that share no premise. A premise's part depends only on `shares` and `seed`."""
        cuts = [*accumulate(shares.values())]
        part = {}
        for premise in {row.premise for row in self.rows}:
            digest = hashlib.blake2b(f"{seed} {premise}".encode(), digest_size=6).digest()
            part[premise] = bisect(cuts, cuts[-1] * int.from_bytes(digest) / 2**48)
        return [
            replace(
                self,
                source=f"the {name} part of {self.source}",
                rows=[row for row in self.rows if part[row.premise] == index],
            )
            for index, name in enumerate(shares)
        ]

    def draw(
        self, size: int | None = None, *, at_most: int | None = None, shares: int = 1, seed: int = 0
    ) -> list[list[Row]]:
        """`shares` disjoint class-balanced sets, in the file's order, of `size` rows in all.

        With no `size`, they are the largest that are exactly equal and `at_most` rows in all.
        """
        labels = np.fromiter([row.label for row in self.rows], np.int8)
        classes = [np.flatnonzero(labels == label) for label in range(3)]
        smallest = min(map(len, classes))
        if size is None:
            size = max(1, min(smallest, (at_most or len(self.rows)) // 3) // shares) * shares * 3
        wanted = [(size + 2 - label) // 3 for label in range(3)]
        if any(len(rows) < count for rows, count in zip(classes, wanted, strict=True)):
            raise self._too_few(size, [*map(len, classes)], shares)
        shuffled = map(np.random.RandomState(seed).permutation, classes)
        drawn = np.concatenate([rows[:n] for rows, n in zip(shuffled, wanted, strict=True)])
        return [[self.rows[n] for n in np.sort(drawn[k::shares]).tolist()] for k in range(shares)]

    def negate(
        self, rows: Sequence[Row], depth: int, prefixes: Sequence[str], *, seed: int = 0
    ) -> list[Negated]:
        """The rows under `depth` prefixes, each drawn at random from `prefixes`."""
        if depth > MAX_DEPTH:
            raise LimitError(f"the depth may be at most {MAX_DEPTH:,}")
        labels: dict[int | None, int] = {label: flipped(label, depth) for label in range(3)}
        if depth == 0:
            return [Negated(row.premise, row.hypothesis, labels[row.label], 0) for row in rows]
        words = [f"{prefix.strip()} " for prefix in prefixes]
        chance = random.Random(seed)
        runs: Iterable[tuple[str, str]] = repeat(_both_cases(words[0] * depth))
        if len(words) > 1:
            runs = (_both_cases("".join(chance.choices(words, k=depth))) for _ in rows)
        # The run takes over the hypothesis's case, so that the front end can give it back.
        texts = [
            upper + rest if lower != upper and text[0] == text[0].upper() else lower + text
            for (_, text, _, _, _), rest, (lower, upper) in zip(
                rows, self.capitals.after_prefix(rows), runs, strict=False
            )
        ]
        fields = zip(
            [row.premise for row in rows], texts, [labels[row.label] for row in rows], repeat(depth)
        )
        return list(map(tuple.__new__, repeat(Negated), fields))  # far faster than `Negated(...)`

    def challenge_set(
        self,
        depths: Sequence[int],
        prefixes: Sequence[str] = DEFAULT_PREFIXES[:1],
        *,
        size: int | None = None,
        at_most: int | None = None,
        seed: int = 0,
    ) -> Iterable[Negated]:
        """A balanced set with an equal share of each class at each of `depths`."""
        check_prefixes([tokenize(prefix) for prefix in prefixes])
        shares = self.draw(size, at_most=at_most, shares=len(depths), seed=seed)
        negated = chain.from_iterable(
            self.negate(rows[n : n + _BLOCK_ROWS], depth, prefixes, seed=hash((seed, depth, n)))
            for depth, rows in zip(depths, shares, strict=True)
            for n in range(0, len(rows), _BLOCK_ROWS)
        )
        if len(depths) == 1:
            return negated
        mixed = list(negated)
        random.Random(seed).shuffle(mixed)
        return mixed

    def tally(self) -> dict[str, int]:
        return {reason: self.left_out[reason] for reason in _REASONS}

    def describe_left_out(self) -> str:
        counts = [f"{n:,} {_REASONS[reason]}" for reason, n in self.tally().items() if n]
        return "; ".join(counts) or "none"

    def _too_few(self, size: int, classes: list[int], shares: int) -> FologicError:
        counts = ", ".join(f"{n:,} {name}" for name, n in zip(LABELS, classes, strict=True))
        smallest = min(classes)
        advice = f"ask for at most {3 * smallest:,} rows" if smallest >= shares else "add rows"
        if self.left_out["not_sentences"]:
            advice += ", or use --keep-fragments"
        if self.left_out["too_long"]:
            advice += ", or use a smaller depth"
        if self.left_out["already_negated"] > len(self.rows):
            advice = "give the plain rows, to which the prefixes are then added"
        return FologicError(
            f"too few rows for a balanced set of {size:,}: {self.source} has {counts} "
            f"(left out: {self.describe_left_out()}); {advice}"
        )


def write_set(file: TextIO, rows: Iterable[Negated]) -> int:
    """Write JSON Lines, and return their number."""
    count, rows = 0, iter(rows)
    while block := list(islice(rows, _BLOCK_ROWS)):
        lines = [
            f'{{"premise": {quote(premise)}, "hypothesis": {quote(hypothesis)}, '
            f'"label": "{LABELS[label]}", "depth": {depth}}}\n'
            for premise, hypothesis, label, depth in block
        ]
        file.write("".join(lines))
        count += len(block)
    return count


def _both_cases(run: str) -> tuple[str, str]:
    """The run with a small and with a capital first letter; the same twice if it has no case."""
    lower, upper = run[0].lower(), run[0].upper()
    if len(lower + upper) > 2 or upper.lower() != lower:
        return lower + run[1:], lower + run[1:]
    return lower + run[1:], upper + run[1:]


def _starts_with(prefixes: Sequence[str]) -> re.Pattern[str]:
    spelled = [
        r"\s*".join(re.escape(token) + (r"\b" if token[-1].isalnum() else "") for token in tokens)
        for tokens in map(tokenize, dict.fromkeys(prefixes))
    ]
    return re.compile("|".join(spelled), re.IGNORECASE)
