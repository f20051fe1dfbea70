"""Torch operations and the Triton kernel, against the evaluator.

They run on a GPU if there is one, and otherwise on CPU tensors, Triton in its interpreter.
"""

import random
from importlib.util import find_spec

import pytest
import torch

from fologic import FologicError, all_of, any_of, count, evaluate, mod, parse, symbol_at
from fologic.batch.plan import plan_of, prefix_plan_of
from fologic.compiler import Alphabet
from fologic.compiler.program.runner import MEMORY, Runner
from tests.generators import random_ordered, random_sentence, random_string
from tests.known import ORDER

DEVICE = torch.device("cuda:0" if torch.cuda.is_available() else "cpu")
WORDS = [f"w{index}" for index in range(300)]
DYCK = "#a = #b and forall p. #q<=p[Q_a(q)] >= #q<=p[Q_b(q)]"
SENTENCES = [
    "#a > #b",
    "3 #p[MOD^0_2(p) and not Q_a(p)] > 3 #p[MOD^1_3(p)] + #p[Q_{b, c}(p) and MOD^1_3(p)]",
    "#p[not MOD^3_97(p) and not Q_c(p)] > 3 #a <-> #p[MOD^7_1000003(p) and Q_a(p)] = 1",
    "#p[#q<=p[Q_a(q)] > #q<p[Q_b(q) and MOD^1_2(q)] + #q<=p[Q_c(q)]/2] > 2 #d",
    "#p[Q_a(p-1) and Q_b(p)] > #p[Q_c(p-37) and Q_d(p)] <-> exists p=last. Q_{a, b}(p-2)",
    "#p[2 #q<=p[Q_a(q)] > #q[Q_b(q)]] > 2 #c",
]


@pytest.fixture(params=["operations", "fused"])
def fused(request):
    if request.param == "fused" and not find_spec("triton"):
        pytest.skip("no Triton")
    return request.param == "fused"


def runner_of(sentences, alphabet, fused, memory=MEMORY, plan_of=plan_of):
    return Runner(plan_of(sentences, alphabet), DEVICE, fused=fused, memory=memory)


def encoded(alphabet, strings, dtype=torch.uint8):
    """With junk past each row's end."""
    tokens, lengths = alphabet.encode(strings)
    junk = torch.randint(-3, 300, tokens.shape, generator=torch.Generator().manual_seed(0))
    tokens = tokens.long().where(torch.arange(tokens.shape[1]) < lengths[:, None], junk)
    return tokens.to(DEVICE, dtype), lengths.to(DEVICE)


def never(*_):
    raise AssertionError("valid input was taken for bad")


def agree(sentences, alphabet, strings, fused, *, dtype=torch.uint8, memory=MEMORY):
    alphabet = Alphabet.of(alphabet, *sentences)
    runner = runner_of(sentences, alphabet, fused, memory)
    check = never if runner.fused and any(strings) and runner.plan.bits(256) <= 64 else None
    found = runner(*encoded(alphabet, strings, dtype), check).tolist()
    assert found == [[evaluate(s, string) for s in sentences] for string in strings], sentences
    return runner


def prefixes_agree(sentence, alphabet, strings, fused, memory=MEMORY):
    alphabet = Alphabet.of(alphabet, sentence)
    runner = runner_of([sentence], alphabet, fused, memory, prefix_plan_of)
    rows = runner(*encoded(alphabet, strings))[..., 0].tolist()
    for string, row in zip(strings, rows, strict=True):
        expected = [evaluate(sentence, string[: end + 1]) for end in range(len(string))]
        assert row[: len(string)] == expected, sentence


def test_known_cases_with_order(fused):
    for case in ORDER:
        sentence, strings = parse(case["formula"]), case["accepts"] + case["rejects"]
        alphabet = Alphabet.of(None, sentence)
        found = runner_of([sentence], alphabet, fused)(*encoded(alphabet, strings))
        assert found[:, 0].tolist() == [s in case["accepts"] for s in strings], case["formula"]


