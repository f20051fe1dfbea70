"""NLSat: generating and checking rows, beside a loop that builds Z3 terms for each problem."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import z3

from benchmarks.harness import Result, best_times, main
from fologic.probes.nlsat import Recipe, check_file, generate
from fologic.probes.nlsat.problems import _staircase

BASELINE = "Z3 terms, a problem at a time"
_SAMPLE = 120  # rows that the baseline solves; its time is scaled to all of them


def z3_answer(meta: dict[str, Any]) -> str:
    """The baseline only labels. It is handed the clauses, and writes no English."""
    atoms = {v: z3.Bool(f"x{v}") for v in range(1, len(meta["atoms"]) + 1)}
    terms = atoms | {-v: z3.Not(atom) for v, atom in atoms.items()}
    solver = z3.SolverFor("QF_FD")
    solver.add([z3.Or([terms[v] for v in clause]) for clause in meta["clauses"]])
    if "query" not in meta:
        return "yes" if solver.check() == z3.sat else "no"
    if solver.check(terms[-meta["query"]]) == z3.unsat:
        return "true"
    return "false" if solver.check(terms[meta["query"]]) == z3.unsat else "unknown"


def beside_z3(
    work: str,
    job: Callable[[], None],
    rows: int,
    sample: list[dict[str, Any]],
    target: float | None,
) -> Result:
    def baseline() -> None:
        assert all(z3_answer(row["meta"]) == row["answer"] for row in sample)

    ours, theirs = best_times(job, baseline, rounds=2)
    return Result(f"NLSat: {work}", BASELINE, ours, theirs * rows / len(sample), target)


def library(
    fragment: str, variables: int, rows: int, target: float | None, **options: Any
) -> Result:
    recipe = Recipe(fragment=fragment, variables=[variables], **options)

    def job() -> None:
        _staircase.cache_clear()  # measuring the critical ratio is part of the job
        assert sum(1 for _ in generate(recipe, rows, seed=1)) == rows

    work = f"`generate`, {rows:,} {fragment} rows of {variables} variables"
    work += " with statistics" * recipe.has_statistics
    return beside_z3(work, job, rows, list(generate(recipe, _SAMPLE, seed=1)), target)


def run() -> Iterator[Result]:
    for variables in (5, 9, 12):
        yield library("grl", variables, 5000, 10)
    yield library("rcl", 12, 5000, 10)
    yield library("ruletaker", 12, 5000, 10)
    yield library("grl", 12, 1000, None, statistics=True)
    yield library("grl", 50, 500, None)
    yield library("rcl", 70, 500, None)
    with TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        for count in (2000, 20_000):
            command = [sys.executable, "-m", "fologic", "nlsat", "generate", "--variables", "11"]
            command += ["--rows", str(count), "-o", str(path)]

            def job(command: list[str] = command) -> None:
                subprocess.run(command, check=True, capture_output=True)

            job()
            rows = [*map(json.loads, path.read_text().splitlines())]
            yield beside_z3(
                f"`nlsat generate`, {count:,} rows of 11 variables", job, count, rows[:_SAMPLE], 10
            )
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows[:2000]))

        def check() -> None:
            assert check_file(path)["wrong"] == 0

        yield beside_z3(
            "`check_file`, 2,000 rows from their English", check, 2000, rows[:_SAMPLE], None
        )


if __name__ == "__main__":
    main(run)
