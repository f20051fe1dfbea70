"""Input past a limit is refused quickly, in a process whose memory and time are capped."""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from fologic.cli import main

MEMORY = 3 << 30
SECONDS_EACH = 30  # of CPU time; a cap against hangs, far above what any takes

BITS = [f"x{k}" for k in range(40)]
GUARDS = " and ".join(f"({x} = 0 or {x} = {2**k})" for k, x in enumerate(BITS))
DOUBLING = "".join(f"let f{k + 1}(x) := f{k}(2x + 1) and f{k}(3x);" for k in range(60))
CHOICES = " + ".join(f"if(#a > {k}#b, #c, {k})" for k in range(40))
OFFSETS = " and ".join(f"Q_a(p-{k})" for k in range(1, 600))
KNAPSACK = " + ".join(f'{pow(3, 50 + k, 10**12)}#"w{k}"' for k in range(60))
AT_MOST_ONCE = " and ".join(f'#"w{k}" <= 1' for k in range(60))
WEIGHTED = " + ".join(f'{k + 1}#"w{k}"' for k in range(80))
ANBN = "#a = #b and forall p. Q_a(p) -> #q<p[Q_b(q)] = 0"
EVERY_499_AND_503 = 're"(b*(ab*){499})*" and re"(a*(ba*){503})*"'
MANY_LETTERS = "".join(f"{c}{{0,{k}}}" for k, c in enumerate("abcdefghijklmnopqrstuvwxyz", 1))
PRIMES = [n for n in range(2, 44) if all(n % m for m in range(2, n))]
ANY_MULTIPLE = " or ".join(f"(exists p. MOD^0_{m}(p) and Q_a(p))" for m in PRIMES)
MULTIPLES = " and ".join(f're"(.{{{m}}})+"' for m in (101, 103, 107))
LONG_PERIOD = "#p[MOD^0_1000003(p)] > 0"


def layers(count):
    return "(" * count + "#a > 0" + "".join(f" <-> #b > {k % 3})" for k in range(count))


def cases(count):
    return " or ".join(f"#a = {k} and #b = {k}" for k in range(count))


def labelled(strings):
    return "".join(json.dumps({"string": s, "label": k % 2}) + "\n" for k, s in enumerate(strings))


SYMBOLS = "".join(map(chr, range(0x4E00, 0x4E00 + 2100)))
FILES = {
    "strings.jsonl": labelled("ab"),
    "symbols.jsonl": labelled([SYMBOLS, SYMBOLS[1:]]),
    "rows.csv": "premise,hypothesis,label\n"
    + "".join(f"A dog runs.,It is moving.,{label}\n" for label in "enc"),
    "model.py": "def accept(strings): return [True] * len(strings)",
    "wide.foc": f'let entailment := {2**70}#"no" > {2**70 + 1}#"way" + 1;'
    "let neutral := not entailment; let contradiction := false;",
    "spies.txt": "".join(f"P{k} is a spy. No spy is a vet. " for k in range(1001)),
    "wide.cnf": "p cnf 3000 3000\n" + "".join(f"{k} 0\n" for k in range(1, 3001)),
    "cell.csv": f"premise,hypothesis,label\n{'x' * 131_073},It is moving.,e\n",
    "title.csv": "A title\n" * 20 + "premise,hypothesis,label\nA dog runs.,It is moving.,e\n",
}
MODELS = {
    "shallow": [layers(0)],
    "deep": [layers(30)],
    "causal": ["#a > 0", "--causal", "--max-length", 10**5],
}
WIDE_AND_LONG = [f"({cases(150)}) and {LONG_PERIOD}", "--max-length", 10**7]
AUDIT = ["audit", "#a > #b", "model.py:accept"]

