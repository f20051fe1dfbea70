"""One string at a time, and the start-up of the command."""

import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Result, compare, main
from fologic import evaluate, parse


def single_strings(length: int, target: float) -> Result:
    rng = random.Random(0)
    strings = ["".join(rng.choices("abcd", k=length)) for _ in range(1 + 640_000 // length)]
    majority = parse("#a > #b")

    def ours():
        return [evaluate(majority, s) for s in strings]

    def by_hand():
        return [s.count("a") > s.count("b") for s in strings]

    assert ours() == by_hand()
    return compare(f"`evaluate` in a loop, length {length:,}", ours, "`str.count`", by_hand, target)


def start_up() -> Result:
    def command(*arguments):
        return lambda: subprocess.run(arguments, check=True, capture_output=True)

    ours = command(Path(sys.executable).with_name("fologic"), "eval", "#a > #b", "aab")
    assert ours().stdout == b"true\n"
    lark = command(sys.executable, "-c", "import lark")
    return compare("Start-up of `fologic eval`", ours, "`import lark`", lark, 1 / 2)


def run() -> Iterator[Result]:
    yield single_strings(64, 1 / 4)
    yield single_strings(1_000_000, 1 / 4)
    yield start_up()


if __name__ == "__main__":
    main(run)
