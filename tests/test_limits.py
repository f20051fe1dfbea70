"""Input past a limit is refused quickly, in a process whose memory and time are capped."""

import resource
import subprocess
import sys
import time
from pathlib import Path

from click.testing import CliRunner

from fologic.cli import main

MEMORY = 3 << 30
SECONDS_EACH = 30  # of CPU time; a cap against hangs, far above what any takes

BITS = [f"x{k}" for k in range(40)]
GUARDS = " and ".join(f"({x} = 0 or {x} = {2**k})" for k, x in enumerate(BITS))
DOUBLING = "".join(f"let f{k + 1}(x) := f{k}(2x + 1) and f{k}(3x);" for k in range(60))
CHOICES = " + ".join(f"if(#a > {k}#b, #c, {k})" for k in range(40))

PAST_A_LIMIT = [
    ("digits", ["eval", "#a > " + "9" * 3001, "a"]),
    ("bits", ["eval", f"let n := {'9' * 2000}; #a > n * n", "a"]),
    ("expand", ["eval", f"let f0(x) := x > #a; {DOUBLING} f60(1)", "a"]),
    ("too large", ["eval", f"exists {', '.join(BITS)}. {GUARDS} and #a = {'+'.join(BITS)}", "a"]),
    ("500", ["eval", " or ".join(f"#a = {k}" for k in range(501)), "a", "--explain"]),
    ("steps", ["normalize", f"{CHOICES} = #d", "--textbook"]),
    ("100,000,000", ["sat", "#a = 1000000000000", "-o", "out"]),
    ("1,000,000", ["sample", "#a > #b", "--lengths", "1000001-1000002"]),
    ("precision", ["compile", "#a > #b", "--max-length", 10**12, "-o", "out"]),
    ("position", ["compile", "exists p. MOD^0_999999937(p)", "--max-length", 10**9, "-o", "out"]),
    ("128", ["train", "strings.jsonl", "--width", 4096, "-o", "out"]),
    ("1,000", ["theorem", "--depth", 1001]),
    ("1,000,000,000", ["theorem", "--depth", 1000]),
    ("8,192", ["theorem", "--width", 10**6]),
    ("512", ["theorem", "--width", 1000, "--engine", "sentence"]),
    ("strings", ["theorem", "--exhaustive", "--width", 50]),
    ("2,048", ["theorem", "--random", 1, "--width", 5000]),
    ("1,000", ["nli", "negate", "rows.csv", "--depth", 10**6, "-o", "out"]),
    ("2,000", ["nlsat", "generate", "--variables", 10**6, "-o", "out"]),
    ("100,000", ["nlsat", "generate", "--variables", 10, "--ratio", 10**6, "-o", "out"]),
]


def go_past_each_limit():
    Path("strings.jsonl").write_text('{"string": "a", "label": 1}\n{"string": "b", "label": 0}\n')
    rows = "".join(f"A dog runs.,It is moving.,{label}\n" for label in "enc")
    Path("rows.csv").write_text(f"premise,hypothesis,label\n{rows}")
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    for cause, command in PAST_A_LIMIT:
        deadline = int(time.process_time()) + SECONDS_EACH
        resource.setrlimit(resource.RLIMIT_CPU, (deadline, resource.RLIM_INFINITY))
        result = CliRunner().invoke(main, [*map(str, command)], catch_exceptions=False)
        assert result.exit_code == 3 and cause in result.stderr, (command[0], result.stderr)
        assert not Path("out").exists()


def test_each_limit_is_a_quick_refusal(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")  # a driver maps more than the cap
    subprocess.run([sys.executable, __file__], cwd=tmp_path, check=True)


if __name__ == "__main__":
    go_past_each_limit()
