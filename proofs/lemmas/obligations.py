"""A step of a proof, with a wrong twin that shows that the check can fail."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from fologic.checker import witness
from fologic.deadline import Deadline
from fologic.errors import UndecidedError
from fologic.logic.syntax import Formula

Check = Callable[[bool, Deadline], bool]  # whether it is valid; the argument asks for the twin


class Obligation(NamedTuple):
    claim: str  # which it is a step of
    statement: str
    twin: str
    check: Check

    def status(self, seconds: float | None) -> str:
        """One of "proved", "fails" and "undecided". A step whose twin passes shows nothing."""
        try:
            with Deadline(seconds).enforced() as deadline:
                if not self.check(False, deadline):
                    return "fails"
                return "undecided" if self.check(True, deadline) else "proved"
        except UndecidedError:
            return "undecided"


def z3_valid(formulas: Iterable[Formula], deadline: Deadline) -> bool:
    return all(witness(~formula, timeout=deadline.check()) is None for formula in formulas)


Build = Callable[[bool], Iterable[Any]]


class Steps(list[Obligation]):
    """Collects functions of `wrong` as obligations. The docstring of each is its statement, and
    it yields parts that must all be valid."""

    def __call__(
        self, claim: str, *, twin: str, valid: Callable[[Any, Deadline], bool] = z3_valid
    ) -> Callable[[Build], None]:
        def register(build: Build) -> None:
            def check(wrong: bool, deadline: Deadline) -> bool:
                return valid(build(wrong), deadline)

            self.append(Obligation(claim, " ".join(str(build.__doc__).split()), twin, check))

        return register