@pytest.mark.parametrize("generate", [random_sentence, random_ordered])
def test_random_sentences(generate, fused):
    rng = random.Random(0)
    for _ in range(25 if fused else 150):
        symbols, dtype = rng.choice(["ab", "cba", "b", None]), rng.choice([torch.int8, torch.int64])
        strings = [random_string(rng, symbols or "abc", 20) for _ in range(8)]
        agree([generate(rng)], symbols, strings, fused, dtype=dtype)


def test_every_prefix(fused):
    rng = random.Random(0)
    for _ in range(15 if fused else 100):
        strings = [random_string(rng, "abc", 20) for _ in range(4)]
        prefixes_agree(random_ordered(rng, causal=True), "abc", strings, fused)
    for text in ("true", *SENTENCES[:-1]):
        strings = [random_string(rng, "abcd", 300) for _ in range(3)]
        prefixes_agree(parse(text), "abcd", strings, fused, memory=5000)


@pytest.mark.parametrize("text", SENTENCES)
def test_every_shape(text, fused):
    rng, sentence, alphabet = random.Random(text), parse(text), Alphabet("abcd")
    runner = runner_of([sentence], alphabet, fused, memory=20_000)
    for rows, width in [(0, 5), (3, 0), (1, 1), (131, 16), (37, 49), (9, 100), (5, 1100)]:
        full = ["".join(rng.choices("abcd", k=width)) for _ in range(rows)]
        found = runner(encoded(alphabet, full)[0], None)
        assert found[:, 0].tolist() == [*map(sentence.decide, full)]
        ragged = [string[: rng.randint(0, width)] for string in full]
        found = runner(*encoded(alphabet, ragged, torch.int32))
        assert found[:, 0].tolist() == [*map(sentence.decide, ragged)]


@pytest.mark.parametrize(("dtype", "width"), [(torch.uint8, 140_001), (torch.int64, 9001)])
def test_long_rows_are_counted_exactly(dtype, width, fused):
    rng = random.Random(0)
    strings = ["".join(rng.choices("ab", k=length)) for length in (width // 3, width)]
    counts = [string[1::3].count("b") + string.count("a") for string in strings]
    sentences = [parse(f"#p[MOD^2_3(p) and Q_b(p)] + #a = {n}") for n in counts]
    runner = agree(sentences, "ab", strings, fused, dtype=dtype, memory=1 << 20)
    batch = encoded(Alphabet("ab"), strings, dtype)
    assert not fused or runner.fused.launch(*batch, False).variant.shared


@pytest.mark.parametrize("text", [SENTENCES[1], SENTENCES[4]])
@pytest.mark.parametrize("dtype", [torch.uint8, torch.int16])
def test_views(text, dtype, fused):
    sentence, alphabet = parse(text), Alphabet("abcd")
    runner = runner_of([sentence], alphabet, fused)
    tokens = torch.randint(4, (21, 45), generator=torch.Generator().manual_seed(0))
    tokens = tokens.to(DEVICE, dtype)
    lengths = torch.arange(100, device=DEVICE)
    views = tokens.T, tokens[::2, ::2], tokens[:, 3:35], tokens[7:], tokens[-1:].expand(9, 45)
    for view in views:
        ends = (lengths % view.shape[1])[: 2 * len(view) : 2]
        rows = zip(view.tolist(), ends.tolist(), strict=True)
        expected = [sentence.decide(alphabet.decode(row[:end])) for row, end in rows]
        assert runner(view, ends)[:, 0].tolist() == expected


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8, torch.int16, torch.int64])
@pytest.mark.parametrize("size", [3, 100, 256, 300])
def test_a_large_index_is_not_taken_for_a_small_one(dtype, size, fused):
    rng = random.Random(0)
    sentence = count("w1") + count(dict.fromkeys(WORDS[90:99] + WORDS[250:260], 1)) > count("w2")
    words = [word for word in ["w0", "w1", "w2", "w2", "w89", "w90", "w98"] if word in WORDS[:size]]
    strings = [rng.choices(words, k=rng.randint(0, 40)) for _ in range(30)]
    agree([sentence], WORDS[:size], strings, fused, dtype=dtype)