PAST_A_LIMIT = [
    ("digits", ["eval", "#a > " + "9" * 3001, "a"]),
    ("bits", ["eval", f"let n := {'9' * 2000}; #a > n * n", "a"]),
    ("expand", ["eval", f"let f0(x) := x > #a; {DOUBLING} f60(1)", "a"]),
    ("too large", ["eval", f"exists {', '.join(BITS)}. {GUARDS} and #a = {'+'.join(BITS)}", "a"]),
    ("300 levels", ["eval", "⋁_{i=1}^1 " + "¬" * 5000 + "⊤", "a"]),
    ("offset", ["eval", "exists p. Q_a(p-1001)", "a"]),
    ("600 rows", ["eval", f"exists p. {OFFSETS}", "a", "--explain"]),
    ("500", ["eval", " or ".join(f"#a = {k}" for k in range(501)), "a", "--explain"]),
    ("steps", ["normalize", f"{CHOICES} = #d", "--textbook"]),
    ("MOD atoms", ["sat", f"#a = 0 and ({ANY_MULTIPLE})"]),
    ("MOD atoms", ["normalize", ANY_MULTIPLE, "--format", "smtlib"]),
    ("100,000,000", ["sat", "#a = 1000000000000", "-o", "out"]),
    ("time", ["sat", f"{KNAPSACK} = {15 * 10**12} and {AT_MOST_ONCE}", "--words", "--timeout", 1]),
    ("4,000 digits", ["sat", f"#a = {'9' * 2500} and #b = {'9' * 2500}#a"]),
    ("10,000,000", ["sat", "#a = 20000000 and exists p. Q_b(p) and Q_a(p-1)"]),
    ("1,000,000", ["sample", "#a > #b", "--lengths", "1000001-1000002"]),
    ("billion", ["sample", "#a > #b", "--rows", 10**9, "-o", "out"]),
    ("100,000", ["sample", ANBN, "--rows", 2, "--lengths", "300000-300000", "-o", "out"]),
    ("up to 48,", ["sample", f"{WEIGHTED} = 77 and {ANBN}", "--words", "--lengths", "60000-60000"]),
    ("100,000 symbols", [*AUDIT, "--max-length", 10**6]),
    ("10,000,000 queries", [*AUDIT, "--budget", 10**8]),
    ("symbols in all", [*AUDIT, "--budget", 10**5, "--max-length", 10**5]),
    ("20,000 states", ["eval", "re:[ab]*a[ab]{30}", "a"]),
    ("3,000,000 steps", ["eval", "re:((a{999}){999}){999}", "a"]),
    ("100,000 symbols", ["eval", "re:[\1-\U0010ffff]", "a"]),
    ("10,000,000 steps", ["expressible", "re:(a|b{30}|c{31}){30}"]),
    ("limits of memory", ["sat", f're"{MANY_LETTERS}" and {MULTIPLES}']),
    ("20,000 states", ["sat", f"{EVERY_499_AND_503} and #a = #b + 1"]),
    ("precision", ["compile", "#a > #b", "--max-length", 10**12, "-o", "out"]),
    ("position", ["compile", "exists p. MOD^0_999999937(p)", "--max-length", 10**9, "-o", "out"]),
    ("layers", ["compile", layers(1002), "-o", "out"]),
    (
        "parameters",
        ["compile", f"({cases(600)}) and {LONG_PERIOD}", "--max-length", 10**8, "-o", "out"],
    ),
    ("ONNX", ["compile", *WIDE_AND_LONG, "-o", "out", "--onnx", "out.onnx"]),
    ("out of memory", ["run", "causal", "--stock", "a" * 10**5]),
    ("at most 1,024", ["run", "shallow", "a" * 1025]),
    ("200 tokens", ["run", "shallow", "a" * 201, "--plot", "out.png"]),
    ("24 panels", ["run", "deep", "a", "--plot", "out.png"]),
    ("20,000,000", ["train", "symbols.jsonl", "--width", 128, "--period", 256, "-o", "out"]),
    ("2,048", ["train", "symbols.jsonl", "--layers", 2, "--period", 1, "-o", "out"]),
    ("128", ["train", "strings.jsonl", "--width", 4096, "-o", "out"]),
    *(
        (f"limit is {most}", ["train", "strings.jsonl", f"--{size}", most + 1, "-o", "out"])
        for size, most in {"layers": 8, "hidden": 512, "period": 256, "bits": 8}.items()
    ),
    ("1,000", ["theorem", "--depth", 1001]),
    ("1,000,000,000", ["theorem", "--depth", 1000]),
    ("8,192", ["theorem", "--width", 10**6]),
    ("512", ["theorem", "--width", 1000, "--engine", "sentence"]),
    ("strings", ["theorem", "--exhaustive", "--width", 50]),
    ("64 bits", ["theorem", "--exhaustive", "--width", 4, "--classifier", "wide.foc"]),
    ("2,048", ["theorem", "--random", 1, "--width", 5000]),
    ("undecided", ["prove", "--lemma", 8, "--timeout", 0.001]),
    ("1,000", ["nli", "negate", "rows.csv", "--depth", 10**6, "-o", "out"]),
    ("2,000", ["nlsat", "generate", "--variables", 10**6, "-o", "out"]),
    ("100,000", ["nlsat", "generate", "--variables", 10, "--ratio", 10**6, "-o", "out"]),
    ("words for 100", ["nlsat", "generate", "--fragment", "rcl", "--variables", 101, "-o", "out"]),
    ("5,000 tries", ["nlsat", "generate", "--variables", 10, "--ratio", 0.1, "-o", "out"]),
    ("ground clauses", ["nlsat", "check", "spies.txt"]),
    ("2,240", ["nlsat", "check", "wide.cnf", "--render", "grl"]),
    ("2,400", ["nlsat", "check", "wide.cnf", "--render", "ruletaker"]),
    ("words for 100", ["nlsat", "check", "wide.cnf", "--render", "rcl"]),
]
BAD_INPUT = [
    ("too long", ["nli", "negate", "cell.csv", "-o", "out.csv"]),
    ("column is missing", ["nli", "negate", "title.csv", "-o", "out.csv"]),
    ("2 to 5", ["nlsat", "generate", "--variables", 10, "--literals", 6, "-o", "out"]),
]


