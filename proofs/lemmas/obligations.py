"""A step of a proof, with a wrong twin that shows that the check can fail."""

from collections.abc import Callable
from typing import NamedTuple

from fologic.deadline import Deadline
from fologic.errors import UndecidedError


class Obligation(NamedTuple):
    claim: str  # which it is a step of
    statement: str
    twin: str
    check: Callable[[bool, Deadline], bool]  # whether it is valid; True asks for the twin

    def status(self, seconds: float | None) -> str:
        """One of "proved", "fails" and "undecided". A step whose twin passes shows nothing."""
        try:
            with Deadline(seconds).enforced() as deadline:
                if not self.check(False, deadline):
                    return "fails"
                return "undecided" if self.check(True, deadline) else "proved"
        except UndecidedError:
            return "undecided"
