"""The weights are of an ordinary size, and stay right when they are handled as others' are."""

import random

import pytest
import torch
from torch.nn import functional

import fologic
from fologic.compiler import to_transformer

DYCK = "#a = #b ∧ ∀p. #q≤p[Q_a(q)] ≥ #q≤p[Q_b(q)]"
UNORDERED = ["#a > #b", "#a = #b", "#a = #b = #c", "#a = #b ∧ ∀p. Q_a(p) ↔ MOD^1_2(p)"]


def compiled(text):
    return to_transformer(text, "abc" if "#c" in text else "ab", max_length=64, device="cpu")


def near_the_boundary(model):
    """At each length, the alphabet repeated and the same sorted, each also with one change."""
    rng, symbols, strings = random.Random(0), model.alphabet.symbols, []
    for length in range(65):
        for string in ((symbols * 64)[:length], sorted((symbols * 64)[:length])):
            place = rng.randint(0, max(0, length - 1))
            strings += [string, [*string[:place], rng.choice(symbols), *string[place + 1 :]]]
        strings.append(rng.choices(symbols, k=length))
    return ["".join(string) for string in strings]


def errors(model, text):
    strings = near_the_boundary(model)
    expected = torch.tensor([fologic.evaluate(text, string) for string in strings])
    logits = torch.stack([model.logits(strings, stock=stock) for stock in (True, False)])
    return int((~logits.isfinite() | ((logits > 0) != expected)).sum())


def with_noise(model, size, seed):
    generator = torch.Generator().manual_seed(seed)
    for weights in model.parameters():
        weights.data += size * torch.randn(weights.shape, generator=generator)
    return model


def trained(model, text, draw):
    optimiser = torch.optim.Adam(model.requires_grad_().train().parameters(), lr=1e-5)
    for _ in range(100):
        strings = draw()
        labels = torch.tensor([float(fologic.evaluate(text, string)) for string in strings])
        logits = model(*model.alphabet.encode(strings))
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(logits, labels).backward()
        optimiser.step()
    assert model.exact is False
    return model.requires_grad_(False).eval()


@pytest.mark.parametrize("text", [*UNORDERED, DYCK])
def test_the_size_of_the_weights(text):
    for name, weights in compiled(text).named_parameters():
        sizes = weights[weights != 0].abs()
        assert ((sizes >= 2**-4) & (sizes <= (2**15 if "norm" in name else 2**8))).all(), name


@pytest.mark.parametrize("text", [*UNORDERED, DYCK])
def test_noise_and_float16(text):
    assert errors(compiled(text).half().float(), text) == 0
    for seed, size in enumerate([1e-5, 1e-5, 1e-4, 1e-4]):
        assert errors(with_noise(compiled(text), size, seed), text) == 0
    assert errors(with_noise(compiled(text), 1, 0), text) > 0  # so the above could fail


@pytest.mark.parametrize("text", [*UNORDERED, DYCK])
def test_adam_on_both_classes(text):
    model, rng = compiled(text), random.Random(0)
    strings = near_the_boundary(model)
    assert errors(trained(model, text, lambda: rng.sample(strings, 16)), text) == 0


@pytest.mark.parametrize("text", UNORDERED)
def test_adam_on_random_strings(text):
    """Most of these languages then have almost no member to learn from."""
    model, rng = compiled(text), random.Random(0)

    def draw():
        return [
            "".join(rng.choices(model.alphabet.symbols, k=rng.randint(1, 64))) for _ in range(16)
        ]

    assert errors(trained(model, text, draw), text) == 0
