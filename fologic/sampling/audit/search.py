"""An audit: a survey of all lengths, and then a hunt for ever shorter failures."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import isfinite
from numbers import Real
from random import Random

from fologic.errors import FologicError, LimitError, check_integer
from fologic.progress import progress
from fologic.sampling.audit.findings import Audit, in_bands
from fologic.sampling.audit.queries import Model, Queries
from fologic.sampling.audit.shapes import Shapes, every_string
from fologic.sampling.audit.shrinking import shrink
from fologic.sampling.audit.strategies import RANDOM, candidates
from fologic.sampling.audit.target import TargetLanguage

MAX_LENGTH, MAX_QUERIES, MAX_SYMBOLS = 100_000, 10_000_000, 10**9  # every query is kept

_HUNT_BATCH = 64  # after which a new failure is shrunk

Candidates = Iterator[tuple[str, str]]


def search(
    model: Model,
    target: TargetLanguage,
    *,
    min_length: int,
    max_length: int,
    budget: int,
    batch_size: int,
    threshold: float | None,
    seed: int,
) -> Audit:
    """Ask the model about at most `budget` strings, each once."""
    _check(min_length, max_length, budget, batch_size, seed, threshold)
    if threshold is not None and len(target.classes) > 2:
        raise FologicError("a threshold parts two classes, and a classifier has three")
    lengths = range(min_length, max_length + 1)
    with progress("Auditing", budget) as advance:
        queries = Queries(
            model,
            target,
            budget=budget,
            batch_size=batch_size,
            threshold=threshold,
            advance=advance,
        )
        if _fit(target, lengths, budget):
            surveyed = dict.fromkeys(every_string(target.letters, lengths), "every short string")
            queries.ask(surveyed)
        else:
            shapes = Shapes(target, lengths, Random(int(seed)))
            surveyed = _survey(queries, candidates(shapes), batch_size)
            _hunt(queries, shapes)
    return _findings(queries, target, lengths, surveyed)


def _fit(target: TargetLanguage, lengths: range, budget: int) -> bool:
    """Whether there are so few strings of these lengths that all can be asked."""
    for length in lengths:
        budget -= len(target.letters) ** min(length, 64)
        if budget < 0:
            return False
    return True


def _new(queries: Queries, stream: Candidates, amount: int) -> dict[str, str]:
    found: dict[str, str] = {}
    for code, strategy in stream:
        if code not in queries.answers:
            found.setdefault(code, strategy)
        if len(found) >= min(amount, queries.left):
            break
    return found


def _survey(queries: Queries, stream: Candidates, batch_size: int) -> dict[str, str]:
    """The codes that were asked, with their strategies. A failure leaves half for the hunt."""
    surveyed: dict[str, str] = {}
    half = queries.left // 2
    while queries.left > (0 if queries.failure is None else half):
        to_half = queries.left - half
        batch = _new(queries, stream, min(batch_size, to_half) if to_half > 0 else batch_size)
        queries.ask(batch)
        surveyed |= batch
    return surveyed


def _hunt(queries: Queries, shapes: Shapes) -> None:
    """Shrinking stops at a local minimum, so the strategies then start again, below it."""
    least = shapes.lengths.start
    while queries.failure is not None and queries.left:
        shrink(queries, least, shapes.rng)
        shorter = range(least, len(queries.failure))
        if _fit(shapes.target, shorter, queries.left):
            every = every_string(shapes.target.letters, shorter)
            while batch := [*islice(every, _HUNT_BATCH)]:
                queries.ask(code for code in batch if len(code) < len(queries.failure or ""))
            return
        shapes.narrow(shorter[-1])
        stream = candidates(shapes)
        while queries.left and len(queries.failure) == shorter.stop:
            if not (fresh := _new(queries, stream, _HUNT_BATCH)):
                return
            queries.ask(fresh)


def _findings(
    queries: Queries, target: TargetLanguage, lengths: range, surveyed: dict[str, str]
) -> Audit:
    answers, code = queries.answers, queries.failure
    wrong = ((n, surveyed[c]) for n, c in enumerate(surveyed, 1) if answers[c].is_wrong)
    first_failure_at, found_by = next(wrong, (None, None))
    asked, exhaustive_to = Counter(map(len, answers)), None
    for length in lengths:
        if asked[length] < len(target.letters) ** length:
            break
        exhaustive_to = length
    labels = Counter(answer.expected for answer in answers.values())
    return Audit(
        failure=None if code is None else target.spell(code),
        length=None if code is None else len(code),
        expected=None if code is None else target.verdicts[answers[code].expected],
        given=None if code is None else target.verdicts[answers[code].given],
        first_failure_at=first_failure_at,
        found_by=found_by,
        queries=len(answers),
        exhaustive_to=exhaustive_to,
        alphabet=list(target.alphabet.symbols),
        min_length=lengths.start,
        max_length=lengths[-1],
        classes={name: labels[label] for label, name in enumerate(target.names)},
        by_length=in_bands(
            lengths, ((len(c), answers[c].is_wrong, by == RANDOM) for c, by in surveyed.items())
        ),
    )


def _check(
    min_length: int, max_length: int, budget: int, batch_size: int, seed: int, threshold: object
) -> None:
    check_integer("min_length", min_length)
    check_integer("max_length", max_length, min_length)
    check_integer("budget", budget, 1)
    check_integer("batch_size", batch_size, 1)
    check_integer("seed", seed)
    if threshold is not None and not (isinstance(threshold, Real) and isfinite(threshold)):
        raise FologicError(f"a threshold is a finite number, not {threshold!r:.60}")
    for what, amount, most in (
        ("symbols in a string", max_length, MAX_LENGTH),
        ("queries", budget, MAX_QUERIES),
        ("symbols in all, the budget times the longest length", budget * max_length, MAX_SYMBOLS),
    ):
        if amount > most:
            raise LimitError(f"an audit takes at most {most:,} {what}, not {amount:,}")
