"""Tensor programs on the CPU, through tensors, strings and files, beside hand-written code."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

import fologic
from benchmarks.harness import Result, best_times, main
from benchmarks.sentences import DYCK, MAJORITY, TWO_MODS
from fologic.batch import evaluate_many
from fologic.batch.engine import Engine
from fologic.batch.rows import Rows
from fologic.compiler import Program, compile_formula
from fologic.compiler.runtime.devices import Device
from fologic.logic.alphabet import Alphabet

FEW_SYMBOLS = {"`#a > #b`": MAJORITY, "two MODs": TWO_MODS}
IN_CACHE, IN_MEMORY = 1 << 23, 1 << 28  # bytes
READING = "only reading"
_BLOCK = 1 << 18
_rng = np.random.default_rng(0)


def race(work: str, ours: Callable, *rivals: tuple[str, Callable, float | None]) -> list[Result]:
    """A result for each (name, job, target). A job that does more than read must agree with us."""
    answers = np.asarray(ours())
    for name, job, _ in rivals:
        assert name == READING or np.array_equal(answers, job()), (work, name)
    seconds, *theirs = best_times(ours, *(job for _, job, _ in rivals), seconds=0.25)
    pairs = zip(rivals, theirs, strict=True)
    return [Result(work, name, seconds, taken, target) for (name, _, target), taken in pairs]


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
    """The fastest NumPy that we found, written out for one sentence and one shape."""
    rows, length = x.shape
    word, step = f"u{min(8, length // 8)}", max(1, _BLOCK // length)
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


def in_cache() -> Iterator[Result]:
    for name, text in FEW_SYMBOLS.items():
        for length in (8, 16, 32, 64, 2048, 10**6):
            x = letters(IN_CACHE // length, length)
            work = f"In the cache: {name}, {len(x):,} × {length:,} uint8"
            tuned = "NumPy, tuned for this input", best_numpy(text, x), 3
            yield from race(work, call(program_for(text), x), tuned)


def in_memory() -> Iterator[Result]:
    narrow = letters(1, IN_MEMORY)[0]
    wide = narrow[: IN_MEMORY // 8].astype(np.int64)
    for name, text in FEW_SYMBOLS.items():
        program = program_for(text)
        for flat, length, is_ragged in (
            *((narrow, length, False) for length in (64, 65, 500, IN_MEMORY)),
            *((narrow, length, True) for length in (100, 300, 3000)),
            *((wide, length, False) for length in (37, 250)),
            (wide, 128, True),
        ):
            x = flat[: len(flat) // length * length].reshape(-1, length)
            lengths = [_rng.integers(length + 1, size=len(x))] * is_ragged
            work = f"256 MB: {name}, rows of {'0 to ' * is_ragged}{length:,} {x.dtype}"
            yield from race(work, call(program, x, *lengths), (READING, x.max, 0.6))


def small() -> Iterator[Result]:
    for name, text, x in (
        ("1,000 × 100", TWO_MODS, letters(1000, 100)),
        ("a batch of one, of 64", MAJORITY, letters(1, 64)),
        ("a batch of one, of 10⁴", MAJORITY, letters(1, 10**4)),
    ):
        tokens = torch.from_numpy(x)
        yield from race(
            f"Tensors: {name}",
            call(program_for(text), x),
            ("NumPy", lambda text=text, t=tokens: torch.from_numpy(plain(text, t.numpy())), 1),
            ("torch", lambda text=text, t=tokens: plain(text, t), 1),
        )


def dyck_by_cumsum(x: np.ndarray) -> Callable:
    """In the narrowest type, and in blocks of rows that fit the cache."""
    dtype, step = np.min_scalar_type(-x.shape[1] - 1), max(1, _BLOCK // x.shape[1])

    def judge(block: np.ndarray) -> np.ndarray:
        depths = (1 - 2 * block.view(np.int8)).cumsum(1, dtype)
        return (depths.min(1) >= 0) & (depths[:, -1] == 0)

    return lambda: np.concatenate([judge(x[i : i + step]) for i in range(0, len(x), step)])


def order() -> Iterator[Result]:
    program = program_for(DYCK, "ab")
    for length, target in ((16, 5), (100, 5), (500, 5), (4000, 5), (IN_CACHE, 2)):
        x = letters(IN_CACHE // length, length, 2)
        x[::2] = np.arange(length) >= length // 2  # so that half are accepted
        work = f"Order: Dyck-1, {len(x):,} × {length:,}"
        yield from race(work, call(program, x), ("`np.cumsum`", dyck_by_cumsum(x), target))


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


def packed_gather(weights: np.ndarray, x: np.ndarray) -> Callable:
    """The fastest NumPy that we found: a word's three weights are one integer, read once."""
    shifts, step = np.arange(3)[:, None] * 21, _BLOCK // 8 // x.shape[1]
    table = ((weights.T + 1000) << shifts).sum(0)

    def sums(block: np.ndarray) -> np.ndarray:
        assert block.view(f"u{block.itemsize}").max() < len(table)
        return np.einsum("ij->i", table.take(block, mode="clip"))

    def judge() -> np.ndarray:
        packed = np.concatenate([sums(x[i : i + step]) for i in range(0, len(x), step)])
        e, n, c = packed >> shifts & (1 << 21) - 1
        return np.stack([(e >= n) & (e >= c), (n > e) & (n >= c), (c > e) & (c > n)], 1)

    return judge


def on_threads(count: int, job: Callable) -> Callable:
    def run() -> object:
        torch.set_num_threads(count)
        answers = job()
        torch.set_num_threads(1)
        return answers

    return run


