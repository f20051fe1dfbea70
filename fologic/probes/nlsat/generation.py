"""Balanced data sets of distinct problems, written as they are drawn."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Integral, Real
from pathlib import Path
from random import Random
from typing import Any

from fologic.data.files import PathLike
from fologic.data.splits import part_paths, part_sizes
from fologic.data.writers import write_row_files
from fologic.deadline import TIMEOUT
from fologic.errors import FologicError, LimitError, check_integer
from fologic.logic.classifier import LABELS
from fologic.probes.nlsat.arguments import expect, expect_list, expect_seed
from fologic.probes.nlsat.english import QUERY_MARK, WORDINGS
from fologic.probes.nlsat.problems import Problem, ProblemSampler, Shape, critical_ratio
from fologic.probes.nlsat.signs import Hint, hints
from fologic.probes.nlsat.solver import SATISFIABILITY, TRUTH, ClauseSolver, Solution, solver_name
from fologic.progress import progress

# The ranges that a problem's ratio is drawn from, as multiples of the critical ratio.
SAMPLINGS = {"hard": [(1.0, 1.0)], "naive": [(0.25, 2.0)], "easy": [(0.25, 0.5), (1.5, 2.0)]}

_PATIENCE = 5_000  # tries for one row
_WAITING = 8  # problems with one hint and one answer
_ASKED = 6  # literals of a person that are tried as the query
_SHUFFLED = 2**16  # rows whose order is drawn at once

ProblemRow = dict[str, Any]
_Query = tuple[int, int]  # a person, and a literal about them
_Use = tuple[Hint, str, _Query | None]  # of a problem, with the answer that it then has
_Case = tuple[Problem, Solution, _Query | None]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What a data set holds. The fields are the options of `fologic nlsat generate`."""

    fragment: str = "grl"
    variables: Sequence[int]
    sampling: str = "hard"
    ratio: float | None = None  # stands in for the measured critical ratio
    literals: int = 3
    pairs: float | None = None
    units: float | None = None
    nli: bool = False
    unknown: bool = True
    statistics: bool | None = None
    timeout: float = TIMEOUT

    def __post_init__(self) -> None:
        expect_list(self.variables, Integral, "whole numbers for variables")
        if self.ratio is not None:
            expect(self.ratio, Real, "a number for ratio")
        if not isinstance(self.sampling, str) or self.sampling not in SAMPLINGS:
            raise FologicError(f"the sampling is hard, naive or easy, not {self.sampling!r}")
        if not self.variables:
            raise FologicError("give at least one number of variables")
        if not (self.unknown or self.has_queries):
            raise FologicError("--no-unknown needs queries: add --fragment ruletaker or --nli")
        for shape in self.shapes():  # refuse a lack of words before any solving
            WORDINGS[self.fragment](Problem(shape.nouns, [], [[]] * shape.people), Random(0))

    @property
    def has_queries(self) -> bool:
        return self.nli or self.fragment == "ruletaker"

    @property
    def answers(self) -> Sequence[str]:
        if not self.has_queries:
            return SATISFIABILITY
        return TRUTH if self.unknown else ("true", "false")

    @property
    def has_statistics(self) -> bool:
        """Up to 12 variables, a run of Z3 costs many times what the rest of a row does."""
        return max(self.variables) > 12 if self.statistics is None else self.statistics

    def shapes(self) -> list[Shape]:
        # Far below the threshold, only facts and short rules make anything follow from a theory.
        short = 0.25 if self.has_queries and self.sampling == "easy" else 0
        pairs, units = (short if share is None else share for share in (self.pairs, self.units))
        sizes = dict.fromkeys(self.variables)
        return [Shape(self.fragment, size, self.literals, pairs, units) for size in sizes]

    def centre(self, shape: Shape) -> float:
        return critical_ratio(shape, timeout=self.timeout) if self.ratio is None else self.ratio