@pytest.mark.parametrize("bits", [13, 24, 30, 31, 32, 55, 62, 64, 300])
def test_coefficients_of_any_size(bits, fused):
    big = 2**bits
    strings = ["a" * i + "b" * j + "c" * k for i in (0, 1, 64) for j in (0, 1, 64) for k in (0, 1)]
    scan = f"exists p. {big + 1} #q<=p[Q_a(q)] = {big} #q<=p[Q_b(q)] + 64 #q<=p[Q_c(q)]"
    for text in (
        f"{big} #a + #c = {big} #b",
        f"if(#c > 0, {big} #a, -{big - 1}) + if(#a > #b, {big}, #c) > {big + 1} #b",
        f"#p[MOD^1_{big + 1}(p) and Q_a(p)] > #p[MOD^{big}_{big + 3}(p) or MOD^0_2(p)] - #b",
        f"{big} #p[Q_a(p-1) and Q_b(p)] + #c > {big}",
        scan,
    ):
        agree([parse(text)], "abc", strings, fused)
    prefixes_agree(parse(scan), "abc", strings[-2:], fused)


@pytest.mark.parametrize("largest", [1, 1000, 2**24 - 1, 2**70])
def test_a_large_vocabulary(largest, fused):
    rng = random.Random(largest)
    tables = [{word: rng.randint(-largest, largest) for word in WORDS} for _ in range(3)]
    e, n, c = map(count, tables)
    strings = [rng.choices([*WORDS, "other"], k=rng.randint(0, 100)) for _ in range(30)]
    strings += [[extreme(table, key=table.get)] * 128 for extreme in (min, max) for table in tables]
    agree([e > n, n > c, c > 0, e > 0], None, strings, fused, dtype=torch.int16)
    prefixes_agree(e > n, WORDS[:200], [rng.choices(WORDS[:200], k=30)], fused)


def test_many_counts_and_gates(fused):
    rng, words = random.Random(0), WORDS[:40]
    table = {word: rng.randint(-9, 9) for word in words}
    weighted = str(count(table))[1:]
    columns = [count(symbol_at(word) & mod(r, 12)) for word in words for r in range(12)]
    sentences = [
        all_of(any_of(a > b for a, b in [rng.sample(columns, 2) for _ in "1234"]) for _ in "12"),
        any_of(a > b + 1 for a, b in zip(columns, columns[5:], strict=False)),
        any_of(count(word) > 5 for word in words),
        any_of(parse(f"#p[MOD^{r}_11(p) : {weighted}] > 20") for r in range(11)),
        any_of(count(mod(r, 13)) > r for r in range(13)),
    ]
    strings = [rng.choices(words, k=rng.randint(0, 144)) for _ in range(40)]
    agree(sentences, words, strings, fused, memory=100_000)
    gates = any_of(count("w0") * k > count("w1") * (k + 1) + 1 for k in range(1, 200))
    agree([gates], words, strings, fused)


@pytest.mark.parametrize("text", [SENTENCES[0], DYCK])
@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8, torch.int32, torch.int64])
def test_bad_input_is_named_or_harms_only_its_row(text, dtype, fused):
    sentence, alphabet = parse(text), Alphabet("abc")
    runner, strings = runner_of([sentence], alphabet, fused), ["aab" * 16 + "b", "ab" * 20, "a"]
    expected = [*map(sentence.decide, strings)]
    for token, length in [(3, 40), (-1, 40), (-128, 40), (2**32 + 4, 40), (0, -1), (0, 2**32 + 1)]:
        tokens, lengths = encoded(alphabet, strings, dtype)
        tokens[1, 39], lengths[1] = torch.tensor(token).to(dtype), length
        assert runner(tokens, lengths)[::2, 0].tolist() == expected[::2]
        for place in (DEVICE, "cpu"):
            with pytest.raises(FologicError, match="row 1 has"):
                runner(tokens.to(place), lengths.to(place), alphabet.check)
    assert runner(*encoded(alphabet, strings, dtype), alphabet.check)[:, 0].tolist() == expected
