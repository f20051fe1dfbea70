"""Asking Z3 for an accepted string of one length."""

from fologic.checker.machines.clauses import Clauses
from fologic.checker.machines.machine import Machine
from fologic.checker.smtlib import call, integer
from fologic.checker.solver import Solver
from fologic.deadline import Deadline

_MOST_GATES = 500_000  # in all the copies of an unrolled machine


class Unrolling:
    """A copy of the registers for each position, up to `longest`."""

    def __init__(self, machine: Machine, deadline: Deadline, *, repeatable: bool = False) -> None:
        self._clauses = clauses = Clauses(machine)
        first = [*clauses.guesses, *self._after(0)]
        script = [*clauses.definitions(), *map(integer, first), f"(assert {call('start', *first)})"]
        self.solver = Solver(script, deadline, repeatable=repeatable)
        self._length = 0
        size = 1 + len(machine.gates) + len(machine.tables) * len(machine.classes)
        self.longest = _MOST_GATES // size

    def _after(self, length: int) -> list[str]:
        return self._clauses.registers(f"x{length}_")

    def attempt(self, length: int, effort: int) -> bool | None:
        """Whether a string of this length is accepted, or None after `effort` of Z3's steps."""
        for position in range(self._length + 1, length + 1):
            new = [f"s{position}", *self._after(position)]
            step = call("step", *self._after(position - 1), *new)
            self.solver.add([*map(integer, new), f"(assert {step})"])
            self._length = position
        return self.solver.attempt(call("accepts", *self._after(length)), effort)

    def classes(self, length: int) -> list[int]:
        """The string of the last attempt that found one."""
        return self.solver.values(f"s{position}" for position in range(1, length + 1))
