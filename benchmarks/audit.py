"""Queries until a model's first failure: `audit`, beside two kinds of random testing.

It counts queries, not seconds, so it has a table of its own: `python -m benchmarks.audit`. Name
some groups to run only those.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count, islice
from random import Random
from statistics import median

import fologic
from benchmarks.faults import DESIGNED_ON, UNSEEN, Fault
from benchmarks.float_models import trained_models

LONGEST, SEEDS = 400, range(5)
GROUPS = {"designed": lambda: DESIGNED_ON, "unseen": lambda: UNSEEN, "trained": trained_models}
BUDGETS = {"designed": 10_000, "unseen": 10_000, "trained": 1000}


class Failed(Exception):
    pass


class Referee:
    """Stands in for a model, counts its distinct queries, and ends the run at its first error."""

    def __init__(self, fault: Fault, budget: int) -> None:
        self.fault, self.budget, self.asked, self.failed_at = fault, budget, set(), None

    def __call__(self, strings: list[str]) -> list[bool]:
        verdicts = self.fault.model(strings)
        for string, verdict in zip(strings, verdicts, strict=True):
            self.asked.add(string)
            if verdict != fologic.evaluate(self.fault.language, string):
                self.failed_at = len(self.asked)
                raise Failed
        return verdicts

    def test(self, strings: Iterable[str]) -> None:
        strings = iter(strings)
        while batch := list(islice(strings, min(16, self.budget - len(self.asked)))):
            self(batch)


def by_audit(referee: Referee, seed: int) -> None:
    fault, options = referee.fault, {"max_length": LONGEST, "budget": referee.budget}
    fologic.audit(referee, fault.language, fault.alphabet, seed=seed, **options)


def by_uniform_strings(referee: Referee, seed: int) -> None:
    rng, alphabet = Random(seed), referee.fault.alphabet
    referee.test("".join(rng.choices(alphabet, k=rng.randint(0, LONGEST))) for _ in count())


def by_coins_of_any_bias(referee: Referee, seed: int) -> None:
    """A stronger baseline: each string draws its own chances for the symbols."""
    rng, alphabet = Random(seed), referee.fault.alphabet

    def strings() -> Iterator[str]:
        while True:
            chances = [rng.expovariate(1) for _ in alphabet]
            yield "".join(rng.choices(alphabet, chances, k=rng.randint(0, LONGEST)))

    referee.test(strings())


METHODS = by_audit, by_uniform_strings, by_coins_of_any_bias


class Runs:
    """For each seed, the number of the first query that fails."""

    def __init__(self, method: Callable[[Referee, int], None], fault: Fault, budget: int) -> None:
        referees = [Referee(fault, budget) for _ in SEEDS]
        for seed, referee in zip(SEEDS, referees, strict=True):
            with suppress(Failed):
                method(referee, seed)
        self.missed = sum(referee.failed_at is None for referee in referees)
        # A run that finds nothing counts as the budget, which is less than it would have needed.
        queries = [referee.failed_at or budget for referee in referees]
        self.typical, self.worst = median(queries), max(queries)

    def __str__(self) -> str:
        if self.missed == len(SEEDS):
            return "never"
        return f"{self.typical:,}" + f" ({self.missed} missed)" * (self.missed > 0)


def main(groups: list[str]) -> None:
    print("| Model | Shortest | `audit` | Its worst | Uniform | Ratio | Biased | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    ratios: dict[str, list[list[float]]] = {group: [] for group in groups}
    for group in groups:
        budget = BUDGETS[group]
        for fault in GROUPS[group]():
            ours, *others = (Runs(method, fault, budget) for method in METHODS)
            ratios[group].append([theirs.typical / ours.typical for theirs in others])
            whole = fologic.audit(fault.model, fault.language, fault.alphabet, budget=budget)
            cells = [fault.name, whole.length, ours, f"{ours.worst:,}"]
            for theirs, ratio in zip(others, ratios[group][-1], strict=True):
                cells += theirs, f"{ratio:,.1f}"
            print(f"| {' | '.join(map(str, cells))} |", flush=True)
    ratios["all"] = [row for rows in ratios.values() for row in rows]
    for group, rows in ratios.items():
        for name, column in zip(("uniform", "biased"), zip(*rows, strict=True), strict=True):
            spread = f"from {min(column):,.2f} to {max(column):,.0f}"
            print(f"{group}, beside {name}: median {median(column):,.1f}, {spread}")


if __name__ == "__main__":
    main(sys.argv[1:] or list(GROUPS))
