"""Exhaustive checking, beside a Python loop and on two ranks.

The loop is a quick one: strings are characters, a compiled regular expression cancels the run, and
T is compiled to one Python function. Its time is scaled up from a uniform sample of the strings,
and leaves out making them.
"""

import json
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

import torch

from benchmarks.harness import Result, best_times, main
from fologic import Classifier
from fologic.circuit import to_circuits
from fologic.circuit.evaluator import compile_circuits
from fologic.proofs import check_exhaustive
from tests.generators import all_strings
from tests.launching import torchrun

T = Classifier.parse("""
    let score := #a - #c + #p[MOD^1_3(p) and not Q_b(p)] - #p[MOD^0_2(p) and Q_b(p)];
    let entailment := score > 2; let neutral := 1 <= score <= 2; let contradiction := score < 1;
""")
SYMBOLS = "abcx|"  # the last is the separator
PREFIX = re.compile("c|ab")
RUN = re.compile(r"\|((?:c|ab)*)")
DECIDE = compile_circuits(to_circuits(T))
SAMPLE = 50_000


def specification(string: str) -> tuple[bool, ...]:
    run = RUN.search(string)
    if not (run and run[1]):
        return DECIDE(string)
    verdicts = DECIDE(string[: run.start(1)] + string[run.end() :])
    return verdicts[::-1] if len(PREFIX.findall(run[1])) % 2 else verdicts


def through_f(string: str, w: int) -> str:
    """Write f(σ), and read σ back from the counts of its columns."""
    tail = "_" * (w - len(string))
    padded = "".join(["_" * k + string[k:] + tail for k in range(len(string) + 1)])
    columns = (padded[m::w] for m in range(w))
    return "".join([a for m, c in enumerate(columns, 1) for a in SYMBOLS if c.count(a) == m])


def loop(strings: Iterable[str], w: int, checking: bool = True) -> list[int]:
    """How many strings get each label. Unless it is `checking`, it runs no T′ at all."""
    found: Counter[tuple[bool, ...]] = Counter()
    for string in strings:
        found[expected := specification(string)] += 1
        if checking:
            assert specification(through_f(string, w)) == expected
    return [sum(n for verdicts, n in found.items() if verdicts[label]) for label in range(3)]


def exhaustive(w: int) -> list[int]:
    report = check_exhaustive(T, prefixes=["c", "a b"], alphabet="abcx", width=w, device="cpu")
    assert report.holds
    return list(report.labels.values())


def against_a_loop() -> Iterator[Result]:
    assert exhaustive(7) == loop(all_strings(SYMBOLS, 7), 7)
    rng = random.Random(0)
    for w, target in ((7, None), (9, 50), (11, 50)):
        each_length = [len(SYMBOLS) ** n for n in range(w + 1)]
        lengths = rng.choices(range(w + 1), each_length, k=SAMPLE)
        sample = ["".join(rng.choices(SYMBOLS, k=length)) for length in lengths]
        loops = (partial(loop, sample, w, checking) for checking in (True, False))
        ours, *theirs = best_times(partial(exhaustive, w), *loops, rounds=2)
        whole, bare = (seconds * sum(each_length) / SAMPLE for seconds in theirs)
        work = f"`check_exhaustive`, w = {w}, {sum(each_length):,} strings"
        yield Result(work, "the same check as a Python loop", ours, whole, target)
    yield Result(work, "a Python loop of the expected side alone", ours, bare)


def two_ranks() -> Iterator[Result]:
    setting = ["--alphabet", "not no way", "--width", 13]
    reports: dict[int, list[dict]] = {2: [], 1: []}

    def launch(ranks: int) -> None:
        result = torchrun(ranks, "theorem", "--exhaustive", *setting, "--json")
        result.check_returncode()
        reports[ranks].append(json.loads(result.stdout))

    totals = best_times(*(partial(launch, ranks) for ranks in reports))
    two, one = (min(runs, key=lambda report: report["seconds"]) for runs in reports.values())
    assert all(two[key] == one[key] for key in ("holds", "strings", "negated", "labels"))
    work = f"`theorem --exhaustive` on two ranks, {one['strings']:,} strings"
    yield Result(f"{work}: checking", "one rank", two["seconds"], one["seconds"], 1.7)
    yield Result(f"{work}: with torchrun's start-up", "one rank", *totals)


def run() -> Iterator[Result]:
    torch.set_num_threads(1)
    yield from against_a_loop()
    yield from two_ranks()


if __name__ == "__main__":
    main(run)
