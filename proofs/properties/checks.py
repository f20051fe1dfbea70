"""The property tests: on random cases, on every string, and on given strings.

Prefixes are texts, tokenised as rows are. An alphabet is a list of words. With `separated=False`
rows have no separator, as in the paper, and with `padded=False` T′ does without f.
"""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

import torch

from fologic.compiler.negation import ENGINES, Construction
from fologic.compiler.runtime import ranks
from fologic.compiler.runtime.devices import Device
from fologic.data.files import PathLike
from fologic.errors import FologicError, LimitError
from fologic.logic.classifier import LABELS, Classifier
from fologic.nli.prefixes import DEFAULT_PREFIXES
from fologic.nli.tokens import SEPARATOR
from fologic.proofs.properties.arguments import (
    check_choices,
    closed_alphabet,
    open_alphabet,
    texts,
    tokenized,
)
from fologic.proofs.properties.case import Case
from fologic.proofs.properties.checkpoint import Checkpoint
from fologic.proofs.properties.enumeration import Enumeration
from fologic.proofs.properties.generation import Generator
from fologic.proofs.properties.report import Failure, Report
from fologic.proofs.properties.shrinking import shrink
from fologic.proofs.properties.specification import String
from fologic.proofs.properties.sweep import Sweep, Tally, sweep

MAX_RANDOM_WIDTH = 2048  # a trial has about a hundred strings, and f makes w² tokens of each

SHORT_PREFIXES = ("not", "no way")
EXAMPLE = Classifier.parse("""
    let score := #"no" - #"not" + #p[MOD^1_3(p) and not Q_"way"(p)] - #p[MOD^0_2(p) and Q_"way"(p)];
    let entailment := score > 2; let neutral := 1 <= score <= 2; let contradiction := score < 1;
""")

_QUICK_STRINGS = {"kernels": 2 * 10**7, "sentence": 10**6, "transformer": 10**4}


def check_random(
    classifier: Classifier | None = None,
    *,
    trials: int = 100,
    prefixes: Sequence[str] | None = None,
    alphabet: Iterable[str] | None = None,
    width: int | None = None,
    padded: bool | None = None,
    separated: bool | None = None,
    engine: str | None = None,
    fault: str | None = None,
    seed: int = 0,
    device: Device = None,
    checkpoint: PathLike | None = None,
) -> Report:
    """Check Theorem 1 on random data sets. Each trial draws what is None, and runs every engine."""
    if trials < 1 or (width is not None and width < 1):
        raise FologicError("the number of trials and the width are each at least 1")
    if width is not None and width > MAX_RANDOM_WIDTH:
        raise LimitError(f"a random trial takes a width of at most {MAX_RANDOM_WIDTH:,}")
    engines = list(ENGINES) if engine is None else [engine]
    check_choices(classifier, engines[0], fault)
    closed = None if alphabet is None else closed_alphabet(alphabet)
    vocabulary = closed or (() if classifier is None else open_alphabet(classifier, []))
    words = None if prefixes is None else tokenized(prefixes)
    generator = Generator(
        classifier, words, closed, vocabulary, width, padded, separated, engines, fault, seed
    )
    chosen = ranks.own_device(device)

    def check(numbers: range) -> Tally:
        tally = Tally()
        for trial in numbers:
            cases = generator.cases(trial)
            fails = any(case.failure(chosen) for case in cases)
            tally = tally.then(Tally(cases[0].counts(), trial if fails else None))
            if fails:
                break
        return tally

    result = sweep(check, trials, "Trials", Checkpoint(checkpoint, repr(generator)))
    report = _report(result, trials, engines, width, closed, chosen)
    if (trial := result.tally.failure) is None:
        return report
    suspects = generator.cases(trial)
    return _with_counterexample(report, suspects, suspects[0], chosen)


def check_exhaustive(
    classifier: Classifier | None = None,
    *,
    prefixes: Sequence[str] = SHORT_PREFIXES,
    alphabet: Iterable[str] | None = None,
    width: int | None = None,
    padded: bool = True,
    separated: bool = True,
    engine: str = "kernels",
    fault: str | None = None,
    device: Device = None,
    checkpoint: PathLike | None = None,
) -> Report:
    """Check Theorem 1 on every string of at most `width` tokens; by default, seconds' worth."""
    case = _case(classifier, prefixes, alphabet, 1, padded, separated, engine, fault)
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
    result = sweep(strings.check, strings.total, "Strings", Checkpoint(checkpoint, case.command()))
    report = _report(result, strings.total, [engine], width, symbols, chosen)
    if (number := result.tally.failure) is None:
        return report
    suspect = replace(case, strings=[strings.string(number)])
    return _with_counterexample(report, [suspect], case, chosen)


def check_strings(
    strings: Iterable[str],
    classifier: Classifier | None = None,
    *,
    prefixes: Sequence[str] = DEFAULT_PREFIXES,
    alphabet: Iterable[str] | None = None,
    width: int | None = None,
    padded: bool = True,
    separated: bool = True,
    engine: str = "kernels",
    fault: str | None = None,
    device: Device = None,
) -> Report:
    """Check Theorem 1 on strings of tokens that spaces separate, such as "a [SEP] not b"."""
    rows = [tuple(string.split()) for string in texts("strings", strings)]
    longest = max(1, *map(len, rows))
    if width is not None and width < longest:
        raise FologicError(f"the width {width} is too small: the longest string takes {longest}")
    case = _case(classifier, prefixes, alphabet, width or longest, padded, separated, engine, fault)
    case, chosen, began = replace(case, strings=rows), ranks.own_device(device), time.perf_counter()
    failure = case.failure(chosen)
    result = Sweep(Tally(case.counts()), 0, time.perf_counter() - began)
    report = _report(result, len(rows), [engine], case.construction.width, case.alphabet, chosen)
    if failure is None:
        return report
    return replace(report, holds=False, counterexample=failure, command=case.command())


def _case(
    classifier: Classifier | None,
    prefixes: Sequence[str],
    alphabet: Iterable[str] | None,
    width: int,
    padded: bool,
    separated: bool,
    engine: str,
    fault: str | None,
) -> Case:
    check_choices(classifier, engine, fault)
    construction = Construction(
        tokenized(prefixes), width, SEPARATOR if separated else None, padded
    )
    closed = None if alphabet is None else closed_alphabet(alphabet)
    return Case(classifier or EXAMPLE, construction, closed, engine, fault)


def _report(
    result: Sweep,
    total: int,
    engines: list[str],
    width: int | None,
    alphabet: String | None,
    device: torch.device,
) -> Report:
    (strings, negated, *labels), failure = result.tally
    return Report(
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


def _with_counterexample(
    report: Report, suspects: list[Case], whole: Case, device: torch.device
) -> Report:
    for case in suspects:
        if failure := case.failure(device):
            case, failure = shrink(case, failure, device)
            return replace(report, counterexample=failure, command=case.command())
    failure = Failure([], [], [], "the case did not fail again on its own")
    return replace(report, counterexample=failure, command=whole.command())
