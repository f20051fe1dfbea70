"""Drawing the rows that a pretrained T is checked on, each with its own prefixes."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fologic.compiler.graft.spelling import written_forms
from fologic.errors import FologicError
from fologic.nli.prefixes import PrefixMatcher
from fologic.nli.records import Row
from fologic.probes.graft.grafted import Negated
from fologic.probes.negation.capitals import Capitals
from fologic.probes.negation.pairs import GoldPair


class DrawnRow(NamedTuple):
    """A row, with a draw of prefixes. Each depth puts one more in front."""

    line: int
    gold: GoldPair
    after_prefix: str  # the hypothesis, as it is written there
    prefixes: tuple[str, ...]

    def at(self, depth: int) -> Negated:
        if not depth:
            return Negated(self.gold.premise, (), self.gold.hypothesis)
        first, *others = reversed(self.prefixes[:depth])
        if self.gold.hypothesis[:1].isupper():
            first = first[0].upper() + first[1:]
        return Negated(self.gold.premise, (first, *others), self.after_prefix)


class PlainRows:
    """The rows that have a gold label, and that do not start with one of the `cancelled`."""

    def __init__(self, rows: Iterable[Row], cancelled: Sequence[str]) -> None:
        matcher = PrefixMatcher(form for wording in cancelled for form in written_forms(wording))
        self.rows: list[tuple[int, GoldPair]] = []
        self.left_out = Counter[str]()
        for row in rows:
            hypothesis = row.hypothesis.strip()
            if row.label is None:
                self.left_out["not_entailed" if row.not_entailed else "skipped"] += 1
            elif matcher.starts(_without_comma(hypothesis)):
                self.left_out["already_negated"] += 1
            else:
                self.rows.append((row.line, GoldPair(row.premise, hypothesis, row.label)))
        if not self.rows:
            raise FologicError("the data has no row with a gold label and no prefix of its own")

    def draw(self, wordings: Sequence[str], depth: int, seed: int) -> Iterator[DrawnRow]:
        """Every row, in a random order."""
        chance, capitals = random.Random(seed), Capitals([gold for _, gold in self.rows])
        for line, gold in chance.sample(self.rows, len(self.rows)):
            rest = _without_comma(capitals.after_prefix([gold])[0]) if gold.hypothesis else ""
            yield DrawnRow(line, gold, rest, tuple(chance.choices(wordings, k=depth)))


def _without_comma(hypothesis: str) -> str:
    """A comma at its start would be taken for the prefix's own."""
    return hypothesis.lstrip(", ")
