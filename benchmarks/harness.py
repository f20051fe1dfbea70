"""Timing fologic beside a baseline.

A benchmark module has `run() -> Iterator[Result]` and ends with `main(run)`, so that
`python -m benchmarks.NAME` runs it alone and `python -m benchmarks` runs them all.
"""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    work: str  # the feature, the interface and the input
    baseline: str
    seconds: float
    baseline_seconds: float
    target: float | None = None  # the least ratio wanted; "within 3×" is 1/3

    @property
    def ratio(self) -> float:
        return self.baseline_seconds / self.seconds

    def row(self) -> str:
        target = "" if self.target is None else f"{self.target:.3g}×"
        if self.target is not None and self.ratio < self.target:
            target += " **missed**"
        times = f"{_duration(self.seconds)} | {self.baseline} | {_duration(self.baseline_seconds)}"
        ratio = f"{self.ratio:,.0f}" if self.ratio >= 100 else f"{self.ratio:.3g}"
        return f"| {self.work} | {times} | {ratio}× | {target} |"


HEADER = "| Work | fologic | Baseline | Its time | Ratio | Target |\n|---|--:|---|--:|--:|---|"


def _duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def best_times(*jobs: Callable[[], object], seconds: float = 0.5, rounds: int = 3) -> list[float]:
    """Each job's best wall time. They take turns, so that a busy spell hits them all."""
    best = [math.inf] * len(jobs)
    end = time.perf_counter() + seconds
    while rounds > 0 or time.perf_counter() < end:
        rounds -= 1
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def compare(
    work: str,
    ours: Callable[[], object],
    baseline: str,
    theirs: Callable[[], object],
    target: float | None = None,
) -> Result:
    return Result(work, baseline, *best_times(ours, theirs), target=target)


def main(run: Callable[[], Iterable[Result]]) -> None:
    print(HEADER)
    for result in run():
        print(result.row(), flush=True)
