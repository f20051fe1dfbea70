"""The stock forward pass and the compiler, beside tuned Tracr: CPU time on one core.

python -m venv tracr-env
tracr-env/bin/pip install -r benchmarks/peers/tracr-requirements.txt
RECORD_AS=tracr python -m benchmarks.peers.beside_tracr tracr-env/bin/python [LENGTH]...
"""

import json
import os
import sys
import time
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen

import torch

import fologic
from benchmarks.harness import Result, main
from benchmarks.transformer import LANGUAGES, near_the_boundary
from fologic.compiler import to_transformer

LENGTHS = (16, 64, 256, 1024)
SECONDS = 2  # of Tracr's turns, for each language and length


def run(python, lengths=LENGTHS):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # JAX has no switch for one thread
    torch.set_num_threads(1)
    for length in lengths:
        for language in LANGUAGES:
            yield from _beside(python, language, length)


def _beside(python, language, length):
    title, text, alphabet = LANGUAGES[language]
    target = 2 if length >= 64 else None
    rows = max(2, 2**20 // length**2)
    length -= length % len(alphabet)  # or no string would be accepted
    strings = near_the_boundary(alphabet, length, rows)
    expected = [fologic.evaluate(fologic.parse(text), string) for string in strings]
    assert any(expected) and not all(expected)

    def build():
        return to_transformer(fologic.parse(text), alphabet, max_length=length, device="cpu")

    @torch.inference_mode()
    def forward(size):
        return torch.cat([model(batch) for batch in tokens.split(size)])

    model = build()
    tokens, _ = model.alphabet.encode(strings)
    assert (forward(rows) > 0).tolist() == expected

    command = [python, Path(__file__).with_name("tracr_worker.py")]
    with Popen(command, stdin=PIPE, stdout=PIPE, text=True) as worker:

        def ask(question):
            print(json.dumps(question), file=worker.stdin, flush=True)
            return json.loads(worker.stdout.readline())

        compiled = ask({"language": language, "alphabet": alphabet, "strings": strings})
        # They take turns, and each gets its best round at the better of two batch sizes.
        ours, theirs = [], []
        while sum(answer["seconds"] for answer in theirs) < SECONDS:
            for size in (rows, max(1, rows // 4)):
                theirs.append(ask(size))
                ours.append(_cpu_seconds(partial(forward, size)))

    wrong = sum(a != b for a, b in zip(theirs[0]["verdicts"], expected, strict=True))
    peer = f"Tracr, {compiled['parameters']:,} parameters" + f", {wrong} wrong" * bool(wrong)
    work = f"stock forward pass, {title}, {rows:,} strings of {length:,}"
    work += f", {model.parameter_count} parameters"
    yield Result(work, peer, min(ours), min(answer["seconds"] for answer in theirs), target)
    work = f"compile {title} for length {length:,}"
    yield Result(work, "Tracr", _cpu_seconds(build), compiled["seconds"], 20)


def _cpu_seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


if __name__ == "__main__":
    main(partial(run, sys.argv[1], [*map(int, sys.argv[2:])] or LENGTHS))
