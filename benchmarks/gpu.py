"""Tensor programs on a GPU: `python -m benchmarks.gpu [DEVICE]`. Without one there are no rows."""

import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import product

import numpy as np
import torch

import fologic
from benchmarks.harness import Result, best_times, main
from benchmarks.kernels import MAJORITY, WITH_MOD, linear_classifier, plain
from fologic.compiler import compile_formula
from fologic.compiler.runtime.devices import pick_device


def run(device: str | None = None, *, size: int = 1 << 28) -> Iterator[Result]:
    """With `device="cpu"` it runs there, which only shows that the benchmark works."""
    if device is None and not torch.cuda.is_available():
        print("There is no GPU, so the GPU benchmark is left out.", file=sys.stderr)
        return
    place = pick_device(device)
    name = torch.cuda.get_device_name(place) if place.type == "cuda" else place.type

    def timed(*jobs: Callable) -> list[float]:
        def finished(job: Callable) -> Callable:
            return lambda: job().view(-1)[0].item()

        return best_times(*map(finished, jobs))

    kernels = [False, True] if place.type == "cuda" and find_spec("triton") else [False]
    for fused, text in product(kernels, (MAJORITY, WITH_MOD)):
        program = compile_formula(fologic.parse(text), "abcd", device=place, fused=fused)
        about = ("two MODs" if text == WITH_MOD else f"`{text}`") + ", fused" * fused
        for length in (16, 64, 2048, 10**6):
            x = torch.randint(4, (size // length, length), dtype=torch.uint8, device=place)
            copy = torch.empty_like(x)
            assert torch.equal(program(x), plain(text, x))
            ours, theirs, copying = timed(
                lambda program=program, x=x: program(x, check=False),
                lambda text=text, x=x: plain(text, x),
                lambda copy=copy, x=x: copy.copy_(x),
            )
            work = f"{name}: {about}, {len(x):,} × {length:,} uint8, unchecked"
            yield Result(work, "plain torch", ours, theirs, 5)
            # A copy moves each byte twice, so half its time is one read at the card's bandwidth.
            yield Result(work, "one read at full bandwidth", ours, copying / 2, 1 / 2)

    weights = np.random.default_rng(0).integers(-1000, 1000, (30_000, 3))
    program, table = linear_classifier(weights, place), torch.from_numpy(weights).to(place)
    x = torch.randint(len(weights), (size // 1024, 64), dtype=torch.int32, device=place)
    assert torch.equal(program(x).byte().argmax(1), table[x].sum(1).argmax(1))
    times = timed(lambda: program(x, check=False), lambda: table[x].sum(1).argmax(1))
    work = f"{name}: a linear classifier over 30,000 words, {len(x):,} × 64, unchecked"
    yield Result(work, "plain torch", *times, 1)


if __name__ == "__main__":
    main(lambda: run(*sys.argv[1:]))
