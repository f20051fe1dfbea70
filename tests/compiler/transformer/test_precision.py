"""The bound, where it has no bit to spare, on strings at the decision boundary."""

import random
from bisect import bisect

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

import fologic
from fologic import LimitError, parse
from fologic.compiler import to_transformer
from tests.compiler.transformer.margins import assert_logits, assert_margins

BITS = {torch.float32: 24, torch.float64: 53}


def at_the_limit(build, dtype, most):
    """The model for the largest k that the bound allows in this dtype."""

    def too_large(k):
        try:
            return build(k, dtype) is None
        except LimitError:
            return True

    k = bisect(range(1, most), False, key=too_large)
    model = build(k, dtype)
    assert model.bits == BITS[dtype]
    return k, model


def assert_right_in_every_mode(model, sentence, strings):
    expected = [fologic.evaluate(sentence, string) for string in strings]
    assert any(expected) and not all(expected)
    tokens, lengths = model.alphabet.encode(strings)
    found = [model.linear_time(tokens, lengths), model(tokens, lengths)]
    with torch.no_grad():
        found += [torch.cat([model.logits([string], stock=True) for string in strings])]
    with sdpa_kernel(SDPBackend.MATH):
        found += [model.train().requires_grad_()(tokens, lengths)]
    for logits in found:
        assert_logits(model, logits, lengths, expected)
    for string in strings[:4]:
        assert_margins(model, string)


def in_several_orders(a, b):
    """Sorted strings make the partial sums, and so their rounding errors, largest."""
    mixed = list("a" * a + "b" * b)
    random.Random(a).shuffle(mixed)
    return ["a" * a + "b" * b, "b" * b + "a" * a, "".join(mixed)]


@pytest.mark.parametrize(
    "text",
    [
        "#a > #b",
        "#a = #b ∨ #b = 0",
        "if(#a > #b, #a, -#b) > #p[Q_a(p) ∧ MOD^0_2(p)]",
        "#a = #b ∧ ∀p. #q≤p[Q_a(q)] ≥ #q≤p[Q_b(q)]",
        "∃p=last. Q_a(p-1) ∧ #q<p[Q_b(q)] > 0",
        "#p[Q_a(p-3)] + 3 > #b + 2",
        "∃p=last. if(#q≤p[Q_a(q)] > #q≤p[Q_b(q)], #q≤p[Q_a(q)], 1) > 1",
    ],
)
def test_the_longest_strings_that_float32_allows(text, device):
    def build(n, dtype):
        return to_transformer(parse(text), "ab", max_length=n, dtype=dtype, device=device)

    n, model = at_the_limit(build, torch.float32, 2048)
    half = (n - 1) // 2
    counts = [(half, half), (half + 1, half), (half, half + 1)]
    strings = [string for a, b in counts for string in in_several_orders(a, b)]
    assert_right_in_every_mode(model, parse(text), strings)
    assert build(n, None).dtype == torch.float32
    assert build(n + 1, None).dtype == torch.float64


@pytest.mark.parametrize("dtype", BITS)
@pytest.mark.parametrize(
    "text",
    [
        "({k} + 1) * #a - {k} * #b > 7",
        "({k} + 1) * #a = {k} * #b + 7 ∨ #a = 1",
        "∃p. ({k} + 1) * #q≤p[Q_a(q)] = {k} * #q≤p[Q_b(q)] + 8",
        "if(#a = #b, ({k} + 1) * #a - {k} * #b, -{k}) = 7",
    ],
)
def test_the_largest_coefficients_that_a_dtype_allows(text, dtype, device):
    def build(k, dtype):
        sentence = parse(text.format(k=2**k + 1))
        return to_transformer(sentence, "ab", max_length=16, dtype=dtype, device=device)

    k, model = at_the_limit(build, dtype, 64)
    strings = [string for n in (7, 8, 6) for string in in_several_orders(n, n)]
    assert_right_in_every_mode(model, parse(text.format(k=2**k + 1)), strings)


def test_too_few_bits_really_give_wrong_answers(device):
    """So the refusal is needed, and the tests above could fail."""
    sentence = parse(f"{2**26 + 1}#a - {2**26}#b > 7")
    model = to_transformer(sentence, "ab", max_length=16, device=device)
    tokens, lengths = model.alphabet.encode(["ab" * 7, "ab" * 8], device=device)
    assert (model(tokens, lengths) > 0).tolist() == [False, True]
    assert (model.float().unchecked(tokens, lengths) > 0).tolist() != [False, True]
    for run in (model, model.linear_time):
        with pytest.raises(LimitError, match="float32 is too narrow"):
            run(tokens, lengths)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_sixteen_bits_are_refused(dtype):
    with pytest.raises(LimitError, match=r"too narrow.*needs \d+ bits"):
        to_transformer(fologic.TRUE, "a", max_length=1, dtype=dtype)


@pytest.mark.parametrize("text", ["257#a = 256#b + 7", "∃p=last. Q_a(p-1) ∧ #q≤p[Q_a(q)] = 7"])
def test_settings_that_lower_precision_change_nothing(text, device):
    model = to_transformer(text, "ab", max_length=16, device=device)
    assert model.dtype == torch.float32
    strings, expected = ["ab" * 6, "ab" * 7, "ab" * 8] * 64, [False, True, False] * 64
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")
    try:
        found = [model.logits(strings, stock=stock) for stock in (False, True)]
    finally:
        torch.set_float32_matmul_precision(before)
    with torch.autocast(device, torch.bfloat16):
        found += [model.logits(strings, stock=stock) for stock in (False, True)]
    for logits in found:
        assert_logits(model, logits, [*map(len, strings)], expected)


def test_a_million_tokens(device):
    sentence = parse("#a > #b ∧ #p[Q_a(p) ∧ MOD^0_2(p)] ≤ 250000")
    model = to_transformer(sentence, "ab", max_length=10**6, device=device)
    counts = [(500_000, 500_000), (500_000, 499_999), (500_002, 499_998)]
    strings = ["a" * a + "b" * b for a, b in counts]
    assert_logits(model, model.logits(strings), [*map(len, strings)], [False, True, False])
