"""Theorem 1 on random alphabets, prefixes, classifiers and data sets."""

from collections.abc import Sequence

from fologic.compiler.negation import ENGINES
from fologic.compiler.runtime import ranks
from fologic.compiler.runtime.devices import Device
from fologic.data.files import PathLike
from fologic.errors import LimitError, check_integer
from fologic.logic.alphabet import AlphabetLike
from fologic.logic.classifier import Classifier
from fologic.proofs.properties.arguments import (
    check_choices,
    check_width,
    closed_alphabet,
    given_classifier,
    open_alphabet,
    prefix_tokens,
)
from fologic.proofs.properties.checkpoint import Checkpoint
from fologic.proofs.properties.generation import Generator
from fologic.proofs.properties.report import PropertyReport, summarize, with_counterexample
from fologic.proofs.properties.rounds import Outcome, in_rounds

MAX_RANDOM_WIDTH = 2048  # a trial has about a hundred strings, and f makes w² tokens of each


def check_random(
    classifier: Classifier | PathLike | None = None,
    *,
    trials: int = 100,
    prefixes: Sequence[str] | None = None,
    alphabet: AlphabetLike = None,
    width: int | None = None,
    padded: bool | None = None,
    separated: bool | None = None,
    engine: str | None = None,
    fault: str | None = None,
    seed: int = 0,
    device: Device = None,
    checkpoint: PathLike | None = None,
) -> PropertyReport:
    """Check Theorem 1 on random data sets. Each trial draws what is None, and runs every engine."""
    check_integer("trials", trials, 1)
    check_integer("seed", seed)
    check_width(width)
    if width is not None and width > MAX_RANDOM_WIDTH:
        raise LimitError(f"a random trial takes a width of at most {MAX_RANDOM_WIDTH:,}")
    engines = list(ENGINES) if engine is None else [engine]
    check_choices(engines[0], fault)
    classifier = None if classifier is None else given_classifier(classifier)
    closed = None if alphabet is None else closed_alphabet(alphabet)
    vocabulary = closed or (() if classifier is None else open_alphabet(classifier, []))
    words = None if prefixes is None else prefix_tokens(prefixes)
    generator = Generator(
        classifier, words, closed, vocabulary, width, padded, separated, engines, fault, seed
    )
    chosen = ranks.own_device(device)

    def check(numbers: range) -> Outcome:
        outcome = Outcome()
        for trial in numbers:
            cases = generator.cases(trial)
            fails = any(case.failure(chosen) for case in cases)
            outcome = outcome.then(Outcome(cases[0].counts(), trial if fails else None))
            if fails:
                break
        return outcome

    result = in_rounds(check, trials, "Trials", Checkpoint(checkpoint, repr(generator)))
    report = summarize(result, trials, engines, width, closed, chosen)
    if (trial := result.outcome.failure) is None:
        return report
    suspects = generator.cases(trial)
    return with_counterexample(report, suspects, suspects[0], chosen)
