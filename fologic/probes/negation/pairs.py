"""A premise and a hypothesis, as the experiments pass them around."""

from collections.abc import Iterable

from msgspec import Struct

Pair = tuple[str, str]


class GoldPair(Struct, frozen=True, gc=False):
    """A pair and its right label, an index into LABELS."""

    premise: str
    hypothesis: str
    label: int
    line: int = 0  # of the file that it was read from
    prefixes: tuple[str, ...] = ()  # those that were put in front of the hypothesis
    plain: "GoldPair | None" = None  # the row as it was before

    @property
    def depth(self) -> int:
        return len(self.prefixes)


def pairs_of(rows: Iterable[GoldPair]) -> list[Pair]:
    return [(row.premise, row.hypothesis) for row in rows]
