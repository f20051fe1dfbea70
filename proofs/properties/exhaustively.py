"""Theorem 1 on every string up to a width."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fologic.compiler.runtime import ranks
from fologic.compiler.runtime.devices import Device
from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.alphabet import AlphabetLike
from fologic.logic.classifier import Classifier
from fologic.proofs.properties.arguments import (
    SHORT_PREFIXES,
    check_width,
    closed_alphabet,
    given_case,
    open_alphabet,
)
from fologic.proofs.properties.checkpoint import Checkpoint
from fologic.proofs.properties.enumeration import Enumeration
from fologic.proofs.properties.report import PropertyReport, summarize, with_counterexample
from fologic.proofs.properties.rounds import in_rounds

_QUICK_STRINGS = {"kernels": 2 * 10**7, "sentence": 10**6, "transformer": 10**4}


def check_exhaustive(
    classifier: Classifier | PathLike | None = None,
    *,
    prefixes: Sequence[str] = SHORT_PREFIXES,
    alphabet: AlphabetLike = None,
    width: int | None = None,
    padded: bool = True,
    separated: bool = True,
    engine: str = "kernels",
    fault: str | None = None,
    device: Device = None,
    checkpoint: PathLike | None = None,
) -> PropertyReport:
    """Check Theorem 1 on every string of at most `width` tokens; by default, seconds' worth."""
    check_width(width)
    case = given_case(classifier, prefixes, alphabet, 1, padded, separated, engine, fault)
    needed = case.construction.symbols
    symbols = (
        closed_alphabet([*case.alphabet, *needed])
        if case.alphabet
        else open_alphabet(case.classifier, needed)
    )
    least = 1 + min(map(len, case.construction.prefixes))
    if width is None:
        quick = int(math.log(_QUICK_STRINGS[engine], max(2, len(symbols))))
        width = max(least, quick)
    if width < least:
        raise FologicError(f"no run of prefixes fits in the width {width}; it takes {least}")
    case = replace(case, alphabet=symbols, construction=replace(case.construction, width=width))
    chosen = ranks.own_device(device)
    strings = Enumeration(case, chosen)
    result = in_rounds(
        strings.check, strings.total, "Strings", Checkpoint(checkpoint, case.command())
    )
    report = summarize(result, strings.total, [engine], width, symbols, chosen)
    if (number := result.outcome.failure) is None:
        return report
    suspect = replace(case, strings=[strings.string(number)])
    return with_counterexample(report, [suspect], case, chosen)
