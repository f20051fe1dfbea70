"""The result of a property test."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import torch

from fologic.compiler.runtime import ranks
from fologic.logic.classifier import LABELS
from fologic.proofs.properties.case import Case, Failure
from fologic.proofs.properties.rounds import Rounds
from fologic.proofs.properties.shrinking import shrink
from fologic.proofs.properties.specification import String


@dataclass(frozen=True)
class PropertyReport:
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


def summarize(
    result: Rounds,
    total: int,
    engines: list[str],
    width: int | None,
    alphabet: String | None,
    device: torch.device,
) -> PropertyReport:
    (strings, negated, *labels), failure = result.outcome
    return PropertyReport(
        holds=failure is None,
        cases=total if failure is None else failure + 1,
        strings=strings,
        negated=negated,
        labels=dict(zip(LABELS, labels, strict=True)),
        engines=engines,
        w=width,
        alphabet=None if alphabet is None else list(alphabet),
        device=str(device),
        ranks=ranks.world_size(),
        resumed=result.resumed,
        seconds=result.seconds,
        counterexample=None,
        command=None,
    )


def with_counterexample(
    report: PropertyReport, suspects: list[Case], whole: Case, device: torch.device
) -> PropertyReport:
    for case in suspects:
        if failure := case.failure(device):
            case, failure = shrink(case, failure, device)
            return replace(report, counterexample=failure, command=case.command())
    failure = Failure([], [], [], "the case did not fail again on its own")
    return replace(report, counterexample=failure, command=whole.command())
