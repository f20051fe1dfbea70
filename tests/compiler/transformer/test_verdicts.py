import random

import pytest
import torch
from torch import nn

import fologic
from fologic import Classifier, FologicError, LimitError, parse, reference
from fologic.compiler import to_transformer
from fologic.compiler.fixed_point import extract
from tests.compiler.fixed_point.oracle import random_model
from tests.compiler.transformer.margins import assert_labels, assert_logits
from tests.generators import all_strings, random_sentence, random_string
from tests.known import DECISIONS, EXAMPLES, RANDOM

ALTERNATING = "#a = #b ∧ ∀p. Q_a(p) ↔ MOD^1_2(p)"
CLASSIFIER = Classifier(parse("#a > #b"), parse("#a = #b"), parse("#a < #b"))


def assert_right(model, strings, expected):
    tokens, lengths = model.alphabet.encode(strings)
    for logits in (model(tokens, lengths), model.linear_time(tokens, lengths)):
        assert_logits(model, logits, lengths, expected)
    assert model.accepts(strings).tolist() == expected


def test_every_known_case_is_right_or_refused():
    refused = []
    for case in EXAMPLES + RANDOM:
        strings = case["accepts"] + case["rejects"]
        try:
            model = to_transformer(parse(case["formula"]), max_length=max(64, *map(len, strings)))
        except LimitError as error:
            assert "float64 is too narrow" in str(error)
            refused.append(case["about"])
            continue
        verdicts = [string in case["accepts"] for string in strings]
        lengths = [*map(len, strings)]
        assert_logits(model, model.logits(strings, stock=True), lengths, verdicts)
        assert_logits(model, model.logits(strings), lengths, verdicts)
    assert refused == ["coefficients past 64 bits"]


@pytest.mark.parametrize("case", DECISIONS, ids=lambda case: case["formula"][:30])
def test_the_sentences_of_the_decisions(case):
    sentence, strings = parse(case["formula"]), all_strings("abc", 3)
    try:
        model = to_transformer(sentence, "abc", max_length=64)
    except LimitError as error:
        assert "float64 is too narrow" in str(error)
    else:
        assert_right(model, strings, [fologic.evaluate(sentence, s) for s in strings])


@pytest.mark.parametrize("seed", range(3))
def test_random_sentences_and_the_labels_of_their_channels(seed, device):
    rng = random.Random(seed)
    for _ in range(25):
        sentence, longest = random_sentence(rng), rng.choice([1, 3, 8])
        model = to_transformer(sentence, "abc", max_length=longest, device=device)
        strings = [random_string(rng, longest=longest) for _ in range(6)]
        assert_right(model, strings, [reference.evaluate(sentence, s) for s in strings])
        assert_labels(model, strings[0])


def test_the_encoder_is_stock():
    model = to_transformer(parse(ALTERNATING), "ab", max_length=16)
    assert type(model.encoder) is nn.TransformerEncoder
    assert all(type(part).__module__.startswith("torch.nn.") for part in model.encoder.modules())
    assert model.encoder.layers[0].activation is nn.functional.relu
    outside = {name for name in model.state_dict() if not name.startswith("encoder.")}
    assert outside == {"symbols", "positions", "readout.weight"}


@pytest.mark.parametrize(
    ("text", "alphabet", "layers", "most"),
    [("#a > #b", "ab", 1, 449), ("#a = #b = #c", "abc", 1, 4768), (ALTERNATING, "ab", 2, 7077)],
)
def test_models_are_small_at_any_length(text, alphabet, layers, most):
    short, long = (to_transformer(parse(text), alphabet, max_length=n) for n in (64, 10**6))
    assert short.layers == layers and short.width <= 8
    assert short.parameter_count == long.parameter_count < most


def test_width_does_not_grow_with_the_vocabulary():
    def width(size):
        words = [f"w{i}" for i in range(size)]
        score = fologic.count({word: i % 7 - 3 for i, word in enumerate(words)})
        return to_transformer(score > 0, words, max_length=32).width

    assert width(10) == width(10_000) == 3


def test_slots_are_reused_along_a_chain():
    sentence = parse("#a > 0")
    for n in range(1, 30):
        sentence = sentence.iff(parse("#a > #b")) if n % 2 else sentence | parse("#a = 2#b")
    model = to_transformer(sentence, "ab", max_length=6)
    assert model.layers >= 29 and model.width <= 6 and model.dtype == torch.float32
    strings = all_strings("ab", 4)
    assert_right(model, strings, [reference.evaluate(sentence, s) for s in strings])


def test_nested_choices_do_not_compound_errors():
    term = fologic.count("a") - fologic.count("b")
    for n in range(40):
        term = fologic.if_then_else(parse(f"#c = {n}"), fologic.count("b") - n, -term)
    model = to_transformer(term > 0, "abc", max_length=64)
    assert model.bits <= 36
    strings = ["c" * n + s for n in (0, 1, 7, 39, 40, 50) for s in ("", "a", "b", "bbbbbbbba")]
    assert_right(model, strings, [reference.evaluate(term > 0, s) for s in strings])


