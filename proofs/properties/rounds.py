"""Going through numbered cases in rounds, each of which the ranks share and a checkpoint ends.

A run stops at its least failing number and counts nothing after it. So its result depends neither
on the number of ranks, nor on the size of the rounds, nor on where it was interrupted.
"""

import operator
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

from fologic.compiler.runtime import ranks
from fologic.errors import FologicError
from fologic.progress import progress
from fologic.proofs.properties.checkpoint import Checkpoint

_SECONDS_A_ROUND = 2
_MOST_GROWTH = 16  # from one round to the next


class Outcome(NamedTuple):
    # The strings, those with a run of prefixes, and those that should get each label.
    counts: Sequence[int] = (0, 0, 0, 0, 0)
    failure: int | None = None  # the number of the case that failed, which is the last counted

    def then(self, later: "Outcome") -> "Outcome":
        return Outcome([*map(operator.add, self.counts, later.counts)], later.failure)


class Rounds(NamedTuple):
    outcome: Outcome
    resumed: int  # the cases that an earlier run checked
    seconds: float


def in_rounds(
    check: Callable[[range], Outcome], total: int, title: str, checkpoint: Checkpoint
) -> Rounds:
    resumed, counts = ranks.on_first(checkpoint.load) or (0, Outcome().counts)
    if resumed > total:
        raise FologicError(f"{checkpoint.path} is at case {resumed:,}, but this run has {total:,}")
    outcome, done, size, began = Outcome(counts), resumed, ranks.world_size(), time.perf_counter()
    with nullcontext(lambda amount: None) if ranks.rank() else progress(title, total) as advance:
        advance(done)
        while done < total:
            numbers, slowest = range(done, min(total, done + size)), 1e-6
            for part, seconds in ranks.gather(partial(_share, check, numbers)):
                outcome, slowest = outcome.then(part), max(slowest, seconds)
                if outcome.failure is not None:
                    return Rounds(outcome, resumed, time.perf_counter() - began)
            done = numbers.stop
            ranks.on_first(partial(checkpoint.save, done, outcome.counts))
            advance(len(numbers))
            growth = min(_MOST_GROWTH, _SECONDS_A_ROUND / slowest)
            size = max(ranks.world_size(), int(size * growth))
    return Rounds(outcome, resumed, time.perf_counter() - began)


def _share(check: Callable[[range], Outcome], numbers: range) -> tuple[Outcome, float]:
    """This rank's part of a round, and the seconds that it took."""
    start, stop = (len(numbers) * (ranks.rank() + end) // ranks.world_size() for end in (0, 1))
    began = time.perf_counter()
    return check(numbers[start:stop]), time.perf_counter() - began
