import random

import pytest
import torch

from fologic import Classifier, FologicError, LimitError, evaluate, parse
from fologic.compiler import Alphabet
from fologic.compiler.negation import (
    Construction,
    KernelEngine,
    SentenceEngine,
    find_run,
    negation_sentence,
    pad,
)
from tests.compiler.negation import specification
from tests.generators import all_strings, random_sentence

PREFIX_SETS = [["a"], ["ab"], ["ab", "c"], ["a", "b"], ["aab"], ["ab", "ac"]]
SIMPLE = Classifier(parse("#a > #b"), parse("#a = #b"), parse("#a < #b"))


def random_classifier(rng):
    first, second = (random_sentence(rng, 2, symbols="abs") for _ in range(2))
    return Classifier(first, ~first & second, ~first & ~second)


def test_pad_is_equation_2(device):
    strings = all_strings("ab", 4)
    tokens, lengths = Alphabet("ab").encode(strings, device=device)
    padded, sizes = pad(tokens, lengths, width=5, omega=2)
    found = ["".join("abΩ"[t] for t in row[:n]) for row, n in zip(padded, sizes, strict=True)]
    assert found == [specification.f(string, 5) for string in strings]


@pytest.mark.parametrize("seed", range(24))
def test_kernels_and_sentence_follow_the_specification(seed, device):
    rng = random.Random(seed)
    prefixes, classifier = PREFIX_SETS[seed % 6], random_classifier(rng)
    separator, padded = [("s", True), ("s", False), (None, True), (None, False)][seed // 6]
    construction = Construction(prefixes, 9, separator, padded)
    pieces = [*prefixes, *prefixes, *"abcsx"]
    strings = ["".join(rng.choices(pieces, k=rng.randint(0, 8)))[:9] for _ in range(150)]
    expected = [specification.negation_aware(classifier, s, prefixes, separator) for s in strings]
    for engine in (KernelEngine, SentenceEngine):
        t_prime = engine(classifier, construction, device=device)
        tokens, lengths = t_prime.alphabet.encode(strings, device=device)
        assert t_prime(tokens, lengths).tolist() == expected
        if padded:
            assert t_prime.decide(*t_prime.pad(tokens, lengths)).tolist() == expected


@pytest.mark.parametrize("padded", [True, False])
def test_the_sentence_holds_of_f_as_text(padded):
    classifier = Classifier.parse("""
        let score := #{a: 5, b: -3, c: 2, *: -1} + 7#p[MOD^1_3(p) and Q_c(p)];
        let entailment := score > 2;
        let neutral := -2 <= score <= 2;
        let contradiction := score < -2;
    """)
    sentence = negation_sentence(classifier, Construction(["ab"], 5, "s", padded))
    assert Classifier.parse(str(sentence)) == sentence
    for string in all_strings("abcs", 5):
        text = specification.f(string, 5) if padded else string
        expected = specification.negation_aware(classifier, string, ["ab"], "s")
        assert [evaluate(part, text) for part in sentence] == expected


def test_what_lies_past_a_row_is_never_part_of_its_run():
    tokens = torch.tensor([[2, 0, 1, 0, 1], [2, 0, 1, 0, 1], [1, 1, 2, 0, 1]])
    run = find_run(tokens, torch.tensor([5, 4, 2]), [[0, 1]], separator=2)
    assert (run.size.tolist(), run.prefixes.tolist()) == ([4, 2, 0], [2, 1, 0])


@pytest.mark.parametrize("engine", [KernelEngine, SentenceEngine])
@pytest.mark.parametrize("padded", [True, False])
def test_edges(engine, padded):
    t_prime = engine(SIMPLE, Construction(["n"], 4, "s", padded), "ab", device="cpu")
    assert t_prime.labels([]).tolist() == []
    assert t_prime.labels([""]).tolist() == [1]
    assert t_prime.labels(["as", "asn", "asnn"]).tolist() == [0, 2, 0]
    with pytest.raises(FologicError, match=r"row 1 has 5 tokens.*at most 4"):
        t_prime.labels(["a", "asnnn"])
    with pytest.raises(FologicError, match="row 0 has 'z'"):
        t_prime.labels(["z"])


@pytest.mark.parametrize("engine", [KernelEngine, SentenceEngine])
@pytest.mark.parametrize("padded", [True, False])
def test_nothing_is_left_on_the_cpu_or_waits_for_the_device(engine, padded):
    t_prime = engine(SIMPLE, Construction(["nm"], 8, "s", padded), "ab", device="meta")
    tokens = torch.empty(3, 6, dtype=torch.int32, device="meta")
    verdicts = t_prime(tokens, torch.empty(3, dtype=torch.int64, device="meta"), check=False)
    assert verdicts.is_meta and verdicts.shape == (3, 3)


def test_refusals():
    with pytest.raises(FologicError, match="overlap"):
        Construction(["ab", "bc"], 4)
    with pytest.raises(FologicError, match="Ω"):
        KernelEngine(SIMPLE, Construction(["n"], 4), "aΩ")
    with pytest.raises(LimitError, match="kernels"):
        negation_sentence(SIMPLE, Construction(["n"], 5000))
