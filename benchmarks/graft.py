"""A graft beside the model that it was made from, in CPU time, through the stock forward pass.

Name pretrained models to time those. By default it times untrained ones of usual sizes.
"""

import sys
import time
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import torch

from benchmarks.harness import Result, main
from fologic.probes.graft.grafted import Pretrained
from tests.tiny_encoders import save_encoder

SIZES = {
    "roberta": {"hidden_size": 768, "num_attention_heads": 12, "num_hidden_layers": 6},
    "bert": {"hidden_size": 384, "num_attention_heads": 12, "num_hidden_layers": 12},
    "deberta-v2": {"hidden_size": 384, "num_attention_heads": 6, "num_hidden_layers": 12},
}
PREMISE = "A man in a red shirt is playing a guitar on a stage in front of a crowd."
BATCHES = ((1, 2), (8, 2), (1, 100))  # rows, and prefixes in each
ROUNDS = 3


def cpu_seconds(network: Any, inputs: Any) -> float:
    start = time.process_time()
    with torch.no_grad():
        network(**inputs)
    return time.process_time() - start


def compare(name: str, source: str) -> Iterator[Result]:
    t = Pretrained.load(source, None, None, "cpu")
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


def run(names: list[str]) -> Iterator[Result]:
    for name in names:
        yield from compare(name, name)


def run_untrained() -> Iterator[Result]:
    for family, sizes in SIZES.items():
        with TemporaryDirectory() as folder:
            shared = {"intermediate_size": 4 * sizes["hidden_size"], "initializer_range": 0.02}
            save_encoder(folder, family, max_position_embeddings=514, **sizes, **shared)
            yield from compare(f"an untrained {family} of width {sizes['hidden_size']}", folder)


if __name__ == "__main__":
    main(partial(run, sys.argv[1:]) if sys.argv[1:] else run_untrained)
