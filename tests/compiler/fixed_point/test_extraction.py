import random
from itertools import count, islice, product
from types import SimpleNamespace

import pytest

import fologic
from fologic import LimitError, reference
from fologic.checker import mislabelled
from fologic.circuit import to_circuits
from fologic.circuit.evaluator import compile_circuits
from fologic.compiler.fixed_point import FixedPointEncoder, Shape, extract
from fologic.compiler.fixed_point.symbolic import Symbolic
from fologic.logic.dag import walk
from tests.compiler.fixed_point import oracle

# No model knows x.
SHORT = ["".join(string) for length in range(6) for string in product("abx", repeat=length)]

SIZES = [
    {},
    {"heads": 4, "period": 3},
    {"period": 2, "outputs": 3},
    {"width": 16, "bits": 5},
    {"kept": 0.25, "bits": 3, "outputs": 3},
    {"layers": 2, "width": 4, "hidden": 4},
    {"layers": 2, "width": 4, "hidden": 4, "bits": 3, "period": 2, "outputs": 3},
]


def lively_models(number, **sizes):
    """Random weights often give every string one label, which would test little."""
    models = (oracle.random_model(seed, **sizes) for seed in count())
    return islice((m for m in models if m.labels(SHORT).float().std() > 0.2), number)


def label(found, string):
    return found.label(string) if isinstance(found, fologic.Classifier) else found.decide(string)


def long_strings(period):
    """Pairs of a string and its summary for the oracle: up to 60,000 tokens, in any proportions."""
    rng = random.Random(period)
    for _ in range(6):
        blocks = ["".join(rng.choices("ab", k=period)) for _ in range(2)] + ["a" * period]
        repeats = [int(20_000 ** rng.random() / period) + 1 for _ in blocks]
        string = "".join(block * n for block, n in zip(blocks, repeats, strict=True))
        yield string, ("".join(blocks), [n for n in repeats for _ in range(period)])


@pytest.mark.parametrize("sizes", SIZES, ids=str)
def test_the_sentence_equals_the_model(sizes):
    for model in lively_models(2, **sizes):
        found = extract(model, timeout=0)
        found = (type(found) if model.is_classifier else fologic).parse(str(found))
        assert [label(found, s) for s in SHORT] == model.labels(SHORT).tolist()
        assert [label(found, s) for s in SHORT[::7]] == [oracle.label(model, s) for s in SHORT[::7]]
        for string, summary in long_strings(model.shape.period):
            assert label(found, string) == oracle.label(model, *summary)


@pytest.mark.parametrize("sizes", SIZES, ids=str)
def test_even_the_logits_are_equal(sizes):
    for seed in range(4):
        model = oracle.random_model(seed, **sizes | {"outputs": 3})
        logits = compile_circuits(to_circuits(logit.term for logit in Symbolic(model).logits()))
        assert [list(logits(string)) for string in SHORT] == model(SHORT).tolist()
        for string, summary in long_strings(model.shape.period):
            assert list(logits(string)) == oracle.logits(model, *summary)


def test_the_reference_evaluator_agrees():
    [model] = lively_models(1, period=2)
    sentence = extract(model, timeout=0)
    for string in SHORT[:13]:
        assert reference.evaluate(sentence, string) == oracle.label(model, string)


@pytest.mark.parametrize("outputs", [1, 3])
def test_rules_are_shorter_and_still_equal(outputs):
    strings = ["a" * a + "x" + "b" * b for a in range(0, 70, 3) for b in range(70)]
    for model in lively_models(2, outputs=outputs, width=4, hidden=4):
        full, short = extract(model, timeout=0), extract(model, timeout=600)
        assert [label(short, string) for string in strings] == model.labels(strings).tolist()
        full, short = ([found] if outputs == 1 else found for found in (full, short))
        assert len(walk(short)) < len(walk(full))
        assert all(map(fologic.equivalent, full, short))


def test_with_no_time_for_a_proof_the_arithmetic_stands():
    [model] = lively_models(1)
    assert extract(model, timeout=1e-9) is extract(model, timeout=0)


def test_no_example_is_evaluated_once_the_time_is_up(monkeypatch):
    [model] = lively_models(1)
    now, evaluated = [0], []

    def compile_slowly(circuits):
        now[0] += 2
        return evaluated.append

    monkeypatch.setattr("fologic.deadline.time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr("fologic.compiler.fixed_point.rules.compile_circuits", compile_slowly)
    assert extract(model, timeout=1) is extract(model, timeout=0)
    assert now == [2] and not evaluated


def test_a_classifier_gives_every_string_one_label():
    [model] = lively_models(1, outputs=3)
    assert fologic.witness(mislabelled(extract(model, timeout=0))) is None


def test_a_large_vocabulary():
    words, rng = [f"w{number}" for number in range(500)], random.Random(0)
    model = oracle.random_model(3, words, outputs=3)
    classifier = extract(model)
    strings = [rng.choices([*words, "unknown"], k=rng.randrange(5)) for _ in range(60)]
    expected = [oracle.label(model, string) for string in strings]
    assert [classifier.label(string) for string in strings] == expected
    assert len(set(expected)) > 1


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda: FixedPointEncoder(Shape(layers=3), "ab"), "at most 2 extract"),
        (lambda: FixedPointEncoder(Shape(layers=2, period=17), "ab"), "34 pairs"),
        (lambda: oracle.random_model(2, width=128, hidden=512), "too large"),
    ],
)
def test_refusals(model, cause):
    with pytest.raises(LimitError, match=cause):
        extract(model())
