"""Theorem 1 on the strings that a user gives."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from fologic.compiler.runtime import ranks
from fologic.compiler.runtime.devices import Device
from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.alphabet import AlphabetLike
from fologic.logic.classifier import Classifier
from fologic.nli.prefixes import DEFAULT_PREFIXES
from fologic.proofs.properties.arguments import check_width, given_case, texts
from fologic.proofs.properties.report import PropertyReport, summarize
from fologic.proofs.properties.rounds import Outcome, Rounds


def check_strings(
    strings: Iterable[str],
    classifier: Classifier | PathLike | None = None,
    *,
    prefixes: Sequence[str] = DEFAULT_PREFIXES,
    alphabet: AlphabetLike = None,
    width: int | None = None,
    padded: bool = True,
    separated: bool = True,
    engine: str = "kernels",
    fault: str | None = None,
    device: Device = None,
) -> PropertyReport:
    """Check Theorem 1 on strings of tokens that spaces separate, such as "a [SEP] not b"."""
    check_width(width)
    rows = [tuple(string.split()) for string in texts("strings", strings)]
    longest = max(1, *map(len, rows))
    if width is not None and width < longest:
        raise FologicError(f"the width {width} is too small: the longest string takes {longest}")
    case = given_case(
        classifier, prefixes, alphabet, width or longest, padded, separated, engine, fault
    )
    case, chosen, began = replace(case, strings=rows), ranks.own_device(device), time.perf_counter()
    failure = case.failure(chosen)
    result = Rounds(Outcome(case.counts()), 0, time.perf_counter() - began)
    report = summarize(result, len(rows), [engine], case.construction.width, case.alphabet, chosen)
    if failure is None:
        return report
    return replace(report, holds=False, counterexample=failure, command=case.command())
