"""The phase transition, and the solver's effort on the data sets of the NLSat slides."""

from collections.abc import Iterable, Sequence
from numbers import Real
from random import Random
from statistics import fmean, median
from typing import Any

from fologic.deadline import TIMEOUT
from fologic.errors import check_integer
from fologic.probes.nlsat.arguments import expect, expect_list, expect_seed
from fologic.probes.nlsat.generation import Recipe, generate
from fologic.probes.nlsat.problems import ProblemSampler, Shape, critical_ratio
from fologic.probes.nlsat.solver import ClauseSolver, SearchCost
from fologic.progress import progress

# Multiples of the critical ratio, closer together where the transition is.
_FACTORS = (0.4, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.5, 1.75, 2)

_GRL, _RCL, _GRL_EVAL = (5, 7, 8, 10, 12), (16, 21, 25, 32, 35, 48, 60, 70), (20, 30, 40, 50)

# Richardson and Sabharwal (AAAI 2022): the mean and median of conflicts, and of decisions.
# Their RuleTaker is the original data set, which is most like our easy sampling.
_PUBLISHED = [
    ("RuleTaker", "ruletaker", _GRL, "easy", (0.0, 0.0, 6.6, 0.0)),
    ("hard RuleTaker", "ruletaker", _GRL, "hard", None),
    ("GRL 5-12", "grl", _GRL, "hard", (3.4, 4.0, 5.4, 4.0)),
    ("RCL 16-70", "rcl", _RCL, "hard", (7.6, 6.0, 29.7, 6.0)),
    ("GRL-eval 20-50", "grl", _GRL_EVAL, "hard", (22.0, 13.0, 29.3, 13.0)),
]
EFFORT = ("mean_conflicts", "median_conflicts", "mean_decisions", "median_decisions")


def phase_curve(
    shape: Shape,
    *,
    ratios: Sequence[float] = (),
    samples: int = 100,
    seed: int = 0,
    timeout: float = TIMEOUT,
) -> dict[str, Any]:
    """The share of satisfiable problems and Z3's effort, by default around the critical ratio."""
    expect(shape, Shape, "a Shape")
    expect_list(ratios, Real, "numbers for ratios")
    check_integer("samples", samples, least=1)
    expect_seed(seed)
    counts = {*map(shape.count_at, ratios)}
    critical = critical_ratio(shape, timeout=timeout)
    counts = counts or {shape.count_at(factor * critical) for factor in _FACTORS}
    sampler, solver = ProblemSampler(shape, Random(seed)), ClauseSolver(timeout=timeout)
    points = []
    with progress(f"Solving with {shape.variables} variables", len(counts) * samples) as advance:
        for count in sorted(counts):
            satisfiable, efforts = 0, []
            for _ in range(samples):
                problem = sampler.draw(count)
                model, effort = solver.search(problem.clauses(), problem.variables)
                satisfiable += model is not None
                efforts.append(effort)
                advance(1)
            point = {"ratio": count / shape.nouns, "satisfiable": satisfiable / samples}
            points.append(point | _summary(efforts))
    return {"variables": shape.variables, "critical_ratio": critical, "points": points}


def compare_with_slides(
    *, rows: int, seed: int = 0, timeout: float = TIMEOUT
) -> list[dict[str, Any]]:
    """Z3's effort on fresh rows of each data set, beside the published figures."""
    table = []
    for name, fragment, sizes, sampling, theirs in _PUBLISHED:
        recipe = Recipe(
            fragment=fragment, variables=sizes, sampling=sampling, statistics=True, timeout=timeout
        )
        metas = (row["meta"] for row in generate(recipe, rows, seed=seed))
        ours = _summary(SearchCost(meta["conflicts"], meta["decisions"]) for meta in metas)
        published = dict(zip(EFFORT, theirs, strict=True)) if theirs else None
        table.append({"data": name, "rows": rows, "ours": ours, "published": published})
    return table


def _summary(efforts: Iterable[SearchCost]) -> dict[str, float]:
    columns = zip(*efforts, strict=True)
    figures = [float(average(column)) for column in columns for average in (fmean, median)]
    return dict(zip(EFFORT, figures, strict=True))