def run(*command):
    return CliRunner().invoke(main, [*map(str, command)], catch_exceptions=False)


def go_past_each_limit():
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")
    for name, arguments in MODELS.items():
        assert run("compile", *arguments, "-o", name).exit_code == 0
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    for status, refusals in [(3, PAST_A_LIMIT), (2, BAD_INPUT)]:
        for cause, command in refusals:
            deadline = int(time.process_time()) + SECONDS_EACH
            resource.setrlimit(resource.RLIMIT_CPU, (deadline, resource.RLIM_INFINITY))
            result = run(*command)
            assert result.exit_code == status, (command[0], result.stderr)
            assert cause in result.stderr, (command[0], result.stderr)
            assert not any(Path().glob("out*"))


def test_each_limit_is_a_quick_refusal(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")  # a driver maps more than the cap
    subprocess.run([sys.executable, __file__], cwd=tmp_path, check=True)


@pytest.mark.parametrize("step", ["ParquetFile", "write_table"])
def test_arrow_out_of_memory_does_not_blame_the_file(tmp_path, monkeypatch, step):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

    def fail(*arguments, **options):
        raise pyarrow.ArrowMemoryError("realloc failed")

    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(FILES["rows.csv"])
    assert run("nli", "negate", "rows.csv", "--depth", 0, "-o", "once.parquet").exit_code == 0
    monkeypatch.setattr(parquet, step, fail)
    result = run("nli", "negate", "once.parquet", "-o", "out.parquet")
    assert result.exit_code == 3 and "out of memory" in result.stderr
    assert not any(Path().glob("out*"))


if __name__ == "__main__":
    go_past_each_limit()
