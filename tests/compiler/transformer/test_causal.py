"""Models under a causal mask, which judge every prefix."""

import random

import pytest
import torch

import fologic
from fologic import Classifier, FologicError, LimitError, evaluate_prefixes, parse, reference
from fologic.compiler import to_transformer
from fologic.compiler.transformer import linear
from tests.compiler.transformer.margins import assert_labels, assert_logits, assert_prefixes
from tests.compiler.transformer.test_verdicts import assert_right
from tests.generators import all_strings, random_ordered, random_sentence, random_string
from tests.known import ORDER

DYCK = "#a = #b ∧ ∀p. #q≤p[Q_a(q)] ≥ #q≤p[Q_b(q)]"


def assert_every_prefix(model, sentence, strings):
    assert_prefixes(model, strings, [evaluate_prefixes(sentence, s) for s in strings])


def by_reference(sentence, strings):
    return [[reference.evaluate(sentence, s[:n]) for n in range(len(s) + 1)] for s in strings]


@pytest.mark.parametrize("max_length", [40, 1024])
def test_every_known_causal_case(max_length):
    for case in (case for case in ORDER if case["causal"]):
        model = to_transformer(case["formula"], case["alphabet"], max_length=max_length)
        strings = case["accepts"] + case["rejects"]
        verdicts = [string in case["accepts"] for string in strings]
        assert_logits(model, model.logits(strings, stock=True), [*map(len, strings)], verdicts)


def test_a_sentence_that_looks_ahead_is_right_or_refused():
    """It may only seem to, if the count over the whole string cancels."""
    refused = 0
    for case in (case for case in ORDER if not case["causal"]):
        try:
            model = to_transformer(case["formula"], case["alphabet"], max_length=40)
        except FologicError as error:
            assert "needs to look ahead" in str(error)
            refused += 1
        else:
            assert model.accepts(case["accepts"]).all() and not model.accepts(case["rejects"]).any()
    assert refused


@pytest.mark.parametrize("draw", [lambda rng: random_ordered(rng, causal=True), random_sentence])
@pytest.mark.parametrize("seed", range(2))
def test_random_sentences_and_the_labels_of_their_channels(seed, draw, device):
    rng = random.Random(seed)
    for _ in range(20):
        sentence, longest = draw(rng), rng.choice([1, 2, 3, 6])
        model = to_transformer(sentence, "abc", max_length=longest, causal=True, device=device)
        strings = [random_string(rng, longest=longest) for _ in range(4)]
        expected = by_reference(sentence, strings)
        assert_prefixes(model, strings, expected)
        assert_right(model, strings, [verdicts[-1] for verdicts in expected])
        assert_labels(model, strings[0][:3])


def test_dyck_is_small_and_right_at_its_longest(device):
    model = to_transformer(DYCK, "ab", max_length=1024, device=device)
    assert model.layers == 2 and model.parameter_count < 600
    nested, flat = "a" * 512 + "b" * 512, "ab" * 512
    strings = [nested, flat, nested[::-1], flat[:-2] + "ba", nested[:-1] + "a", "b" + nested[:-1]]
    assert_every_prefix(model, DYCK, strings)
    assert_right(model, strings, [True, True, False, False, False, False])


def test_layers_follow_the_nesting_and_precision_does_not():
    def nested(depth):
        lines = [f'f{n + 1} = #f{n} > #"b" + {n % 2}' for n in range(depth)]
        return parse("\n".join(['f0 = "a"', *lines]), source="nested.cr")

    shallow, deep = (to_transformer(nested(depth), "ab", max_length=1024) for depth in (4, 40))
    assert (shallow.layers, deep.layers) == (4, 40)
    assert (deep.bits, deep.width) == (shallow.bits, shallow.width)
    rng = random.Random(0)
    assert_every_prefix(deep, nested(40), ["a" * 60 + random_string(rng, "ab", 200), "ab"])


def test_many_offsets_share_a_layer():
    pattern = "abbabaabbaababba"
    sentence = parse("∃p. " + " ∧ ".join(f"Q_{s}(p-{16 - n})" for n, s in enumerate(pattern)))
    model = to_transformer(sentence, "ab", max_length=40)
    assert model.layers == 2 and model.summary()["heads"] == 17
    assert_every_prefix(model, sentence, [f"b{pattern}ab", f"{pattern[:-1]}bab", pattern[1:] * 2])


def test_an_offset_with_more_channels_than_a_head_holds():
    letters = "abcdefgh"
    cases = (
        f"Q_{s}(p-1) ∧ #q≤p[Q_{s}(q)] = 2 ∧ ¬Q_a(p-{2 + n % 3})" for n, s in enumerate(letters)
    )
    sentence, rng = parse("∃p=last. " + " ∨ ".join(cases)), random.Random(0)
    model = to_transformer(sentence, letters, max_length=16)
    assert model.config["offsets"][0].count(1) > 1
    assert_every_prefix(model, sentence, [random_string(rng, letters, 16) for _ in range(50)])


