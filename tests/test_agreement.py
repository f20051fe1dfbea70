"""Random sentences get the same verdicts from every back end.

The suite runs a few hundred. For more: `python -m tests.test_agreement FIRST_SEED LAST_SEED`.
"""

import random
import sys
from collections import Counter

import pytest
import torch

from fologic import LimitError, evaluate, parse, reference, witness
from fologic.batch.plan import plan_of
from fologic.checker.counts.encoding import Encoding
from fologic.checker.counts.space import Space
from fologic.checker.solver import Solver
from fologic.circuit import to_circuit
from fologic.compiler import compile_formula, to_transformer
from fologic.compiler.program.runner import Runner
from fologic.deadline import Deadline
from tests.generators import random_sentence, random_string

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


def check(seed):
    """What kinds of case the seed gave."""
    rng = random.Random(seed)
    sentence = parse(str(random_sentence(rng, rng.choice([2, 3, 3]))))
    strings = [random_string(rng, longest=LONGEST) for _ in range(4)]
    expected = [reference.evaluate(sentence, string) for string in strings]
    program = compile_formula(sentence, "abc", device="cpu")
    batch = program.alphabet.encode(strings)
    plan = plan_of([sentence], program.alphabet)
    verdicts = {
        "normal form": [evaluate(sentence, string) for string in strings],
        "Z3": list(z3_verdicts(sentence, strings)),
        "tensor program": program(*batch).tolist(),
        "GPU kernels": Runner(plan, torch.device("cpu"))(*batch)[:, 0].tolist(),
    }
    if seed % TRANSFORMER_SHARE == 0:
        try:
            model = to_transformer(sentence, "abc", max_length=LONGEST, device="cpu")
            verdicts["transformer"] = (model(*batch) > 0).tolist()
        except LimitError:
            pass
        shortest = witness(sentence, "abc")
        assert shortest is None or reference.evaluate(sentence, shortest.tokens()), seed
        for string, accepted in zip(strings, expected, strict=True):
            assert not accepted or (shortest and shortest.length <= len(string)), seed
    for back_end, found in verdicts.items():
        assert found == expected, f"{back_end}, seed {seed}: {sentence} on {strings}"
    return [*verdicts, *["both verdicts"] * (len(set(expected)) == 2)]


@pytest.mark.parametrize("first", [0, 200])
def test_back_ends_agree(first):
    kinds = Counter(kind for seed in range(first, first + 200) for kind in check(seed))
    assert kinds["both verdicts"] > 60 and kinds["transformer"] >= 8


if __name__ == "__main__":
    print(Counter(kind for seed in range(*map(int, sys.argv[1:])) for kind in check(seed)))