def words() -> Iterator[Result]:
    weights = _rng.integers(-1000, 1000, (30_000, 3))
    program, name = linear_classifier(weights), "a linear classifier over 30,000 words"
    for shape, dtype in (((16_384, 64), "int32"), ((50_000, 20), "int64"), ((2000, 500), "int32")):
        x = _rng.integers(len(weights), size=shape, dtype=dtype)
        work = f"Tensors: {name}, {shape[0]:,} × {shape[1]} {dtype}"
        yield from race(work, call(program, x), ("NumPy, tuned", packed_gather(weights, x), 3))
    for work, job in (
        (name, call(program, _rng.integers(len(weights), size=(1 << 18, 64), dtype=np.int16))),
        ("Dyck-1", call(program_for(DYCK, "ab"), letters(1 << 19, 100, 2))),
    ):
        yield from race(f"Two threads: {work}", on_threads(2, job), ("one thread", job, 1.5))


def compiling() -> Iterator[Result]:
    rows = Rows(letters(8, 500), np.arange(8))
    for name, text in {**FEW_SYMBOLS, "Dyck-1": DYCK}.items():
        start = time.perf_counter()
        Engine([fologic.parse(text)], Alphabet("abcd"), patience=0).run(rows)
        yield Result(f"Compiling: {name}", "the limit", time.perf_counter() - start, 0.1, 1)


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


def patterns() -> Iterator[Result]:
    for pattern in ("[abcd]*abc[abcd]*", "[bcd]*a[bcd]*a[abcd]*", "[bcd]*(a[bcd]*a[bcd]*)*"):
        language, matches = fologic.regex(pattern), re.compile(pattern).fullmatch
        for count, longest in ((100_000, 60), (1000, 5000)):
            rows = texts(_rng.integers(longest + 1, size=count))
            yield from race(
                f"`evaluate_many`: `re:{pattern}`, {count:,} of 0 to {longest:,}",
                partial(evaluate_many, language, rows),
                ("`re.fullmatch`", lambda m=matches, rows=rows: [bool(m(s)) for s in rows], 1),
            )


_LOOP = r"""
import itertools, re, sys
shown, steps = ("false", "true"), {{"a": 1, "b": -1}}.get
depths = lambda s: itertools.accumulate(map(steps, s), initial=0)
contains, even = re.compile(r"[ab]*abba[ab]*\n").fullmatch, re.compile(r"b*(ab*ab*)*\n").fullmatch
tokens = re.compile(r"\[sep\]|\w+|\S").findall
with open(sys.argv[1], encoding="utf-8") as lines:
    print("\n".join([{} for s in lines]))
"""
_COUNT = '"true" if s.count("a") > s.count("b") else "false"'
_CLASSIFIER = """
let entailment := #"no" = 0; let neutral := #"no" = 1; let contradiction := #"no" > 1;
"""


def files() -> Iterator[Result]:
    def output(*arguments: object) -> Callable:
        return lambda: subprocess.check_output([sys.executable, *map(str, arguments)])

    def up_to(longest: int, count: int, alphabet: str = "ab") -> list[str]:
        return texts(_rng.integers(longest + 1, size=count), alphabet)

    vocabulary = np.array(["no", "a", "[SEP]", "Dog,", *(f"word{k}" for k in range(5000))], object)
    drawn = vocabulary[(len(vocabulary) ** _rng.random((500_000, 16))).astype(int) - 1]
    rows, lines = [*map(" ".join, drawn)], up_to(80, 2 * 10**6)
    cases = [
        ("10⁶ lines of 64", texts(np.full(10**6, 64)), [MAJORITY], _COUNT),
        ("4·10⁶ lines of 0 to 40", up_to(40, 4 * 10**6, "abcd"), [MAJORITY], _COUNT),
        ("2·10⁶ lines, containing abba", lines, ["re:[ab]*abba[ab]*"], "shown[bool(contains(s))]"),
        ("2·10⁶ lines, with even a's", lines, ["re:b*(ab*ab*)*"], "shown[bool(even(s))]"),
        (
            "2·10⁶ lines, Dyck-1",
            lines,
            [DYCK],
            'shown[s.count("a") == s.count("b") and min(depths(s[:-1])) >= 0]',
        ),
        (
            "250,000 lines, every prefix",
            lines[:250_000],
            [MAJORITY, "--prefixes"],
            '" ".join([shown[depth > 0] for depth in depths(s[:-1])])',
        ),
        (
            "500,000 lines of 16 words",
            rows,
            ['#"no" > #a', "--words"],
            'shown[(w := s.split()).count("no") > w.count("a")]',
        ),
        (
            "500,000 NLI rows, by a classifier",
            rows,
            [_CLASSIFIER],
            '("entailment", "neutral", "contradiction")[min(2, tokens(s.lower()).count("no"))]',
        ),
    ]
    with TemporaryDirectory() as folder:
        path = Path(folder, "lines.txt")
        for name, strings, arguments, by_hand in cases:
            path.write_text("\n".join(strings) + "\n")
            ours = output("-m", "fologic", "eval", *arguments, "--file", path)
            target = 2 if by_hand is _COUNT else 1
            loop = "a script by hand", output("-c", _LOOP.format(by_hand), path), target
            yield from race(f"`fologic eval --file`: {name}, with start-up", ours, loop)


def run() -> Iterator[Result]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    for part in (
        in_cache,
        in_memory,
        small,
        order,
        other_sentences,
        words,
        strings,
        patterns,
        files,
        compiling,
    ):
        yield from part()
    torch.set_num_threads(threads)


if __name__ == "__main__":
    main(run)
