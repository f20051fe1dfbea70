"""A premise and a hypothesis, as the experiments pass them around."""

from collections.abc import Iterable

from msgspec import Struct

Pair = tuple[str, str]


class GoldPair(Struct, frozen=True):
    """A pair and its right label, an index into LABELS."""

    premise: str
    hypothesis: str
    label: int
    depth: int = 0  # the prefixes that were put in front of the hypothesis


def pairs_of(rows: Iterable[GoldPair]) -> list[Pair]:
    return [(row.premise, row.hypothesis) for row in rows]