class _ProblemSupply:
    """Distinct problems of one shape, by the answer that is wanted.

    A problem waits until there is one with each other answer and the same hint. For a hard query
    that is what the counts of signs say, so those do not tell the answers apart. Any other problem
    has no hint, and is drawn as on the slides.
    """

    def __init__(self, recipe: Recipe, shape: Shape, random: Random) -> None:
        self.recipe, self.shape, self.random = recipe, shape, random
        self.sampler = ProblemSampler(shape, random)
        self.solver = ClauseSolver(timeout=recipe.timeout)
        self.centre = recipe.centre(shape)
        self.waiting: dict[Hint, dict[str, list[_Case]]] = defaultdict(
            lambda: {answer: [] for answer in recipe.answers}
        )
        self.ready = {answer: deque[_Case]() for answer in recipe.answers}
        self.seen: set[int] = set()

    def row(self, answer: str) -> ProblemRow:
        for _ in range(_PATIENCE):
            if self.ready[answer]:
                return self._written(*self.ready[answer].popleft(), answer)
            self._draw()
        scarce = min(self.ready, key=lambda a: sum(len(w[a]) for w in self.waiting.values()))
        raise LimitError(
            f"{_PATIENCE:,} tries with {self.shape.variables} variables near the ratio "
            f"{self.centre:.2f} gave no new problem whose answer is {scarce}; "
            "ask for fewer rows, more variables or another ratio"
        )

    def _draw(self) -> None:
        factor = self.random.uniform(*self.random.choice(SAMPLINGS[self.recipe.sampling]))
        problem = self.sampler.draw(self.shape.count_at(factor * self.centre))
        solution = problem.solve(self.solver)
        if not (uses := self._uses(problem, solution.model)):
            return
        hint, answer, query = max(uses, key=self._need)
        cases = self.waiting[hint]
        if len(cases[answer]) < _WAITING and self._is_new(problem):
            cases[answer].append((problem, solution, query))
            if all(cases.values()):
                for answer, alike in cases.items():
                    self.ready[answer].append(alike.pop())

    def _need(self, use: _Use) -> tuple[int, int]:
        """Greatest where no such problem is waiting, and those with the other answers are."""
        hint, answer, _ = use
        cases = self.waiting[hint]
        return -len(cases[answer]), sum(map(bool, cases.values()))

    def _uses(self, problem: Problem, model: list[int] | None) -> list[_Use]:
        if not self.recipe.has_queries:
            return [(Hint(), "no" if model is None else "yes", None)]
        if model is None:
            return []
        person, nouns = self.random.randrange(len(problem.facts)), problem.nouns
        own = [n if v > 0 else -n for n, v in enumerate(model[person * nouns :][:nouns], 1)]
        self.random.shuffle(own)
        of: dict[int, Hint] = defaultdict(Hint)
        if self.recipe.sampling == "hard":
            # Every answer is common only where the query's signs are nearly even.
            of = hints(problem.about(person), own)
            own = [v for v in own if v in of]
            own.sort(key=lambda v: abs(of[v].lead) + abs(of[v].lead_given_facts))
        own, first = own[:_ASKED], self.random.choice([1, -1])
        verdicts = self.solver.entails(problem.rules, nouns, own, problem.facts[person])
        return [
            (of[sign * v], TRUTH[1 - sign * follows], (person, sign * v))
            for v, follows in zip(own, verdicts, strict=True)
            if follows or self.recipe.unknown
            for sign in (first, -first)
        ]

    def _is_new(self, problem: Problem) -> bool:
        """Problems are the same if their sets of clauses are, whatever their words or queries."""
        parts = (problem.rules, *problem.facts)
        key = hash(tuple(frozenset(map(frozenset, clauses)) for clauses in parts))
        if key in self.seen:  # a collision only passes over a new problem
            return False
        self.seen.add(key)
        return True

    def _written(
        self, problem: Problem, solution: Solution, asked: _Query | None, answer: str
    ) -> ProblemRow:
        model, effort = solution
        wording = WORDINGS[self.shape.fragment](problem, self.random)
        text, clauses = " ".join(wording.sentences(problem)), problem.clauses()
        meta = {
            "fragment": self.shape.fragment,
            "sampling": self.recipe.sampling,
            "variables": self.shape.variables,
            "ratio": round(len(clauses) / problem.variables, 3),
            "atoms": wording.atoms,
            "clauses": clauses,
            "model": model,
        }
        row = {"context": text, "answer": answer}
        if asked:
            person, literal = asked
            [query] = problem.shifted([literal], person)
            meta["query"], question = query, wording.fact((literal,), person)
            if self.recipe.nli:
                label = LABELS[TRUTH.index(answer)]
                row = {"premise": text, "hypothesis": question, "label": label}
            else:
                row["context"] = f"{text} {QUERY_MARK} {question}"
            # The effort that counts is that of the refutation.
            clauses, effort = [*clauses, (query if answer == "false" else -query,)], None
        if self.recipe.has_statistics:
            effort = effort or self.solver.search(clauses, problem.variables)[1]
            meta |= effort._asdict() | {"solver": solver_name()}
        return {**row, "meta": meta}


def generate(recipe: Recipe, rows: int, *, seed: int = 0) -> Iterator[ProblemRow]:
    """Distinct rows in random order, with sizes and answers as even as `rows` allows."""
    _check_arguments(recipe, rows, seed)
    return _generate(recipe, [rows], seed)


def _check_arguments(recipe: Recipe, rows: int, seed: int) -> None:
    expect(recipe, Recipe, "a Recipe")
    check_integer("rows", rows)
    expect_seed(seed)


def _generate(recipe: Recipe, splits: Sequence[int], seed: int) -> Iterator[ProblemRow]:
    """The rows of one split after another."""
    random = Random(seed)
    supplies = [_ProblemSupply(recipe, shape, random) for shape in recipe.shapes()]
    cells = [(supply, answer) for supply in supplies for answer in recipe.answers]
    with progress("Generating", sum(splits)) as advance:
        for rows in splits:
            for start in range(0, rows, _SHUFFLED):
                block = [cells[i % len(cells)] for i in range(start, min(rows, start + _SHUFFLED))]
                random.shuffle(block)
                for supply, answer in block:
                    yield supply.row(answer)
                    advance(1)


def write_data_set(
    recipe: Recipe, rows: int, path: PathLike, *, split: Sequence[float] = (), seed: int = 0
) -> dict[str, Any]:
    """Write one file, or a file for each share of `split`, and report."""
    _check_arguments(recipe, rows, seed)
    expect_list(split, Real, "shares for split")
    paths, sizes = part_paths(path, split), part_sizes(rows, split)
    stream = _generate(recipe, sizes, seed)
    answers = {part: Counter[str]() for part in paths}

    def counted(part: Path, size: int) -> Iterator[ProblemRow]:
        for row in islice(stream, size):
            answers[part][row["label" if recipe.nli else "answer"]] += 1
            yield row

    write_row_files({part: counted(part, size) for part, size in zip(paths, sizes, strict=True)})
    next(stream, None)  # runs it to its end, which closes the progress bar
    files = [
        {"path": str(part), "rows": counts.total(), "answers": dict(sorted(counts.items()))}
        for part, counts in answers.items()
    ]
    ratios = [{"variables": s.variables, "ratio": recipe.centre(s)} for s in recipe.shapes()]
    return {"rows": rows, "files": files, "ratios": ratios}