def test_a_classifier_has_three_logits(device):
    model = to_transformer(CLASSIFIER, "ab", max_length=4, device=device)
    strings = all_strings("ab", 4)
    assert_right(model, strings, [[CLASSIFIER.label(s) == i for i in range(3)] for s in strings])
    assert model.logits([]).shape == model.logits([], stock=True).shape == (0, 3)


def test_long_strings_among_short_ones(device):
    """The linear path sums a long string in pieces."""
    model = to_transformer("#a > #b", "ab", max_length=10_000, device=device)
    strings = ["", "ab" * 2048, "", "a" + "ba" * 4500, "b", "", "a", "ab" * 2100 + "a", ""]
    expected = [string.count("a") > string.count("b") for string in strings]
    assert_logits(model, model.logits(strings), [*map(len, strings)], expected)


def test_moduli_of_any_size():
    text = f"#p[MOD^2_{10**30}(p) ∧ Q_a(p)] + #p[MOD^0_97(p)] = #p[MOD^1_89(p) ∧ Q_b(p)]"
    strings = ["", "ba", "bb", "b" * 96, "ba" + "b" * 94, "b" * 100]
    model = to_transformer(parse(text), "ab", max_length=100)
    assert_right(model, strings, [reference.evaluate(parse(text), s) for s in strings])


def test_an_open_alphabet_and_words():
    model = to_transformer(parse('#"not" > #p[¬Q_"not"(p)]'), max_length=4)
    assert model.accepts([["not"], ["not", "so"], "not", "nots"]).tolist() == [
        True,
        False,
        True,
        False,
    ]


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8, torch.int32, torch.uint64])
def test_padding_may_hold_anything(dtype):
    model = to_transformer(parse(ALTERNATING), "ab", max_length=4)
    tokens, lengths = torch.tensor([[0, 1, 99, 9, 9, 9], [0, 1, 0, 7, 9, 9], [9] * 6]), [2, 3, 0]
    for run in (model, model.linear_time):
        assert_logits(model, run(tokens.to(dtype), lengths), lengths, [True, False, True])
        assert run(torch.zeros(0, 9, dtype=dtype)).shape == (0,)
        assert (run(torch.zeros(2, 0, dtype=dtype)) > 0).all()


def test_bad_input_is_refused():
    model = to_transformer(parse("#a > #b"), "ab", max_length=3)
    for run in (model, model.linear_time):
        with pytest.raises(LimitError, match=r"row 1 has 4 tokens.*at most 3"):
            run(torch.zeros(2, 4, dtype=torch.long), [3, 4])
        with pytest.raises(LimitError, match="row 0 has 4 tokens"):
            run(torch.zeros(2, 4, dtype=torch.long))
        with pytest.raises(FologicError, match="token 2 at position 1"):
            run([[2]])
    with pytest.raises(LimitError, match="row 1 has 4 tokens"):
        model.accepts(["a", "aaaa"])
    with pytest.raises(FologicError, match="'c' at position 2"):
        model.accepts(["ac"])
    for options in ({"max_length": 0}, {"max_length": 2.5}, {"max_length": 3, "dtype": torch.long}):
        with pytest.raises(FologicError, match=r"max_length|dtype"):
            to_transformer(parse("#a > #b"), "ab", **options)
    with pytest.raises(FologicError, match="expected a formula"):
        to_transformer(3, "ab", max_length=3)
    assert to_transformer("#a > #b", max_length=3).accepts(["a", "b"]).tolist() == [True, False]


def test_models_that_are_too_large_are_refused():
    deep = parse("#a > 0")
    for n in range(1002):
        deep = deep.iff(parse(f"#b > {n % 3}"))
    wide = fologic.any_of(parse(f"#a = {n} ∧ #b = {n}") for n in range(600))
    wide &= parse("#p[MOD^0_1000003(p)] > 0")
    long = parse("#p[MOD^0_99999989(p)] > 0")
    for sentence, cause in ((deep, "layers"), (wide, "parameters"), (long, "position embeddings")):
        with pytest.raises(LimitError, match=cause):
            to_transformer(sentence, "ab", max_length=10**8)


def test_nothing_strays_from_the_device_or_waits_for_it():
    model = to_transformer(parse(ALTERNATING), "ab", max_length=8, device="meta")
    tokens = torch.zeros(2, 8, dtype=torch.long, device="meta")
    assert model.unchecked(tokens, tokens[:, 0]).is_meta


def test_compiling_leaves_the_random_state_alone():
    state = torch.get_rng_state()
    to_transformer(parse("#a > #b"), "ab", max_length=8)
    assert torch.equal(state, torch.get_rng_state())


def test_a_two_layer_fixed_point_encoder_comes_back_as_a_stock_one():
    strings = all_strings("ab", 6) + ["a" * n + "b" * (64 - n) for n in range(65)]
    models = (random_model(seed, layers=2, width=4, heads=1, hidden=4) for seed in range(100))
    source = next(model for model in models if 0.1 < model.accepts(strings).float().mean() < 0.9)
    model = to_transformer(extract(source), "ab", max_length=64)
    assert_logits(
        model, model.logits(strings), [*map(len, strings)], source.accepts(strings).tolist()
    )
