"""T′ on NLI rows, beside a plain batched NumPy version of the same construction.

The rows have the lengths and the vocabulary of SNLI. To use a real file instead:
`python -m benchmarks.theorem FILE`.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from benchmarks.harness import Result, best_times, main
from fologic import Classifier, count
from fologic.compiler import Alphabet
from fologic.compiler.negation import Construction, KernelEngine
from fologic.nli.prefixes import DEFAULT_PREFIXES
from fologic.nli.records import Row, read_rows
from fologic.nli.tokens import SEPARATOR, tokenize
from fologic.proofs.properties.negated_rows import NegatedRows

PREFIXES = [tokenize(prefix) for prefix in DEFAULT_PREFIXES]
DEPTH = 8
BATCH = 3000


def snli_like(size: int) -> list[Row]:
    rng = np.random.default_rng(0)

    def text(mean: float) -> str:
        length = min(int(rng.lognormal(np.log(mean), 0.42)) + 1, 55)
        return " ".join(f"w{k}" for k in (4000 ** rng.random(length)).astype(int))

    return [Row(text(14), text(7.5), k % 3, k + 1) for k in range(size)]


def plain_numpy(tokens, lengths, *, w, prefixes, separator, table):
    """f, the column counts, the run, the deletion, T and the flip, each written plainly."""
    omega, batch, index = len(table) - 1, np.arange(len(tokens)), np.arange(w)
    first = np.full((len(tokens), w), omega, np.int32)
    first[:, : tokens.shape[1]] = tokens
    first[index >= lengths[:, None]] = omega
    rows = np.arange(tokens.shape[1] + 1)
    padded = np.where(index >= rows[:, None], first[:, None, :], omega)
    sigma = (omega - (omega * len(rows) - padded.sum(1)) // (index + 1))[:, : tokens.shape[1]]

    size = np.zeros((len(sigma), sigma.shape[1] + 1), int)
    for prefix in prefixes:
        if (places := sigma.shape[1] - len(prefix) + 1) > 0:
            found = [sigma[:, k : k + places] == symbol for k, symbol in enumerate(prefix)]
            size[:, :places] += len(prefix) * np.all(found, 0)
    start = (sigma == separator).argmax(1) + 1
    stop, negations = start.copy(), np.zeros(len(sigma), int)
    while (step := size[batch, stop]).any():
        stop, negations = stop + step, negations + (step > 0)
    index = index[: sigma.shape[1]]
    sigma = np.where((index >= start[:, None]) & (index < stop[:, None]), omega, sigma)
    labels = table[sigma].sum(1).argmax(1)
    return np.where(negations % 2, 2 - labels, labels)


def kernels(given: list[Row], name: str, targeted: bool) -> Iterator[Result]:
    rows = NegatedRows(given, PREFIXES, separator=SEPARATOR, depth=DEPTH, seed=0)
    words, w = list(rows.corpus.alphabet.symbols), int(rows.deepest_lengths.max())
    table = np.random.default_rng(0).integers(-255, 256, (len(words) + 1, 3))
    table[-1] = 0
    e, n, c = (count(dict(zip(words, column, strict=False))) for column in table.T.tolist())
    classifier = Classifier((e >= n) & (e >= c), (n > e) & (n >= c), (c > e) & (c > n))
    negated = [
        rows.tokens(row, depth) for row in range(len(rows.corpus)) for depth in range(DEPTH + 1)
    ]
    negated.sort(key=len)
    encode = Alphabet(words).encode
    batches = [encode(negated[start : start + BATCH]) for start in range(0, len(negated), BATCH)]
    prefixes = [[*map(words.index, prefix)] for prefix in PREFIXES]
    setting = {"w": w, "prefixes": prefixes, "separator": words.index(SEPARATOR), "table": table}

    def baseline():
        return [
            plain_numpy(tokens.numpy(), lengths.numpy(), **setting)
            for batch in batches
            for tokens, lengths in zip(*(part.split(256) for part in batch), strict=True)
        ]

    def job(padded):
        engine = KernelEngine(
            classifier, Construction(PREFIXES, w, padded=padded), words, device="cpu"
        )
        labels = torch.cat([engine(*batch) for batch in batches]).byte().argmax(1)
        assert labels.tolist() == np.concatenate(baseline()).tolist()
        return lambda: [engine(*batch) for batch in batches]

    with_f, without_f, plain = best_times(job(True), job(False), baseline, seconds=2)
    work = f"{name}, depths 0 to {DEPTH}, w = {w}"
    yield Result(f"T′ with f: {work}", "batched NumPy", with_f, plain, 2 if targeted else None)
    for baseline_name, seconds, target in (
        ("batched NumPy, with f", plain, 20),
        ("T′ with f", with_f, 10),
    ):
        yield Result(
            f"T′ without f: {work}", baseline_name, without_f, seconds, target if targeted else None
        )


def command_line() -> Iterator[Result]:
    """The whole job at ten times the rows, which should take at most ten times as long."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for size in (10_000, 100_000):
            path = Path(folder, "rows.jsonl")
            path.write_text("\n".join(json.dumps(row._asdict()) for row in snli_like(size)))
            start = time.perf_counter()
            command = [sys.executable, "-m", "fologic", "theorem", path, "--device", "cpu"]
            subprocess.run(command, check=True, capture_output=True)
            times.append(time.perf_counter() - start)
    yield Result("`theorem` on 100,000 rows", "10 runs on 10,000", times[1], 10 * times[0], 1)


def run() -> Iterator[Result]:
    yield from kernels(snli_like(30), "30 rows", targeted=False)
    yield from kernels(snli_like(2700), "2,700 rows like SNLI", targeted=True)
    yield from command_line()


if __name__ == "__main__":
    if sys.argv[1:]:
        main(lambda: kernels(list(read_rows(sys.argv[1])), Path(sys.argv[1]).name, targeted=True))
    else:
        main(run)
