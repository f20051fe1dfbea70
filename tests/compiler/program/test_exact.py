"""Programs against the known cases and the evaluators, on every kernel and both paths."""

import random

import pytest
import torch

from fologic import Classifier, all_of, any_of, count, evaluate, mod, parse, reference, symbol_at
from fologic.batch import arrays
from fologic.compiler import compile_formula
from tests.generators import random_sentence, random_string
from tests.known import EXAMPLES, RANDOM

SENTENCES = [
    "#a > #b",
    "#p[MOD^0_2(p) and Q_a(p)] > #p[MOD^1_3(p) and Q_b(p)] + #p[MOD^1_3(p) and MOD^0_5(p)]",
    "#p[not MOD^3_97(p) and not Q_c(p)] > 2 #a <-> #p[MOD^7_1000003(p) and Q_a(p)] = 1",
    "#p[(MOD^1_9973(p) or MOD^2_7(p)) and not MOD^0_10007(p) : {a: 5, b: -7, *: 1}] > 0",
    "if(#a > #c, #b, #d) > #p[MOD^0_4(p)]",
]


def with_junk(program, strings, rng, dtype=torch.int64):
    tokens, lengths = program.alphabet.encode(strings)
    tokens = torch.nn.functional.pad(tokens.long(), (0, rng.choice([0, 1, 70])))
    junk = torch.randint(-3, 300, tokens.shape, generator=torch.Generator().manual_seed(0))
    return tokens.where(torch.arange(tokens.shape[1]) < lengths[:, None], junk).to(dtype), lengths


def test_known_cases(both_paths):
    for case in EXAMPLES + RANDOM:
        program = compile_formula(parse(case["formula"]))
        strings = (case["accepts"] + case["rejects"]) * 3
        expected = [string in case["accepts"] for string in strings]
        assert program.accepts(strings).tolist() == expected, case["formula"]
        assert both_paths(program, *program.alphabet.encode(strings)) == expected, case["formula"]


def test_random_sentences_agree_with_the_reference(kernel, both_paths):
    rng = random.Random(kernel)
    for _ in range(80):
        sentence, alphabet = random_sentence(rng), rng.choice(["ab", "cba", "b", None])
        program = compile_formula(sentence, alphabet)
        strings = [random_string(rng, alphabet or "abc", 6) for _ in range(6)]
        expected = [reference.evaluate(sentence, string) for string in strings]
        assert both_paths(program, *with_junk(program, strings * 4, rng)) == expected * 4, sentence


@pytest.mark.parametrize("text", SENTENCES)
def test_every_shape_of_batch(text, kernel, both_paths, monkeypatch):
    monkeypatch.setattr(arrays, "TILE", 1500)
    rng, sentence = random.Random(text), parse(text)
    program = compile_formula(sentence, "abcd")
    for width in (0, 1, 8, 13, 16, 32, 33, 64, 128, 200, 1100, 5000):
        full = ["".join(rng.choices("abcd", k=width)) for _ in range(20 if width < 999 else 3)]
        expected = [evaluate(sentence, string) for string in full]
        assert both_paths(program, program.alphabet.encode(full)[0], memory=50_000) == expected
        ragged = [string[: rng.randint(0, width)] for string in full]
        expected = [evaluate(sentence, string) for string in ragged]
        batch = with_junk(program, ragged, rng, torch.uint8)
        assert both_paths(program, *batch, memory=10_000) == expected
        assert program.accepts(ragged).tolist() == expected


def test_very_ragged_batches_keep_their_order(kernel, both_paths):
    rng, sentence = random.Random(1), parse(SENTENCES[1])
    strings = [random_string(rng, "ab", rng.choice([9] * 30 + [300, 6000])) for _ in range(600)]
    program, expected = compile_formula(sentence), [evaluate(sentence, s) for s in strings]
    assert program.accepts(strings).tolist() == expected
    assert both_paths(program, *with_junk(program, strings, rng, torch.int8)) == expected


