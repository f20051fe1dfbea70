"""The fixed-point encoder, which attends to classes of positions, not to each position.

The baseline runs the same exact arithmetic in torch, the way that any transformer runs.
"""

import random
from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor

from benchmarks.harness import Result, compare, main
from fologic.compiler import Alphabet
from fologic.compiler.fixed_point import FixedPointEncoder, Shape

BASELINE = "torch, position by position"


def untrained(layers: int) -> FixedPointEncoder:
    model, seeded = FixedPointEncoder(Shape(layers=layers, period=2), "abc"), torch.Generator()
    seeded.manual_seed(0)
    for weights in model.buffers():
        weights.random_(-3, 4, generator=seeded)
    return model


def by_position(model: FixedPointEncoder, strings: list[str]) -> Tensor:
    """The logits of strings of one length."""
    tokens, period = Alphabet(model.alphabet).encode(strings)[0], model.shape.period
    classes = 1 + tokens.long() * period + torch.arange(tokens.shape[1]) % period
    classes = torch.nn.functional.pad(classes, (1, 0))
    arithmetic = model.arithmetic("cpu")
    table, rows = arithmetic.embeddings(), max(1, 2**16 // classes.shape[1] ** model.shape.layers)
    return torch.cat([arithmetic.encode(table[c], torch.ones_like(c)) for c in classes.split(rows)])


def run() -> Iterator[Result]:
    rng = random.Random(0)
    for layers, rows, length in [(1, 2000, 64), (1, 100, 4096), (2, 500, 64), (2, 20, 512)]:
        model = untrained(layers)
        strings = ["".join(rng.choices("abc", k=length)) for _ in range(rows)]
        theirs = partial(by_position, model, strings)
        assert model.logits(strings).tolist() == theirs()[:, 0].tolist()
        work = f"{layers}-layer fixed-point encoder, {rows:,} strings of {length:,}"
        yield compare(work, partial(model, strings), BASELINE, theirs)


if __name__ == "__main__":
    main(run)
