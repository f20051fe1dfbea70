"""Sampling, beside drawing as many random strings and evaluating them."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

import fologic
from benchmarks.harness import Result, compare, main
from fologic.batch import evaluate_many
from fologic.sampling import sample

BASELINE = "random strings from NumPy, and `evaluate_many`"
EXAMPLES = Path(__file__).parents[1] / "examples"
WORDS = [f"w{index}" for index in range(2000)]


def random_rows(
    sentence: fologic.Formula, alphabet: Sequence[str], *, rows: int, lengths: range
) -> list[tuple[Sequence[str], bool]]:
    rng = np.random.default_rng(0)
    ends = rng.integers(lengths.start, lengths.stop, rows).cumsum().tolist()
    if isinstance(alphabet, str):
        indices = rng.integers(len(alphabet), size=ends[-1], dtype=np.uint8)
        whole = indices.tobytes().translate(alphabet.encode().ljust(256)).decode()
    else:
        whole = np.array(alphabet, object)[rng.integers(len(alphabet), size=ends[-1])].tolist()
    strings = [whole[start:end] for start, end in pairwise([0, *ends])]
    return list(zip(strings, evaluate_many(sentence, strings).tolist(), strict=True))


def in_python(
    name: str, sentence: fologic.Formula, alphabet: Sequence[str], rows: int, lengths: range
) -> Result:
    def ours() -> list:
        return list(sample(sentence, alphabet, rows=rows, lengths=lengths))

    theirs = partial(random_rows, sentence, alphabet, rows=rows, lengths=lengths)
    for drawn in (ours(), theirs()):
        assert len(drawn) == rows and all(sentence.decide(row[0]) == row[1] for row in drawn[:500])
    work = f"`sample`: {name}, {rows:,} rows of length {lengths[0]} to {lengths[-1]:,}"
    return compare(work, ours, BASELINE, theirs, 1 / 3)


def rare_with_order(name: str, alphabet: str) -> Result:
    """Random strings miss the rare class, so they only show what any rows cost."""
    sentence, lengths = fologic.parse((EXAMPLES / name).read_text("utf-8")), range(400, 501)

    def ours() -> list:
        return list(sample(sentence, alphabet, rows=10_000, lengths=lengths, near_misses=0.5))

    assert all(sentence.decide(row.string) == row.label for row in ours()[:500])
    theirs = partial(random_rows, sentence, alphabet, rows=10_000, lengths=lengths)
    work = f"`sample`: `{name}`, 10,000 rows of length 400 to 500, half of them near misses"
    return compare(work, ours, BASELINE, theirs)


def write_random_rows(rows: int, path: str) -> None:
    drawn = random_rows(fologic.parse("#a > #b"), "ab", rows=rows, lengths=range(41))
    with open(path, "w") as file:
        file.writelines(f'{{"string": {json.dumps(s)}, "label": {v:d}}}\n' for s, v in drawn)


def on_the_command_line(rows: int, folder: str) -> Result:
    paths = [Path(folder, name) for name in ("ours.jsonl", "theirs.jsonl")]
    options = ["--alphabet", "ab", "--rows", str(rows), "-o", paths[0]]
    script = f"import benchmarks.sampling as b; b.write_random_rows({rows}, {str(paths[1])!r})"
    ours, theirs = (
        partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
        for arguments in (["-m", "fologic", "sample", "#a > #b", *options], ["-c", script])
    )
    work = f"`fologic sample`: `#a > #b`, {rows:,} rows to a file"
    result = compare(work, ours, f"a script with {BASELINE}", theirs, 1 / 3)
    assert all(len(path.read_text().splitlines()) == rows for path in paths)
    return result


def run() -> Iterator[Result]:
    majority = fologic.parse("#a > #b")
    for rows, lengths in [(1000, range(41)), (100_000, range(41)), (20_000, range(41, 501))]:
        yield in_python("`#a > #b`", majority, "ab", rows, lengths)
    yield in_python("`#a > #b`", majority, "ab", 500, range(5000, 20_001))
    modular = fologic.parse("#p[Q_a(p) and MOD^0_2(p)] >= #p[Q_b(p) and MOD^1_2(p)] or #c < #d - 9")
    yield in_python("two comparisons with MOD", modular, "abcd", 30_000, range(20, 201))
    bag = fologic.count({word: index % 21 - 10 for index, word in enumerate(WORDS)}) > 0
    yield in_python("2,000 words", bag, WORDS, 20_000, range(5, 41))
    for name, alphabet in [("dyck.foc", "ab"), ("anbncn.foc", "abc"), ("shuffle_dyck.foc", "()[]")]:
        yield rare_with_order(name, alphabet)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (1000, 200_000):
            yield on_the_command_line(rows, folder)


if __name__ == "__main__":
    main(run)