@pytest.mark.parametrize(
    "dtype", ["uint8", "int8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
)
@pytest.mark.parametrize("size", [3, 256, 300])
def test_any_integer_type(dtype, size, kernel, both_paths):
    # Index 257 must not be mistaken for 1 in a type of eight bits.
    sentence = parse('#"w1" > #"w2" + 5 #"w257"')
    program = compile_formula(sentence, [f"w{index}" for index in range(size)])
    rng, dtype = random.Random(0), getattr(torch, dtype)
    strings = [rng.choices(["w0", "w1", "w2"], k=rng.randint(0, 40)) for _ in range(30)]
    tokens, lengths = with_junk(program, strings, rng, dtype)
    assert both_paths(program, tokens, lengths.to(dtype)) == [*map(sentence.decide, strings)]


def test_strided_tokens(kernel, both_paths, monkeypatch):
    monkeypatch.setattr(arrays, "TILE", 1000)
    program = compile_formula(parse(SENTENCES[1]), "ab")
    tokens = torch.randint(2, (64, 40), generator=torch.Generator().manual_seed(0)).byte()
    for view in (tokens.T, tokens[::2, ::2], tokens[:, 3:35], tokens[:1].expand(20, 40)):
        strings = ["".join(program.alphabet.decode(row)) for row in view.tolist()]
        assert both_paths(program, view) == [*map(program.sentence.decide, strings)]


@pytest.mark.parametrize("bits", [7, 8, 14, 15, 16, 23, 24, 25, 31, 32, 55, 62, 63, 64, 65, 300])
def test_coefficients_of_any_size(bits, kernel, both_paths):
    big = 2**bits
    strings = ["a" * i + "b" * j + "c" * k for i in (0, 1, 64) for j in (0, 1, 64) for k in (0, 1)]
    for text in (
        f"{big + 1} #a > {big} #b + #c",
        f"{big} #a + #c = {big} #b",
        f"if(#c > 0, {big} #a, -{big - 1}) + if(#a > #b, {big}, #c) > {big + 1} #b",
        f"#p[MOD^1_{big + 1}(p) and Q_a(p)] > #p[MOD^{big}_{big + 3}(p) or MOD^0_2(p)] - #b",
    ):
        program = compile_formula(parse(text))
        expected = [*map(program.sentence.decide, strings)]
        assert both_paths(program, *program.alphabet.encode(strings)) == expected, text


@pytest.mark.parametrize("length", [127, 128, 255, 256, 2**15, 2**16, 2**24 + 1])
def test_long_counts_are_exact(length, both_paths):
    program = compile_formula(parse(f"#a = {length}"), "ba")
    tokens = torch.ones((2, length), dtype=torch.uint8)
    tokens[1, -1] = 0
    assert both_paths(program, tokens) == [True, False]


@pytest.mark.parametrize("largest", [1, 1000, 2**24 - 1, 2**70])
def test_a_classifier_over_many_words(largest, both_paths):
    rng, words = random.Random(largest), [f"w{index}" for index in range(400)]
    e, n, c = (count({w: rng.randint(-largest, largest) for w in words}) for _ in range(3))
    classifier = Classifier((e >= n) & (e >= c), (n > e) & (n >= c), (c > e) & (c > n))
    strings = [rng.choices([*words, "other"], k=rng.randint(0, 150)) for _ in range(60)]
    strings += [[word] * 128 for word in words[:20]]
    program = compile_formula(classifier)
    expected = [[sentence.decide(string) for sentence in classifier] for string in strings]
    assert both_paths(program, *with_junk(program, strings, rng, torch.int16)) == expected
    assert program.accepts(strings).tolist() == expected


def test_many_counts_over_residues(both_paths):
    rng, width, words = random.Random(0), 12, [f"w{index}" for index in range(40)]

    def column(word, residue):
        return count(symbol_at(word) & mod(residue, width))

    pairs = [column(w, r) > column(words[0], r + 1) for w in words for r in range(2, width)]
    sentence = all_of(any_of(rng.sample(pairs, 50)) for _ in range(20))
    strings = [rng.choices(words, k=rng.randint(0, width**2)) for _ in range(60)]
    program, expected = compile_formula(sentence, words), [*map(sentence.decide, strings)]
    assert 5 < sum(expected) < 55
    assert both_paths(program, *with_junk(program, strings, rng)) == expected


def test_a_symbol_for_each_residue_takes_one_tally_each(both_paths):
    words = [f"w{index}" for index in range(100)]
    spelled = all_of(count(symbol_at(w) & mod(p, 100)) > 0 for p, w in enumerate(words, 1))
    program = compile_formula(spelled, words)
    assert len(program.plan.outcomes) == 100
    batch = program.alphabet.encode([words, words[:-1], words[::-1] + words, words[::-1]])
    assert both_paths(program, *batch) == [True, False, True, False]


@pytest.mark.parametrize(("text", "verdict"), [("true", True), ("#z > 0", False)])
@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (3, 0), (40, 5)])
def test_constant_sentences_and_empty_batches(text, verdict, shape, kernel, both_paths):
    program = compile_formula(parse(text), "ab")
    assert both_paths(program, torch.zeros(shape, dtype=torch.int64)) == [verdict] * shape[0]
    assert program.accepts([]).shape == (0,)
