"""Sentences with order, and verdicts on every prefix, in NumPy and in native code."""

import random

import pytest
import torch

from fologic import Classifier, FologicError, evaluate_prefixes, parse
from fologic.batch import arrays, evaluate_lines, evaluate_many, evaluate_many_prefixes
from fologic.compiler import compile_formula
from tests.generators import random_ordered, random_sentence, random_string
from tests.known import ORDER

DYCK = "#a = #b and forall p. #q<=p[Q_a(q)] >= #q<=p[Q_b(q)]"
LOOKS_AHEAD = "exists p. Q_c(p) and 2 #q<=p[Q_a(q)] = #r[Q_a(r)]"


def padded_prefixes(sentence, strings):
    longest = max(map(len, strings))
    return [evaluate_prefixes(sentence, s) + [False] * (longest - len(s)) for s in strings]


def test_known_cases(native):
    for case in ORDER:
        program = compile_formula(case["formula"], case["alphabet"], device="cpu")
        strings = case["accepts"] + case["rejects"]
        expected = [string in case["accepts"] for string in strings]
        assert program(*program.alphabet.encode(strings)).tolist() == expected, case["formula"]


@pytest.mark.parametrize("longest", [8, 16, 30, 64, 130, 400])
def test_random_sentences_through_every_entry(longest, native, monkeypatch):
    monkeypatch.setattr(arrays, "TILE", 200)
    rng = random.Random(longest)
    for _ in range(6):
        sentence = random_ordered(rng, causal=longest > 64 and rng.random() < 0.9)
        strings = [random_string(rng, "aabc", longest) for _ in range(11)]
        expected = [*map(sentence.decide, strings)]
        assert evaluate_many(sentence, strings).tolist() == expected, sentence
        assert evaluate_lines(sentence, "\n".join(strings) + "\n").tolist() == expected, sentence
        found = evaluate_many_prefixes(sentence, strings).tolist()
        assert found == padded_prefixes(sentence, strings), sentence


def test_a_scan_that_two_sweeps_share_starts_afresh(native):
    sentence = parse("exists p. #q<=p[Q_a(q)] = #r[#q<=r[Q_a(q)] = 1] and Q_b(p)")
    strings = [random_string(random.Random(seed), "abc", 12) for seed in range(100)]
    assert evaluate_many(sentence, strings).tolist() == [*map(sentence.decide, strings)]


@pytest.mark.parametrize("offset", [1, 7, 8, 63, 64, 65, 128, 1000])
def test_offsets_cross_steps_and_tiles(offset, native, monkeypatch):
    monkeypatch.setattr(arrays, "TILE", 50)
    sentence = parse(f"#p[Q_a(p-{offset}) and Q_b(p)] > #p[Q_b(p-{offset}) and Q_b(p)]")
    rng = random.Random(offset)
    for longest in (8, offset + 2, 3 * offset + 300):
        strings = [random_string(rng, "ab", longest) for _ in range(9)]
        assert evaluate_many(sentence, strings).tolist() == [*map(sentence.decide, strings)]


@pytest.mark.parametrize("bits", [1, 6, 7, 14, 24, 31, 50, 62, 64, 200])
def test_scans_of_any_size_are_exact(bits, native):
    big = 2**bits
    sentence = parse(
        f"#p[if(Q_c(p), {big}, 0) + {big + 1} #q<=p[Q_a(q)] > {big} #q<=p[Q_b(q)] + 70] > 1"
    )
    strings = ["ab" * n + end for n in (0, 69, 71, 72, 300) for end in ("", "cc", "a" * 200)]
    assert evaluate_many(sentence, strings).tolist() == [*map(sentence.decide, strings)]


@pytest.mark.parametrize("length", [2**7, 2**14, 2**15, 2**16 + 1, 2**21])
def test_deep_nesting_is_exact(length, native):
    tokens = torch.tensor([[0, 1], [1, 0]], dtype=torch.uint8).repeat_interleave(length, 1)
    assert compile_formula(DYCK, "ab", device="cpu")(tokens).tolist() == [True, False]


def test_a_scan_over_many_words(native):
    rng, words = random.Random(0), [f"w{index}" for index in range(300)]
    table = ", ".join(f'"{word}": {rng.randint(-999, 999)}' for word in words)
    some = ", ".join(f'"{word}"' for word in rng.sample(words, 150))
    pairs = f"#p[Q_{{{some}}}(p-1) : {{{some.replace(',', ': 1,')}: 1}}]"
    sentence = parse(f"#p[#q<=p[true : {{{table}}}] > 0 : {{{table}}}] > 99 {pairs}")
    strings = [rng.choices([*words, "other"], k=rng.randint(0, 300)) for _ in range(40)]
    expected = [*map(sentence.decide, strings)]
    assert 3 < sum(expected) < 37
    assert evaluate_many(sentence, strings).tolist() == expected


def test_prefixes_of_sentences_without_order(native):
    rng = random.Random(0)
    for _ in range(15):
        sentence, strings = random_sentence(rng), [random_string(rng, "abc", 70) for _ in range(9)]
        program = compile_formula(sentence, "abc", device="cpu")
        found = program.prefixes(*program.alphabet.encode(strings))
        assert found.tolist() == padded_prefixes(sentence, strings), sentence


@pytest.mark.parametrize("text", [DYCK, LOOKS_AHEAD])
def test_prefixes_of_a_classifier(text, device):
    sentences = parse(text), parse("#a > #c"), parse("true")
    strings = ["abab", "", "aacaabbbb", "ca"]
    program = compile_formula(Classifier(*sentences), "abc", device=device)
    found = program.prefixes(*program.alphabet.encode(strings))
    assert found.permute(2, 0, 1).tolist() == [padded_prefixes(s, strings) for s in sentences]
    assert program.prefixes(torch.zeros((0, 5), dtype=torch.int64)).shape == (0, 6, 3)
    assert program.prefixes(torch.zeros((2, 0), dtype=torch.int64)).shape == (2, 1, 3)
    assert program.to("meta").prefixes(*program.alphabet.encode(strings)).shape == found.shape


@pytest.mark.parametrize("text", [DYCK, LOOKS_AHEAD])
def test_prefixes_name_a_bad_token(text, native):
    program = compile_formula(text, "abc", device="cpu")
    with pytest.raises(FologicError, match="row 1 has token 7 at position 2"):
        program.prefixes([[0, 9], [0, 7]], [1, 2])


def test_a_large_file(cli, tmp_path):
    rng = random.Random(0)
    lines = [random_string(rng, "ab", 8) for _ in range(200)]
    (path := tmp_path / "lines.txt").write_text("\n".join(lines * 1000) + "\n")
    expected = [str(parse(DYCK).decide(line)).lower() for line in lines]
    assert cli("eval", DYCK, "--file", path).stdout.split() == expected * 1000
