"""Proofs for all lengths. Spacer suggests an invariant, and is not taken at its word."""

from fologic.checker.machines.clauses import Clauses
from fologic.checker.machines.machine import Machine
from fologic.checker.remote import Remote
from fologic.checker.smtlib import integer
from fologic.checker.solver import Solver
from fologic.deadline import Deadline


def is_proved_empty(machine: Machine, seconds: float, attempt: int, deadline: Deadline) -> bool:
    """Whether Spacer finds an invariant in time, and plain queries confirm it."""
    clauses, spacer = Clauses(machine), Remote("Horn")
    spacer.connect()
    script = "\n".join(clauses.horn())
    invariant = spacer.call("solve", script, seconds, attempt, deadline=deadline)
    return invariant is not None and confirms(clauses, invariant, deadline)


def confirms(clauses: Clauses, invariant: str, deadline: Deadline) -> bool:
    """Whether a definition of `invariant` holds at the start, is kept, and excludes acceptance."""
    solver = Solver([*clauses.definitions(), invariant, *map(integer, clauses.variables)], deadline)
    conditions = clauses.conditions("known", "invariant")
    return not any(solver.satisfiable(f"(not {condition})") for condition in conditions)
