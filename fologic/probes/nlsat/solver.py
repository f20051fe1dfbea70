"""Solving clauses: by truth table if there are few variables, and by Z3 if not."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from operator import and_, or_
from typing import NamedTuple

from fologic.checker.remote import Remote
from fologic.deadline import TIMEOUT, Deadline
from fologic.errors import UndecidedError

# As in DIMACS: variables count from 1, and -v is the negation of v.
Clause = tuple[int, ...]

SATISFIABILITY = ("yes", "no")
# In the order of the NLI labels.
TRUTH = ("true", "unknown", "false")

_TABLE_VARIABLES = 16
_CACHED_BITS = 2**26


class SearchCost(NamedTuple):
    conflicts: int
    decisions: int


class Solution(NamedTuple):
    model: list[int] | None  # a true literal for each variable, or None if unsatisfiable
    effort: SearchCost | None = None  # if Z3 ran


class ClauseSolver:
    """Z3's search depends on its context's history, so a repeatable job takes a new solver."""

    def __init__(self, *, timeout: float = TIMEOUT) -> None:
        self.timeout = Deadline(timeout).seconds
        self._remote = Remote("Dimacs")
        self._last: tuple[list[Clause], int, int] = [], 0, 1

    def solve(
        self, clauses: Sequence[Clause], variables: int, facts: Sequence[Clause] = ()
    ) -> Solution:
        """`facts` are further clauses. It is quicker if only they change from call to call."""
        if variables > _TABLE_VARIABLES:
            return Solution(*self.search([*clauses, *facts], variables))
        if not (models := self._models(clauses, variables, facts)):
            return Solution(None)
        row = models.bit_length() - 1
        return Solution([v if row >> (v - 1) & 1 else -v for v in range(1, variables + 1)])

    def entails(
        self,
        clauses: Sequence[Clause],
        variables: int,
        literals: Iterable[int],
        facts: Sequence[Clause] = (),
    ) -> Iterator[bool]:
        """For each literal in turn, whether it follows from the clauses and the facts."""
        if variables > _TABLE_VARIABLES:
            return (self.search([*clauses, *facts, (-v,)], variables)[0] is None for v in literals)
        models, column = self._models(clauses, variables, facts), _columns(variables)
        return (not models & column((-v,)) for v in literals)

    def search(
        self, clauses: Sequence[Clause], variables: int
    ) -> tuple[list[int] | None, SearchCost]:
        """Solve with Z3, whatever the size: a model or None, and the effort."""
        lines = [" ".join(map(str, clause)) + " 0\n" for clause in clauses]
        text = f"p cnf {variables} {len(clauses)}\n{''.join(lines)}"
        self._remote.connect()
        try:
            found, conflicts, decisions = self._remote.call(
                "solve", text, deadline=Deadline(self.timeout)
            )
        except UndecidedError as error:
            size = f"{variables:,} variables and {len(clauses):,} clauses"
            raise UndecidedError(f"a problem with {size} is {error}") from None
        effort = SearchCost(conflicts, decisions)
        if found is None:
            return None, effort
        true = set(found)
        return [v if v in true else -v for v in range(1, variables + 1)], effort

    def _models(self, clauses: Sequence[Clause], variables: int, facts: Sequence[Clause]) -> int:
        """The rows of the truth table that are models. Those of the last `clauses` are kept."""
        if self._last[:2] != (clauses, variables):
            models = reduce(and_, map(_columns(variables), clauses), (1 << 2**variables) - 1)
            self._last = [*clauses], variables, models
        return reduce(and_, map(_columns(variables), facts), self._last[2])


@cache
def solver_name() -> str:
    remote = Remote("Dimacs")
    remote.connect()
    return f"Z3 {remote.call('version', deadline=Deadline())}"


@cache
def _columns(variables: int) -> Callable[[Clause], int]:
    """A truth table's column is one integer, so each operation covers every assignment.

    Bit r of a clause's column is its value in row r, where variable v is bit v - 1 of r.
    """
    ones = (1 << 2**variables) - 1
    literals = {}
    for v in range(1, variables + 1):
        literals[-v] = ones // ((1 << 2 ** (v - 1)) + 1)
        literals[v] = ones ^ literals[-v]

    cached = lru_cache(_CACHED_BITS >> max(variables, 12))

    @cached
    def column(clause: frozenset[int]) -> int:
        return reduce(or_, map(literals.__getitem__, clause), 0)

    # The orders of a clause share a column, so that all columns fit the processor's cache.
    return cached(lambda clause: column(frozenset(clause)))


def closed_world_answer(clauses: Sequence[Clause], variables: int, query: int) -> str:
    """Negation as failure, by the well-founded model: only a cycle through "not" is unknown."""
    rules = [clause for clause in clauses if clause[-1] > 0]

    def derived(assumed: set[int]) -> set[int]:
        failures = [(-v,) for v in range(1, variables + 1) if v not in assumed]
        return {v for v in chain_forward([*rules, *failures]) if v > 0}

    certain: set[int] = set()
    while (more := derived(possible := derived(certain))) != certain:
        certain = more
    if abs(query) in possible - certain:
        return "unknown"
    return "true" if (abs(query) in certain) == (query > 0) else "false"


def chain_forward(clauses: Sequence[Clause]) -> set[int]:
    """The literals derived when each clause is a rule that only concludes its last literal."""
    missing = [{-literal for literal in clause[:-1]} for clause in clauses]
    waiting: dict[int, list[int]] = {}
    for rule, conditions in enumerate(missing):
        for literal in conditions:
            waiting.setdefault(literal, []).append(rule)
    derived, agenda = set(), [clause[0] for clause in clauses if len(clause) == 1]
    while agenda:
        derived.add(literal := agenda.pop())
        for rule in waiting.pop(literal, ()):
            missing[rule].remove(literal)
            if not missing[rule]:
                agenda.append(clauses[rule][-1])
    return derived
