"""The result of a property test."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple


class Failure(NamedTuple):
    tokens: list[str]
    expected: list[str]  # labels
    found: list[str]
    error: str | None = None  # instead of the others, if there is no one wrong answer to show


@dataclass(frozen=True)
class Report:
    holds: bool
    cases: int  # trials or strings, up to the first that fails
    strings: int
    negated: int  # the strings with a run of prefixes
    labels: dict[str, int]  # the strings that should get each label
    engines: list[str]
    w: int | None  # None if each trial drew its own
    alphabet: list[str] | None  # likewise, or if it is open
    device: str
    ranks: int
    resumed: int  # the cases that a checkpoint had passed
    seconds: float  # of checking, without start-up or shrinking
    counterexample: Failure | None
    command: str | None  # a line for a shell that repeats the counterexample

    def as_json(self) -> dict[str, Any]:
        example = self.counterexample
        return asdict(self) | {"counterexample": example and example._asdict()}
