"""The stages of T′ on each target, against the specification. Triton runs in its interpreter."""

import copy
import random
from importlib import import_module

import pytest
import torch

from fologic import Classifier, parse
from fologic.compiler.negation import Construction, KernelEngine, engines
from fologic.proofs.properties.faults import FAULTS, with_fault
from tests.compiler.negation import specification

PREFIX_SETS = [["a"], ["ab", "c"], ["aab"], ["ab", "ac"]]
WEIGHING = Classifier.parse("""
    let score := #{a: 5, b: -3, c: 2, *: -1} + 7#p[MOD^1_3(p) and Q_c(p)]
        - 6#p[MOD^0_2(p) and Q_a(p)];
    let entailment := score > 2;
    let neutral := -2 <= score <= 2;
    let contradiction := score < -2;
""")


@pytest.fixture(params=["stages", "native", "fused"])
def t_prime(request):
    """Builds T′ with its stages on one target."""
    if request.param == "fused":
        pytest.importorskip("triton")
    module = import_module(f"fologic.compiler.negation.{request.param}")
    stages = getattr(
        module, {"native": "NativeStages", "fused": "FusedStages"}.get(request.param, "Stages")
    )
    device = "cuda" if request.param != "native" and torch.cuda.is_available() else "cpu"

    def build(*arguments, fault=None):
        engine = type("Engine", (with_fault(KernelEngine, fault),), {"target": lambda _: stages})
        return engine(*arguments, device=device)

    return build


def strings_of(rng, prefixes, width, number):
    pieces = [*prefixes, *prefixes, *"abcsx"]
    return ["".join(rng.choices(pieces, k=rng.randint(0, width)))[:width] for _ in range(number)]


@pytest.mark.parametrize("separator", ["s", None])
@pytest.mark.parametrize(("width", "spare"), [(1, 0), (9, 300), (40, 0), (150, 40_000)])
def test_each_target_follows_the_specification(t_prime, separator, width, spare):
    rng = random.Random(width)
    prefixes, symbols = rng.choice(PREFIX_SETS), [*map(str, range(spare)), *"abcsx"]
    strings = [
        "",
        "x" * (width - 2) + "sa"[:width],
        *strings_of(rng, prefixes, width, 17 if width < 99 else 4),
    ]
    expected = [specification.negation_aware(WEIGHING, s, prefixes, separator) for s in strings]
    for padded in (True, False):
        engine = t_prime(WEIGHING, Construction(prefixes, width, separator, padded), symbols)
        tokens, lengths = engine.alphabet.encode(strings)
        assert engine(tokens, lengths).tolist() == expected
        assert engine(tokens[-3:].long().T.contiguous().T, lengths[-3:]).tolist() == expected[-3:]
        assert engine.labels([]).tolist() == [] and engine.labels([""]).tolist() == [1]


def test_every_cell_of_f_is_written_and_read(t_prime):
    """A change to any one cell changes what is read of its column, and of no other."""
    engine = t_prime(WEIGHING, Construction(["ab"], 4), [*"abcs", *map(str, range(100))])
    tokens, lengths = engine.alphabet.encode(["sbac"], device=engine.device)
    for row, column in torch.ones(5, 4).triu().nonzero().tolist():
        floor = engine.floor(tokens).clone()
        floor[row, column] = engine.omega
        changed = engine.stages.read(tokens, lengths, floor) != tokens
        assert changed.nonzero().tolist() == [[0, column]]
    for row, column in torch.ones(5, 4).tril(-1).nonzero().tolist():
        floor = engine.floor(tokens).clone()
        floor[row, column] = engine.omega - 4
        changed = engine.stages.read(tokens + 50, lengths, floor) != tokens + 50
        assert changed.nonzero().tolist() == [[0, column]]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_any_stage_shows(t_prime, fault):
    strings = ["xs" + s for s in strings_of(random.Random(0), ["ab", "c"], 10, 16)]
    expected = [specification.negation_aware(WEIGHING, s, ["ab", "c"], "s") for s in strings]
    for planted in (None, fault):
        engine = t_prime(WEIGHING, Construction(["ab", "c"], 12, "s"), "abcsx", fault=planted)
        found = engine(*engine.alphabet.encode(strings)).tolist()
        assert (found == expected) == (planted is None)


def test_a_bad_length_harms_only_its_own_row(t_prime):
    engine = t_prime(WEIGHING, Construction(["ab"], 40, "s"), "abcs")
    tokens, lengths = engine.alphabet.encode(["asabc" * 8] * 5, device=engine.device)
    expected = engine(tokens, lengths)
    if engine.target() is not engines.Stages:  # torch itself refuses an index out of range
        lengths[1], lengths[3] = -5, 2**40
    assert torch.equal(engine(tokens, lengths, check=False)[::2], expected[::2])


def test_only_a_large_job_is_compiled():
    simple = Classifier(parse("#a > #b"), parse("#a = #b"), parse("#a < #b"))
    engine = KernelEngine(simple, Construction(["n"], 1000, "s"), "ab", device="cpu")
    assert engine.labels(["asn"]).tolist() == [2] and engine.target() is engines.Stages
    assert engine.labels(["asn" + "b" * 990] * 300).tolist() == [0] * 300
    assert copy.deepcopy(engine).target().__name__ == "NativeStages"
