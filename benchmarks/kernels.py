"""Tensor programs on the CPU, through tensors, strings and files, beside hand-written code."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

import fologic
from benchmarks.harness import Result, best_times, main
from fologic.batch import evaluate_many
from fologic.compiler import Program, compile_formula
from fologic.compiler.runtime.devices import Device

MAJORITY = "#a > #b"
WITH_MOD = "#p[MOD^0_2(p) and Q_a(p)] > #p[MOD^1_3(p) and Q_b(p)]"
TOKENS = 1 << 24
_BLOCK = 1 << 18
_rng = np.random.default_rng(0)


def race(work: str, ours: Callable, *rivals: tuple[str, Callable, float | None]) -> list[Result]:
    """A result for each (name, job, target). A job with a target must give our answers."""
    answers = np.asarray(ours())
    for name, job, target in rivals:
        assert target is None or np.array_equal(answers, job()), (work, name)
    seconds, *theirs = best_times(ours, *(job for _, job, _ in rivals), seconds=0.3)
    pairs = zip(rivals, theirs, strict=True)
    return [Result(work, name, seconds, time, target) for (name, _, target), time in pairs]


def program_for(text: str, alphabet: str | None = "abcd") -> Program:
    return compile_formula(fologic.parse(text), alphabet, device="cpu")


def call(program: Program, *arrays: np.ndarray, **options: bool) -> Callable:
    tensors = [*map(torch.from_numpy, arrays)]
    return lambda: program(*tensors, **options)


def letters(rows: int, length: int, size: int = 4) -> np.ndarray:
    return _rng.integers(size, size=(rows, length), dtype=np.uint8)


def plain(text: str, x):
    """Works on tensors too."""
    if text == MAJORITY:
        return (x == 0).sum(1) > (x == 1).sum(1)
    return (x[:, 1::2] == 0).sum(1) > (x[:, ::3] == 1).sum(1)


def best_numpy(text: str, x: np.ndarray) -> Callable:
    """The fastest that we found: our own method, written out for one sentence and one shape."""
    rows, length = x.shape
    word, step = "u2" if length == 16 else "u8", max(1, _BLOCK // length)
    regions = np.arange(length) % 2 == 1, np.arange(length) % 3 == 0
    masks = [np.packbits(region).view(word) for region in regions]

    def count(block: np.ndarray, symbol: int) -> np.ndarray:
        bits = np.packbits(block == symbol).view(word).reshape(len(block), -1)
        ones = np.bitwise_count(bits if text == MAJORITY else bits & masks[symbol])
        return ones[:, 0] if length <= 64 else ones.sum(1, np.int32)

    def judge(block: np.ndarray) -> np.ndarray:
        assert block.max() < 4
        return count(block, 0) > count(block, 1)

    return lambda: np.concatenate([judge(x[i : i + step]) for i in range(0, rows, step)])


def packed() -> Iterator[Result]:
    for text, name in ((MAJORITY, "`#a > #b`"), (WITH_MOD, "two MODs")):
        for length in (16, 64, 2048, 10**6):
            x = letters(TOKENS // length, length)
            yield from race(
                f"Tensors: {name}, {len(x):,} × {length:,} uint8",
                call(program_for(text), x),
                ("NumPy", lambda text=text, x=x: plain(text, x), 5),
                ("NumPy, tuned for this input", best_numpy(text, x), 1),
                ("only reading", x.max, None),
            )


def other_shapes() -> Iterator[Result]:
    for name, text, x in (
        ("int64, 16,384 × 250", MAJORITY, letters(1 << 14, 250).astype(np.int64)),
        ("an odd length, 200,000 × 37", MAJORITY, letters(200_000, 37)),
        ("1,000 × 100", WITH_MOD, letters(1000, 100)),
        ("a batch of one, of 64", MAJORITY, letters(1, 64)),
        ("a batch of one, of 10⁴", MAJORITY, letters(1, 10**4)),
        ("one string of 10⁸, two MODs", WITH_MOD, letters(1, 10**8)),
    ):
        tokens = torch.from_numpy(x)
        yield from race(
            f"Tensors: {name}",
            call(program_for(text), x),
            ("NumPy", lambda text=text, t=tokens: torch.from_numpy(plain(text, t.numpy())), 1),
            ("torch", lambda text=text, t=tokens: plain(text, t), 1),
            ("only reading", x.max, None),
        )


def ragged() -> Iterator[Result]:
    for name, lengths in (
        ("0 to 100", _rng.integers(101, size=100_000)),
        ("mostly 20, a few 20,000", _rng.choice([20, 20_000], 1000, p=[0.99, 0.01])),
    ):
        x = letters(len(lengths), lengths.max())

        def masked(x: np.ndarray = x, lengths: np.ndarray = lengths) -> np.ndarray:
            inside = np.arange(x.shape[1]) < lengths[:, None]
            return ((x == 0) & inside).sum(1) > ((x == 1) & inside).sum(1)

        ours = call(program_for(MAJORITY), x, lengths)
        yield from race(f"Tensors: {len(x):,} rows of {name}", ours, ("NumPy", masked, 1))


def other_sentences() -> Iterator[Result]:
    alphabet, x = "abcdefghijklmnopqrstuvwxyz", letters(20_000, 128, 26)
    comparisons = [(*_rng.choice(26, 2, replace=False), _rng.integers(8, 12)) for _ in range(100)]
    text = " and ".join(f"#{alphabet[a]} < 2 #{alphabet[b]} + {k}" for a, b, k in comparisons)

    def compared() -> np.ndarray:
        counts = [(x == symbol).sum(1) for symbol in range(26)]
        return np.all([counts[a] < 2 * counts[b] + k for a, b, k in comparisons], axis=0)

    ours = call(program_for(text, alphabet), x)
    yield from race("Tensors: 100 comparisons, 20,000 × 128", ours, ("NumPy", compared, 1))

    y = letters(160, 10**5)
    for m, n in ((97, 89), (10_007, 9973)):

        def strided(m: int = m, n: int = n) -> np.ndarray:
            assert y.max() < 4  # else it would read hardly any token, and the program checks all
            return (y[:, ::m] == 0).sum(1) > (y[:, 1::n] == 1).sum(1)

        ours = call(program_for(f"#p[MOD^1_{m}(p) and Q_a(p)] > #p[MOD^2_{n}(p) and Q_b(p)]"), y)
        work = f"Tensors: moduli {m:,} and {n:,}, 160 × 10⁵"
        yield from race(work, ours, ("NumPy, checking the tokens", strided, 1))


def linear_classifier(weights: np.ndarray, device: Device = "cpu") -> Program:
    """The first of the three largest scores, for weights [words, 3]."""
    words = [f"w{index}" for index in range(len(weights))]
    e, n, c = (fologic.count(dict(zip(words, w, strict=True))) for w in weights.T.tolist())
    classifier = fologic.Classifier((e >= n) & (e >= c), (n > e) & (n >= c), (c > e) & (c > n))
    return compile_formula(classifier, words, device=device)


def words() -> Iterator[Result]:
    for size, shape, target in ((30_000, (16_384, 64), 10), (50_000, (1000, 500), 1)):
        weights = _rng.integers(-1000, 1000, (size, 3))
        x = _rng.integers(size, size=shape, dtype=np.int32)

        def gathered(weights: np.ndarray = weights, x: np.ndarray = x) -> np.ndarray:
            return weights[x].sum(1).argmax(1)[:, None] == range(3)

        def by_label(tables: np.ndarray = weights.T.copy(), x: np.ndarray = x) -> np.ndarray:  # noqa: B008
            return np.argmax([table.take(x).sum(1) for table in tables], 0)[:, None] == range(3)

        yield from race(
            f"Tensors: a linear classifier over {size:,} words, {shape[0]:,} × {shape[1]}",
            call(linear_classifier(weights), x),
            ("NumPy's gather and sum", gathered, target),
            ("NumPy, a gather a label", by_label, 1),
            ("only reading", x.max, None),
        )


def texts(lengths: np.ndarray, alphabet: str = "abcd") -> list[str]:
    codes = np.array([*map(ord, alphabet)], "<u4")[letters(1, lengths.sum(), len(alphabet))]
    text, ends = codes.tobytes().decode("utf-32-le"), lengths.cumsum().tolist()
    return [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def strings() -> Iterator[Result]:
    for name, alphabet, lengths, target in (
        ("100,000 of 64", "abcd", np.full(100_000, 64), 2),
        ("100,000 of 0 to 32", "abcd", _rng.integers(33, size=100_000), 2),
        ("1,000 of 0 to 100", "abcd", _rng.integers(101, size=1000), 2),
        ("one of 10⁷", "abcd", np.array([10**7]), 2),
        ("50,000 of 0 to 128, not ASCII", "αβ語🙂", _rng.integers(129, size=50_000), 2),
        (
            "20,000 of 0 to 200, 26 letters",
            "abcdefghijklmnopqrstuvwxyz",
            _rng.integers(201, size=20_000),
            2,
        ),
    ):
        rows, (a, b) = texts(lengths, alphabet), alphabet[:2]
        program = program_for(f'#"{a}" > #"{b}"', alphabet)
        yield from race(
            f"`accepts`: {name}",
            lambda program=program, rows=rows: program.accepts(rows),
            ("`str.count`", lambda r=rows, a=a, b=b: [s.count(a) > s.count(b) for s in r], target),
        )

    table = {f"w{index}": int(_rng.integers(-1000, 1000)) for index in range(50_000)}
    sentence, vocabulary = fologic.count(table) > 0, np.array(list(table), object)
    lists = _rng.choice(vocabulary, (10_000, 30)).tolist()
    yield from race(
        "`evaluate_many`: 10,000 lists of 30, over 50,000 words",
        lambda: evaluate_many(sentence, lists),
        ("a dict", lambda: [sum(table.get(word, 0) for word in row) > 0 for row in lists], 1),
    )


_LOOP = """
import sys
with open(sys.argv[1], encoding="utf-8") as lines:
    print("\\n".join(["true" if s.count("a") > s.count("b") else "false" for s in lines]))
"""


def files() -> Iterator[Result]:
    def output(*arguments: object) -> Callable:
        return lambda: subprocess.check_output([sys.executable, *map(str, arguments)])

    with TemporaryDirectory() as folder:
        path = Path(folder, "lines.txt")
        for name, lengths, target in (
            ("10⁶ lines of 64", np.full(10**6, 64), 2),
            ("4·10⁶ lines of 0 to 40", _rng.integers(41, size=4 * 10**6), 2),
        ):
            path.write_text("\n".join(texts(lengths)) + "\n")
            ours = output("-m", "fologic", "eval", MAJORITY, "--file", path)
            loop = "`str.count`", output("-c", _LOOP, path), target
            yield from race(f"`fologic eval --file`: {name}, with start-up", ours, loop)


def run() -> Iterator[Result]:
    for part in (packed, other_shapes, ragged, other_sentences, words, strings, files):
        yield from part()


if __name__ == "__main__":
    main(run)
