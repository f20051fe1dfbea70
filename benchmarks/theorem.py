"""T′ on NLI rows, beside a plain batched NumPy version of the same construction.

The rows have the lengths and the vocabulary of SNLI. To use a real file instead:
`python -m benchmarks.theorem FILE`.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from benchmarks.harness import Result, best_times, main
from fologic import Classifier, count
from fologic.compiler import Alphabet
from fologic.compiler.negation import Construction, KernelEngine
from fologic.logic.classifier import LABELS
from fologic.nli.prefixes import DEFAULT_PREFIXES
from fologic.nli.records import Row, read_rows
from fologic.nli.tokens import SEPARATOR, tokenize
from fologic.proofs import check_theorem
from fologic.proofs.properties.negated_rows import NegatedRows

PREFIXES = [tokenize(prefix) for prefix in DEFAULT_PREFIXES]
DEPTH = 8
BATCH = 3000


def snli_like(size: int) -> list[Row]:
    """As there, a premise has three hypotheses."""
    rng, words = np.random.default_rng(0), np.array([f"w{k}" for k in range(6000)], object)

    def texts(number: int, median: float) -> list[str]:
        lengths = np.minimum(rng.lognormal(np.log(median), 0.42, number).astype(int) + 1, 55)
        drawn = iter(words[(len(words) ** rng.random(lengths.sum())).astype(int)])
        return [" ".join(islice(drawn, length)) + "." for length in lengths]

    premises = texts(size // 3 + 1, 13)
    return [Row(premises[k // 3], text, k % 3, k + 1) for k, text in enumerate(texts(size, 6.5))]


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


def as_published(row: Row) -> dict:
    """SNLI's ten fields. Most of a line is the parses."""
    label = LABELS[row.label]
    record = {"annotator_labels": [label] * 5, "captionID": f"{row.line:010}.jpg#2"}
    record |= {"gold_label": label, "pairID": f"{row.line:010}.jpg#2r1n"}
    for key, text in (("sentence1", row.premise), ("sentence2", row.hypothesis)):
        words = text.split()
        record[key] = text
        record[f"{key}_binary_parse"] = f"( {' ( '.join(words)}{' )' * len(words)}"
        record[f"{key}_parse"] = f"(ROOT (NP (NN {')) (NP (NN '.join(words)})))"
    return record


def three_columns(row: Row) -> dict:
    return {"premise": row.premise, "hypothesis": row.hypothesis, "label": LABELS[row.label]}


def whole_file(path: Path, name: str) -> Result:
    def decode() -> None:
        with path.open(encoding="utf-8") as lines:
            for line in lines:
                json.loads(line)

    def check() -> None:
        assert check_theorem(path, depth=DEPTH, device="cpu").holds

    work = f"`check_theorem` with f, depths 0 to {DEPTH}: {name}"
    return Result(work, "`json.loads` on each line", *best_times(check, decode), 1 / 4)


def whole_files() -> Iterator[Result]:
    rows = snli_like(200_000)
    with tempfile.TemporaryDirectory() as folder:
        for layout, name in ((as_published, "SNLI's layout"), (three_columns, "three columns")):
            path = Path(folder, "rows.jsonl")
            with path.open("w", encoding="utf-8") as file:
                file.writelines(f"{json.dumps(layout(row))}\n" for row in rows)
            yield whole_file(path, f"{len(rows):,} rows in {name}")


def on_file(path: Path) -> Iterator[Result]:
    yield from kernels(list(islice(read_rows(path), 10_000)), path.name, targeted=True)
    if path.suffix == ".jsonl":
        yield whole_file(path, path.name)


def run() -> Iterator[Result]:
    yield from kernels(snli_like(30), "30 rows", targeted=False)
    yield from kernels(snli_like(2700), "2,700 rows like SNLI", targeted=True)
    yield from whole_files()


if __name__ == "__main__":
    if sys.argv[1:]:
        main(lambda: on_file(Path(sys.argv[1])))
    else:
        main(run)
