"""Random sentences get the same verdicts from every back end.

The suite runs a few hundred. For more, with `ordered` for sentences with order:
`python -m tests.test_agreement FIRST_SEED LAST_SEED [ordered]`.
"""

import random
import sys
from collections import Counter
from contextlib import suppress

import pytest
import torch

from fologic import LimitError, UndecidedError, evaluate, parse, reference, witness
from fologic.batch.engine import Engine
from fologic.batch.rows import Rows
from fologic.checker.counts.encoding import Encoding
from fologic.checker.counts.space import Space
from fologic.checker.solver import Solver
from fologic.circuit import to_circuit
from fologic.circuit.stages import has_order
from fologic.circuit.sweeps import is_causal
from fologic.compiler import compile_formula, to_transformer
from fologic.compiler.program.runner import Runner
from fologic.deadline import Deadline
from tests.generators import random_ordered, random_sentence, random_string

LONGEST = 6
TRANSFORMER_SHARE = 20


def z3_verdicts(sentence, strings):
    """Z3's answer to "is this string's tally a model?", for each string."""
    encoding = Encoding(Space(to_circuit(sentence), "abc", LONGEST))
    solver, cells = Solver(encoding.lines(), Deadline()), encoding.space.cell_at()
    for string in strings:
        found = Counter(zip(cells.tolist(), string, strict=False))
        pins = [
            f"(= {name} {sum(found[cell, symbol] for symbol in symbols)})"
            for cell, block in enumerate(encoding.space.sectors)
            for name, symbols in zip(encoding.tally[cell], block.classes.values(), strict=True)
        ]
        yield solver.satisfiable(f"(and true (= n {len(string)}) {' '.join(pins)})")


def native_verdicts(sentence, alphabet, strings, rng):
    """Beside longer strings, so that every shape of kernel is met, with one compilation."""
    longest = rng.choice([LONGEST, 16, 30, 64, 100, 300])
    more = [random_string(rng, longest=longest) for _ in range(rng.choice([1, 4, 7]))]
    rows = Rows(*(part.numpy() for part in alphabet.encode(strings + more)))
    found = Engine([sentence], alphabet, patience=0).run(rows, check=True)[:, 0].tolist()
    assert found[len(strings) :] == [*map(sentence.decide, more)], f"{sentence} on {more}"
    return found[: len(strings)]


def check_witness(sentence, strings, expected, longest):
    shortest = witness(sentence, "abc", max_length=longest)
    assert shortest is None or reference.evaluate(sentence, shortest.tokens()), sentence
    for string, accepted in zip(strings, expected, strict=True):
        assert not accepted or (shortest and shortest.length <= len(string)), sentence


def check(seed, ordered=False):
    """What kinds of case the seed gave."""
    rng = random.Random(seed)
    depth = rng.choice([2, 3, 3])
    causal = seed % 2 == 0  # so every seed that is meant for the transformer is
    drawn = random_ordered(rng, depth, causal=causal) if ordered else random_sentence(rng, depth)
    sentence = parse(str(drawn))
    circuits = [to_circuit(sentence)]
    strings = [random_string(rng, longest=LONGEST) for _ in range(4)]
    expected = [reference.evaluate(sentence, string) for string in strings]
    program = compile_formula(sentence, "abc", device="cpu")
    batch = program.alphabet.encode(strings)
    verdicts = {
        "normal form": [evaluate(sentence, string) for string in strings],
        "NumPy": program(*batch).tolist(),
        "native kernels": native_verdicts(sentence, program.alphabet, strings, rng),
        "GPU kernels": Runner(program.plan, torch.device("cpu"))(*batch)[:, 0].tolist(),
    }
    kinds = ["both verdicts"] * (len(set(expected)) == 2)
    if not has_order(circuits):
        verdicts["Z3"] = list(z3_verdicts(sentence, strings))
    if ordered or seed % TRANSFORMER_SHARE == 0:
        with suppress(*[UndecidedError] * ordered):
            check_witness(sentence, strings, expected, LONGEST if ordered else None)
            kinds.append("witness")
    if seed % TRANSFORMER_SHARE == 0 and is_causal(circuits):
        with suppress(LimitError):
            model = to_transformer(sentence, "abc", max_length=LONGEST, device="cpu")
            verdicts["transformer"] = (model(*batch) > 0).tolist()
    for back_end, found in verdicts.items():
        assert found == expected, f"{back_end}, seed {seed}: {sentence} on {strings}"
    return [*verdicts, *kinds]


@pytest.mark.parametrize("first", [0, 200])
def test_back_ends_agree(first):
    kinds = Counter(kind for seed in range(first, first + 200) for kind in check(seed))
    assert kinds["both verdicts"] > 60 and kinds["transformer"] >= 8


def test_back_ends_agree_on_order():
    kinds = Counter(kind for seed in range(120) for kind in check(seed, ordered=True))
    assert kinds["both verdicts"] > 30 and kinds["witness"] > 110 and kinds["transformer"] >= 3


if __name__ == "__main__":
    seeds, ordered = range(*map(int, sys.argv[1:3])), sys.argv[3:] == ["ordered"]
    print(Counter(kind for seed in seeds for kind in check(seed, ordered)))
