"""Compiled transformers: the linear-time path beside the stock pass, by each interface.

The comparison with Tracr needs an environment of its own: see `benchmarks/peers/beside_tracr.py`.
"""

import random
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

import fologic
from benchmarks.harness import Result, best_times, compare, main
from fologic.compiler import to_transformer

LANGUAGES = {
    "majority": ("`#a > #b`", "#a > #b", "ab"),
    "three_equal": ("`#a = #b = #c`", "#a = #b = #c", "abc"),
    "alternating": ("`(ab)*`", "#a = #b ∧ ∀p. Q_a(p) ↔ MOD^1_2(p)", "ab"),
}
CAUSAL = {
    "dyck": ("Dyck-1", "#a = #b ∧ ∀p. #q≤p[Q_a(q)] ≥ #q≤p[Q_b(q)]", "ab"),
    "no_bb": ("no bb", "∀p. ¬(Q_b(p-1) ∧ Q_b(p))", "ab"),
}
ALTA_PARAMETERS = {"majority": 449, "three_equal": 4768, "alternating": 7077}  # at length 64


def near_the_boundary(alphabet, length, rows):
    """The alphabet repeated, and in every other row the same with one symbol changed."""
    rng = random.Random(0)
    strings = []
    for row in range(rows):
        string = list((alphabet * length)[:length])
        if row % 2:
            place = rng.randrange(length // len(alphabet)) * len(alphabet) + 1
            string[place] = alphabet[0]
        if row % 4 > 1:
            rng.shuffle(string)
        strings.append("".join(string))
    return strings


def run():
    for language, (title, text, alphabet) in (LANGUAGES | CAUSAL).items():
        sentence = fologic.parse(text)
        build = partial(to_transformer, sentence, alphabet, device="cpu")
        if language in ALTA_PARAMETERS:
            assert build(max_length=64).parameter_count < ALTA_PARAMETERS[language]
        for length, rows in ((96, 500), (3000, 4)):
            model, strings = build(max_length=length), near_the_boundary(alphabet, length, rows)
            expected = [fologic.evaluate(sentence, string) for string in strings]
            tokens, _ = model.alphabet.encode(strings)
            assert (model(tokens) > 0).tolist() == model.accepts(strings).tolist() == expected
            stock, size = partial(model, tokens), f"{title}, {rows} strings of {length:,}"
            for name, job in (("linear_time", tokens), ("accepts", strings)):
                ours = partial(getattr(model, name), job)
                yield compare(f"`{name}`, {size}", ours, "the stock forward pass", stock)
        yield _long_string(title, sentence, build(max_length=10**6), alphabet)
    yield _command_line()


def _long_string(title, sentence, model, alphabet):
    """Linear time: one long string costs about as much as its ten parts."""
    strings = near_the_boundary(alphabet, 999_996, 2)
    assert model.accepts(strings).tolist() == [fologic.evaluate(sentence, s) for s in strings]
    tokens, _ = model.alphabet.encode(strings[:1])
    whole, parts = partial(model.linear_time, tokens), tokens.tensor_split(10, dim=1)
    times = best_times(whole, lambda: [model.linear_time(part) for part in parts])
    return Result(f"`linear_time`, {title}, a string of 10⁶", "ten of 10⁵", *times, target=1 / 2)


def _command_line():
    _, text, alphabet = LANGUAGES["alternating"]
    with TemporaryDirectory() as folder:
        to_transformer(fologic.parse(text), alphabet, max_length=512, device="cpu").save(folder)
        file = Path(folder, "strings.txt")
        file.write_text("\n".join(near_the_boundary(alphabet, 512, 2000)))
        command = [sys.executable, "-m", "fologic", "run", folder, "--file", file, "--device=cpu"]
        outputs = set()

        def job(*options):
            outputs.add(
                subprocess.run([*command, *options], capture_output=True, check=True).stdout
            )

        times = best_times(job, partial(job, "--stock"), rounds=2)
    assert len(outputs) == 1
    return Result("`fologic run --file`, `(ab)*`, 2,000 lines of 512", "with `--stock`", *times)


if __name__ == "__main__":
    torch.set_num_threads(1)
    main(run)
