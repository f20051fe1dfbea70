"""Timing fologic beside a baseline.

A benchmark module has `run() -> Iterator[Result]` and ends with `main(run)`, so that
`python -m benchmarks.NAME` runs it alone. `python -m benchmarks NAME` also records its results.
"""

import csv
import math
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

RESULTS = Path(__file__).with_name("results")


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
        return f"| {self.work} | {times} | {format_ratio(self.ratio)} | {target} |"


HEADER = "| Work | fologic | Baseline | Its time | Ratio | Target |\n|---|--:|---|--:|--:|---|"


def format_ratio(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 10 else 1 if ratio >= 2 else 2}f}×"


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
    results = []
    for result in run():
        print(result.row(), flush=True)
        results.append(result)
    if name := os.environ.get("RECORD_AS"):
        record(name, results)


def record(name: str, results: Iterable[Result]) -> None:
    with (RESULTS / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["work", "baseline", "seconds", "baseline_seconds", "ratio"])
        for result in results:
            figures = result.seconds, result.baseline_seconds, result.ratio
            table.writerow([result.work, result.baseline, *(f"{x:.4g}" for x in figures)])


def recorded(name: str) -> list[Result]:
    _, *rows = csv.reader((RESULTS / f"{name}.csv").read_text(encoding="utf-8").splitlines())
    return [Result(work, peer, float(ours), float(theirs)) for work, peer, ours, theirs, _ in rows]
