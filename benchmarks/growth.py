"""Each command on a job, beside ten runs on a tenth of it. A ratio under 1 is worse than linear.

A child's peak memory starts from its parent's, so this one imports and holds nothing large.
"""

import json
import os
import random
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import sentences
from benchmarks.harness import Result, main

DYCK = shlex.quote(sentences.DYCK)
_rng = random.Random(0)


def lines(size: int) -> str:
    return "".join("".join(_rng.choices("ab", k=60)) + "\n" for _ in range(size))


def one_line(size: int) -> str:
    return "ab" * (size // 2)


def comparisons(size: int) -> str:
    return " and ".join(f"{k + 1}#a + {k} >= {k + 2}#b" for k in range(size))


def nli_rows(size: int) -> str:
    def text() -> str:
        return f"A man is {' '.join(f'w{_rng.randrange(3000)}' for _ in range(7))}."

    labels = "entailment", "neutral", "contradiction"
    rows = ({"premise": text(), "hypothesis": text(), "label": labels[k % 3]} for k in range(size))
    return "\n".join(map(json.dumps, rows))


# What grows, its greater size, what the file `in.txt` holds, and the command.
JOBS: list[tuple[str, int, Callable[[int], str], str]] = [
    ("lines", 10**6, lines, f"eval {DYCK} --file in.txt"),
    ("symbols", 10**8, one_line, f"eval {DYCK} --file in.txt"),
    ("lines", 500_000, lines, "eval 're:b*(ab*ab*)*' --file in.txt"),
    ("comparisons", 10_000, comparisons, "normalize @in.txt"),
    ("comparisons", 2000, comparisons, "sat @in.txt"),
    ("a's with order", 2000, str, f"sat {DYCK}' and #a = SIZE'"),
    ("a's", 100, str, "expressible 're:(b*a){SIZE}b*'"),
    ("rows", 500_000, str, "sample '#a > #b' --alphabet ab --rows SIZE -o out.jsonl"),
    ("rows", 100_000, str, f"sample {DYCK} --alphabet ab --rows SIZE -o out.jsonl"),
    ("positions", 10_000, str, f"compile {DYCK} --alphabet ab --max-length SIZE -o model"),
    ("lines", 100_000, lines, "run model --file in.txt"),
    ("queries", 20_000, str, f"audit {DYCK} model --budget SIZE"),
    ("rows", 100_000, nli_rows, "theorem in.txt --device cpu"),
    ("rows", 300_000, nli_rows, "nli negate in.txt --depth 3 -o out.jsonl"),
    ("rows", 20_000, str, "nlsat generate --variables 10 --rows SIZE -o out.jsonl"),
]


def measured(command: str, folder: str) -> tuple[float, int]:
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "fologic", *shlex.split(command)]
    child = subprocess.Popen(
        arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def run() -> Iterator[Result]:
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1) as writer:
        for unit, size, content, command in JOBS:
            runs = []
            for each in (size // 10, size):
                writer.submit(write, Path(folder, "in.txt"), content, each).result()
                runs.append(measured(command.replace("SIZE", str(each)), folder))
            (short, little), (long, much) = runs
            work = f"`fologic {command.replace(DYCK, 'DYCK')}`, {size:,} {unit}, in {much} MB"
            yield Result(work, f"ten runs on a tenth, in {little} MB", long, 10 * short, 1)


def write(path: Path, content: Callable[[int], str], size: int) -> None:
    path.write_text(content(size))


if __name__ == "__main__":
    main(run)
