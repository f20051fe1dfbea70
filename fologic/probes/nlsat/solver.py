"""Solving clauses: by truth table if there are few variables, and by Z3 if not."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from fologic.errors import UndecidedError

# As in DIMACS: variables count from 1, and -v is the negation of v.
Clause = list[int]

SATISFIABILITY = ("yes", "no")
# In the order of the NLI labels.
TRUTH = ("true", "unknown", "false")

_TABLE_VARIABLES = 16


class Solution(NamedTuple):
    model: list[int] | None  # a true literal for each variable, or None if unsatisfiable
    effort: dict[str, Any] | None = None  # Z3's conflicts and decisions, if Z3 ran


class Solver:
    """Z3's search depends on its context's history, so a repeatable job takes a new Solver."""

    def __init__(self, *, timeout: float = 60) -> None:
        self.timeout = timeout

    def solve(self, clauses: Sequence[Clause], variables: int) -> Solution:
        if variables <= _TABLE_VARIABLES:
            return Solution(_first_model(clauses, variables))
        return self.search(clauses, variables)

    def ask(self, clauses: Sequence[Clause], variables: int, query: int, in_model: int) -> str:
        """Whether `query` is true, false or unknown, given which of ±query some model has."""
        if self.solve([*clauses, [-in_model]], variables).model is not None:
            return "unknown"
        return "true" if in_model == query else "false"

    def search(self, clauses: Sequence[Clause], variables: int) -> Solution:
        """Solve with Z3, whatever the size."""
        import z3

        solver = z3.SolverFor("QF_FD", ctx=self._context)
        solver.set(timeout=max(1, round(min(1000 * self.timeout, 2**31))))
        lines = [" ".join(map(str, clause)) + " 0\n" for clause in clauses]
        solver.from_string(f"p cnf {variables} {len(clauses)}\n{''.join(lines)}")
        verdict = solver.check()
        if verdict == z3.unknown:
            if "keyboard" in solver.reason_unknown():
                raise KeyboardInterrupt
            raise UndecidedError(
                f"a problem with {variables:,} variables and {len(clauses):,} clauses is undecided "
                f"after {self.timeout:g} s; raise --timeout"
            )
        counts = dict(iter(solver.statistics()))
        effort = {
            "conflicts": counts.get("sat conflicts", 0),
            "decisions": counts.get("sat decisions", 0),
            "solver": solver_name(),
        }
        if verdict == z3.unsat:
            return Solution(None, effort)
        true = set(map(int, re.findall(r"k!(\d+) \(\) Bool\s+true", solver.model().sexpr())))
        return Solution([v if v in true else -v for v in range(1, variables + 1)], effort)

    @cached_property
    def _context(self) -> Any:
        import z3

        return z3.Context()


def solver_name() -> str:
    import z3

    return f"Z3 {z3.get_version_string()}"


def _first_model(clauses: Sequence[Clause], variables: int) -> list[int] | None:
    """A truth table's column is one integer, so each operation covers every assignment."""
    columns = _columns(variables)
    models = (1 << 2**variables) - 1
    for clause in clauses:
        satisfied = 0
        for literal in clause:
            satisfied |= columns[literal]
        models &= satisfied
    if not models:
        return None
    row = (models & -models).bit_length() - 1
    return [v if row >> (v - 1) & 1 else -v for v in range(1, variables + 1)]


@cache
def _columns(variables: int) -> dict[int, int]:
    """Bit r of a literal's column is its value in row r, where v is bit v - 1 of r."""
    ones = (1 << 2**variables) - 1
    columns = {}
    for v in range(1, variables + 1):
        columns[-v] = ones // ((1 << 2 ** (v - 1)) + 1)
        columns[v] = ones ^ columns[-v]
    return columns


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
