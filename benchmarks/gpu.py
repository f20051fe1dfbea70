"""Tensor programs on a GPU: `python -m benchmarks.gpu [DEVICE]`.

The first tables need no card. With `cpu` the timed one runs there, only to show that it works.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
import torch

import fologic
from benchmarks.harness import Result, best_times, main
from benchmarks.sentences import DYCK, TWO_MODS
from benchmarks.theorem import snli_like
from fologic.compiler import Program, compile_formula
from fologic.compiler.runtime.devices import real_device
from fologic.proofs import check_theorem

WEIGHTS = torch.from_numpy(np.random.default_rng(0).integers(-1000, 1000, (30_000, 3)))
CALLS = 10  # in one timing, so that waiting for the card counts for little


def majority(x):
    return (x == 0).sum(1) > (x == 1).sum(1)


def two_mods(x):
    return (x[:, 1::2] == 0).sum(1) > (x[:, ::3] == 1).sum(1)


def dyck(x):
    depths = (1 - 2 * x.char()).cumsum(1, dtype=torch.int32)
    return (depths.amin(1) >= 0) & (depths[:, -1] == 0)


def linear(weights, x):
    return torch.nn.functional.one_hot(weights[x].sum(1).argmax(1), 3).bool()


def cases(place: torch.device) -> dict[str, tuple]:
    """The sentences and alphabet, the tokens' type, some widths, and the same in plain torch."""
    words = [f"w{index}" for index in range(len(WEIGHTS))]
    e, n, c = (fologic.count(dict(zip(words, w, strict=True))) for w in WEIGHTS.T.tolist())
    classifier = fologic.Classifier((e >= n) & (e >= c), (n > e) & (n >= c), (c > e) & (c > n))
    return {
        "`#a > #b`": ("#a > #b", "abcd", torch.uint8, [49, 100], majority),
        "two MODs": (TWO_MODS, "abcd", torch.uint8, [16, 37, 49, 64, 100, 2048, 10**6], two_mods),
        "two MODs, int64": (TWO_MODS, "abcd", torch.int64, [100], two_mods),
        "Dyck-1": (DYCK, "ab", torch.uint8, [100], dyck),
        "30,000 words, int32": (
            classifier, words, torch.int32, [100], partial(linear, WEIGHTS.to(place))
        ),
    }  # fmt: skip


def print_counts() -> None:
    from benchmarks.no_card import count_instructions, stand_in

    print("| Sentence | Width | sm_80 | sm_90 | Unchecked, sm_90 | Widest load | Launches |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, (sentence, alphabet, dtype, widths, _) in cases(torch.device("cpu")).items():
        plan = compile_formula(sentence, alphabet, device="cpu").plan
        for width in widths:
            kinds = (80, True), (90, True), (90, False)
            found = [count_instructions(plan, dtype, width, sm, checked=c) for sm, c in kinds]
            counts = " | ".join(f"{each.a_token:.1f}" for each in found)
            loads, launches = min(f.widest_load for f in found), max(f.launches for f in found)
            print(f"| {name} | {width:,} | {counts} | {loads} bits | {launches} |", flush=True)

    class AsOnCard(Program):
        def _on_cpu(self, _, tokens, lengths, check):
            return self._on_device(self.plan, tokens, lengths, check)

    program = AsOnCard(fologic.parse(TWO_MODS), "abcd", "cpu", fused=True)
    with stand_in(90):
        seconds = host_time(program, torch.zeros((1000, 49), dtype=torch.uint8))
    print(f"\nHost time of a call, up to CUDA's driver: {seconds * 1e6:.0f} µs.\n")


def host_time(program: Program, x: torch.Tensor) -> float:
    def once() -> float:
        start = time.perf_counter()
        program(x, check=False)
        return time.perf_counter() - start

    return min(once() for _ in range(500))


def run(place: torch.device) -> Iterator[Result]:
    is_card = place.type == "cuda"
    card = torch.cuda.get_device_name(place) if is_card else place.type
    size = 1 << (20 if place.type == "cpu" else 28)
    kernels = [False, True] if find_spec("triton") else [False]

    def repeated(job: Callable) -> Callable:
        return lambda: [job() for _ in range(CALLS)][-1].view(-1)[0].item()

    for name, (sentence, alphabet, dtype, widths, plain) in cases(place).items():
        programs = [compile_formula(sentence, alphabet, device=place, fused=f) for f in kernels]
        for width in widths:
            shape = max(1, size // dtype.itemsize // width), width
            x = torch.randint(len(alphabet), shape, dtype=dtype, device=place)
            assert all(torch.equal(program(x), plain(x)) for program in programs), (name, width)
            jobs = [partial(torch.empty_like(x).copy_, x), partial(plain, x)]
            jobs += [partial(program, x, check=False) for program in programs]
            copying, theirs, *ours = (
                seconds / CALLS for seconds in best_times(*map(repeated, jobs), seconds=0.2)
            )
            work = f"{card}: {name}, {len(x):,} × {width:,}, unchecked"
            yield Result(work, "plain torch", ours[0], theirs)
            for seconds in ours[1:]:
                yield Result(f"{work}, fused", "plain torch", seconds, theirs, 5)
                # A copy moves each byte twice.
                yield Result(
                    f"{work}, fused", "reading as fast as a copy", seconds, copying / 2, 0.7
                )

    if kernels[-1]:
        program = compile_formula(TWO_MODS, "abcd", device=place, fused=True)
        seconds = host_time(program, torch.zeros((1000, 49), dtype=torch.uint8, device=place))
        yield Result(f"{card}: host time of a fused call", "the budget", seconds, 30e-6, 1)

    rows = snli_like(size >> 11)
    on_cpu = partial(check_theorem, rows, device="cpu")
    for fused in kernels:
        job = partial(check_theorem, rows, device=place, fused=fused)
        assert job().depths == on_cpu().depths
        work = f"{card}: `check_theorem` on {len(rows):,} rows{', fused' * fused}"
        yield Result(work, "the CPU", *best_times(job, on_cpu, seconds=0, rounds=2))


if __name__ == "__main__":
    if find_spec("triton"):
        print_counts()
    if sys.argv[1:] or torch.cuda.is_available():
        main(lambda: run(real_device(*sys.argv[1:], only_integers=True)))
    else:
        print("There is no GPU, so nothing is timed on one.", file=sys.stderr)
