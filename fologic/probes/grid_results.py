"""What the runs of a grid measure."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from msgspec import Struct

UNTRAINED = "(none)"
BESIDE = "(beside)"  # untrained too, but left out of the means over models

Line = dict[int | None, list[float]]  # at each x, a value for each seed
Lines = dict[tuple[str, str], Line]  # by model and training


class Run(NamedTuple):
    model: str
    training: str
    seed: int


def every_run(
    models: Sequence[str], trainings: Sequence[str], beside: Sequence[str], seeds: Sequence[int]
) -> list[Run]:
    names = [*product(models, trainings), *product(beside, [BESIDE])]
    return [Run(*name, seed) for name in dict.fromkeys(names) for seed in seeds]


class Measured(Struct):
    measure: str  # each has a figure
    series: str  # each has a table, and a panel in that figure
    x: int | None  # a lone value has none, and is not drawn
    value: float
    rows: int
    remark: str = ""


class Results(dict[Run, list[Measured]]):
    def by_series(self) -> dict[tuple[str, str], Lines]:
        found: dict[tuple[str, str], Lines] = {}
        for run, measured in self.items():
            for m in measured:
                line = found.setdefault((m.measure, m.series), {}).setdefault(run[:2], {})
                line.setdefault(m.x, []).append(m.value)
        return found
