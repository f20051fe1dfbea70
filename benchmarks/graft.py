"""A graft beside the model that it was made from, in CPU time, through the stock forward pass.

It downloads two small models, unless you name others.
"""

import sys
import time
from collections.abc import Iterator
from itertools import chain
from typing import Any

import torch

from benchmarks.harness import Result, main
from fologic.probes.graft.grafted import Pretrained

MODELS = ["cross-encoder/nli-MiniLM2-L6-H768", "cross-encoder/nli-deberta-v3-xsmall"]
PREMISE = "A man in a red shirt is playing a guitar on a stage in front of a crowd."
BATCHES = ((1, 2), (8, 2), (1, 100))  # rows, and prefixes in each
ROUNDS = 3


def cpu_seconds(network: Any, inputs: Any) -> float:
    start = time.process_time()
    with torch.no_grad():
        network(**inputs)
    return time.process_time() - start


def compare(name: str) -> Iterator[Result]:
    t = Pretrained.load(name, None, None, "cpu")
    networks = t.graft().network, t.model.network
    layers = t.model.network.config.num_hidden_layers
    for rows, depth in BATCHES:
        pair = PREMISE, "it is false that " * depth + "a man plays."
        inputs = t.model.tokenizer(
            [pair] * rows, return_tensors="pt", truncation=True, max_length=510
        )
        rounds = [[cpu_seconds(network, inputs) for network in networks] for _ in range(ROUNDS)]
        ours, theirs = map(min, zip(*rounds, strict=True))
        work = f"T′ for {name}, {rows} × {inputs.input_ids.shape[1]} tokens"
        yield Result(work, "T", ours, theirs, target=layers / (layers + 6) / 1.25)


if __name__ == "__main__":
    main(lambda: chain.from_iterable(map(compare, sys.argv[1:] or MODELS)))