@pytest.mark.parametrize("max_length", [999, 1000, 1001, 1100])
def test_the_largest_offset(max_length, device):
    sentence = parse("∃p=last. Q_a(p-1000) ↔ MOD^0_7(p)")
    model = to_transformer(sentence, "ab", max_length=max_length, device=device)
    string = "a" + "".join(random.Random(0).choices("ab", k=max_length - 1))
    assert_every_prefix(model, sentence, [string])


def test_pieces_of_a_string_join_up(monkeypatch, device):
    monkeypatch.setattr(linear, "BLOCK_ACTIVATIONS", 1)
    sentence = parse(
        "exists p=last. Q_a(p-300) <-> (Q_b(p-1) <-> #q<=p[Q_a(q) and MOD^1_3(q)] > 80)"
    )
    model, rng = to_transformer(sentence, "ab", max_length=800, device=device), random.Random(0)
    strings = ["".join(rng.choices("ab", k=length)) for length in (256, 257, 513, 800)]
    assert_every_prefix(model, sentence, strings)


def test_a_long_string_takes_linear_time(device):
    sentence = parse(f"({DYCK}) ∧ ∀p. MOD^0_5(p) → ¬(Q_b(p-1000) ∧ Q_a(p))")
    model = to_transformer(sentence, "ab", max_length=200_000, device=device)
    strings = ["a" * 100_000 + "b" * 100_000, "a" * 99_000 + "b" * 2000 + "a" * 10 + "b" * 97_010]
    assert_logits(model, model.logits(strings), [*map(len, strings)], [True, False])


@pytest.mark.parametrize(
    "text",
    [
        "∃p. #q<p[⊤ : {a: 5, b: -3, *: 2}] = 4",
        "∀p. if(Q_a(p), #q<p[Q_b(q-1) : {a: 2, c: -1}], -1) < 2",
        "∃p=last. ¬Q_a(p)",
        "¬∃p=last. #q≤p[Q_a(q)] ≤ 1",
        "#p[#q≤p[Q_a(q)] = 0] = 1",
        "∃p. ∃q=p-1. #r≤q[Q_a(r)] = #r≤q[Q_b(r)]",
        "∀p. ∃q≤p. ⊤",
    ],
)
def test_tables_beside_counts_and_bits_that_hold_at_cls(text):
    strings = all_strings("abc", 4)
    assert_prefixes(to_transformer(text, max_length=4), strings, by_reference(parse(text), strings))


def test_a_classifier(device):
    dyck, behind = parse(DYCK), parse("∃p. #q≤p[Q_a(q)] < #q≤p[Q_b(q)]")
    classifier, strings = Classifier(dyck, ~dyck & ~behind, behind), all_strings("ab", 5)
    model = to_transformer(classifier, "ab", max_length=5, device=device)
    expected = [
        [[reference.evaluate(part, s[:n]) for part in classifier] for n in range(len(s) + 1)]
        for s in strings
    ]
    assert_prefixes(model, strings, expected)
    assert_right(model, strings, [verdicts[-1] for verdicts in expected])
    assert model.prefix_logits([]).shape == (0, 1, 3)


def test_the_shapes_of_padded_batches():
    model = to_transformer(DYCK, "ab", max_length=3)
    tokens, lengths = torch.tensor([[0, 1, 9, 9, 9], [9] * 5], dtype=torch.uint8), [2, 0]
    assert model.prefixes(tokens, lengths).sign().nan_to_num(0).tolist() == [
        [1, -1, 1, 0, 0, 0],
        [1, 0, 0, 0, 0, 0],
    ]
    assert model.prefixes(tokens[:1, :2]).sign().tolist() == [[1, -1, 1]]
    assert model.prefixes(tokens[:0]).shape == (0, 6)
    for run in (model, model.linear_time):
        assert run(tokens[:0]).shape == (0,) and (run(tokens[:, :0]) > 0).tolist() == [True, True]


def test_nothing_strays_from_the_device_or_waits_for_it():
    model = to_transformer("∃p. Q_a(p-1)", "ab", max_length=8, device="meta")
    tokens = torch.zeros(2, 8, dtype=torch.long, device="meta")
    assert model.unchecked(tokens, tokens[:, 0]).is_meta


def test_refusals():
    with pytest.raises(FologicError, match="causal=True"):
        to_transformer("#a > #b", max_length=4).prefix_logits(["a"])
    with pytest.raises(LimitError, match="row 1 has 5 tokens"):
        to_transformer(DYCK, max_length=4).prefix_logits(["a", "aaaaa"])
    with pytest.raises(LimitError, match="position embeddings"):
        to_transformer("∃p. Q_a(p-1)", max_length=10**9)
    with pytest.raises(LimitError, match="float64 is too narrow"):
        to_transformer(fologic.parse(DYCK), max_length=10**9)
