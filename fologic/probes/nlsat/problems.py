"""Random problems, and the measured number of clauses at which half of them are satisfiable."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, combinations, islice
from numbers import Real
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np

from fologic.deadline import TIMEOUT, Deadline
from fologic.errors import FologicError, LimitError, check_integer
from fologic.probes.nlsat.arguments import expect
from fologic.probes.nlsat.solver import Clause, ClauseSolver, Solution
from fologic.progress import progress

FRAGMENTS = ("grl", "rcl", "ruletaker")
MAX_VARIABLES = 2_000
MAX_CLAUSES = 100_000


def check_fragment(fragment: str) -> None:
    if fragment not in FRAGMENTS:
        raise FologicError(f"the fragment is grl, rcl or ruletaker, not {fragment!r}")


@dataclass(frozen=True)
class Shape:
    """A family of problems. `variables` counts ground atoms, or in RuleTaker those of a person."""

    fragment: str
    variables: int
    literals: int = 3
    pairs: float = 0  # the share of clauses that have two literals
    units: float = 0  # the share that have one

    def __post_init__(self) -> None:
        check_fragment(self.fragment)
        check_integer("variables", self.variables)
        check_integer("literals", self.literals)
        expect(self.pairs, Real, "a share for pairs")
        expect(self.units, Real, "a share for units")
        if not 2 <= self.literals <= 5:
            raise FologicError(f"a clause has 2 to 5 literals, not {self.literals}")
        if self.variables < self.literals:
            raise FologicError(f"{self.variables} variables are too few for {self.literals}-SAT")
        if self.variables > MAX_VARIABLES:
            raise LimitError(
                f"{self.variables:,} variables are past the limit of {MAX_VARIABLES:,}"
            )
        if not (self.pairs >= 0 and self.units >= 0 and self.pairs + self.units <= 1):
            raise FologicError("--pairs and --units are shares of the clauses, at most 1 together")

    @cached_property
    def people(self) -> int:
        """How many individuals the rules are grounded for: 70 atoms are 7 people and 10 nouns."""
        if self.fragment != "rcl":
            return 3 if self.fragment == "ruletaker" else 1
        most = min(math.isqrt(self.variables), self.variables // 5)
        return max((n for n in range(1, most + 1) if self.variables % n == 0), default=1)

    @property
    def nouns(self) -> int:
        return self.variables // self.people if self.fragment == "rcl" else self.variables

    def count_at(self, ratio: float) -> int:
        """The clauses per person that give `ratio` ground clauses per variable."""
        if not 0 < ratio < math.inf:
            raise FologicError(f"a ratio of clauses to variables is above 0, not {ratio}")
        if ratio * self.variables > MAX_CLAUSES:
            raise LimitError(f"the ratio {ratio:g} gives more than {MAX_CLAUSES:,} clauses")
        return max(1, round(ratio * self.nouns))


class Problem(NamedTuple):
    """Clauses over the variables 1 to `nouns`, of which each person has a copy."""

    nouns: int
    rules: list[Clause]  # hold of everyone
    facts: list[list[Clause]]  # for each person, what holds of them alone

    @property
    def variables(self) -> int:
        return self.nouns * len(self.facts)

    def about(self, person: int) -> list[Clause]:
        return self.rules + self.facts[person]

    def shifted(self, literals: Sequence[int], person: int) -> Clause:
        """The ground literals that these are for one person."""
        offset = person * self.nouns
        return tuple([v + offset if v > 0 else v - offset for v in literals])

    def clauses(self) -> list[Clause]:
        """The ground clauses, in the order of the sentences."""
        people = range(len(self.facts))
        if len(people) == 1:
            return self.about(0)
        literals = [*range(self.nouns + 1), *range(-self.nouns, 0)]  # each is its own index
        copies = [self.shifted(literals, person).__getitem__ for person in people]
        rules = [tuple(map(copy, rule)) for rule in self.rules for copy in copies]
        return rules + [self.shifted(fact, p) for p in people for fact in self.facts[p]]

    def solve(self, solver: ClauseSolver) -> Solution:
        """No clause links two people, so each is solved alone."""
        if len(self.facts) == 1:
            return solver.solve(self.about(0), self.nouns)
        model: list[int] = []
        for person, facts in enumerate(self.facts):
            if (own := solver.solve(self.rules, self.nouns, facts).model) is None:
                return Solution(None)
            model += self.shifted(own, person)
        return Solution(model)


class ProblemSampler:
    """Random k-SAT: independent clauses of distinct variables, each negated half the time."""

    def __init__(self, shape: Shape, random: Random) -> None:
        self.shape, self.random = shape, random
        blocks = _random_blocks(shape.nouns, shape.literals, random.getrandbits(64))
        self._stream = chain.from_iterable(blocks)

    def draw(self, count: int) -> Problem:
        """A problem with `count` clauses per person.

        The number of sentences of each kind is fixed by `count`, or it would hint at the label.
        """
        shape, people = self.shape, range(self.shape.people)
        if shape.fragment == "ruletaker":  # its clauses of one literal are the facts
            own = max(1, round(count * shape.units))
            facts = [[clause[:1] for clause in islice(self._stream, own)] for _ in people]
            rules = self._clauses(count - own, 0, min(count - own, round(count * shape.pairs)))
        else:
            own = max(1, count // 10) if shape.fragment == "rcl" else 0
            facts = [self._mixed(own) for _ in people]
            rules = self._mixed(count - own)
        return Problem(shape.nouns, rules, facts)

    def _mixed(self, count: int) -> list[Clause]:
        shape = self.shape
        return self._clauses(
            count, round(count * shape.units), round(count * (shape.units + shape.pairs))
        )

    def _clauses(self, count: int, units: int, short: int) -> list[Clause]:
        """Of the `short` clauses, `units` have one literal and the others two."""
        clauses = list(islice(self._stream, count))
        if short:
            for index, place in enumerate(self.random.sample(range(count), short)):
                clauses[place] = clauses[place][: 1 if index < units else 2]
        return clauses


def _random_blocks(variables: int, literals: int, seed: int) -> Iterator[Iterator[Clause]]:
    generator = np.random.default_rng(seed)
    alphabet = np.array([*range(-variables, 0), *range(1, variables + 1)], dtype=object)
    while True:
        block = generator.integers(2 * variables, size=(literals, 4096))
        variable = np.minimum(block, 2 * variables - 1 - block)
        distinct = np.all([a != b for a, b in combinations(variable, 2)], axis=0)
        yield zip(*alphabet[block.compress(distinct, axis=1)].tolist(), strict=True)


def critical_ratio(shape: Shape, *, timeout: float = TIMEOUT) -> float:
    """The clauses per variable at which half of the problems are satisfiable.

    A staircase steps up after a satisfiable problem and down after an unsatisfiable one, by less
    after each turn. Its seed is fixed, so that all data sets of a shape share one ratio.
    """
    expect(shape, Shape, "a Shape")
    return _staircase(shape, Deadline(timeout).seconds)


@cache
def _staircase(shape: Shape, timeout: float) -> float:
    sampler, solver = ProblemSampler(shape, Random(0)), ClauseSolver(timeout=timeout)
    steps = max(80, 20_000 // shape.nouns)  # the transition sharpens as problems grow
    ratio, turns, last, visited = 2**shape.literals / 2, 0, 0, []
    with progress(
        f"Measuring the critical ratio for {shape.variables} variables", steps
    ) as advance:
        for _ in range(steps):
            model = sampler.draw(shape.count_at(ratio)).solve(solver).model
            direction = -1 if model is None else 1
            turns, last = turns + (direction != last), direction
            ratio *= math.exp(0.25 * direction / turns**0.7)
            visited.append(ratio)
            advance(1)
    return fmean(visited[steps // 4 :])
