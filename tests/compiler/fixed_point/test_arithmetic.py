import random

import pytest
import torch

from fologic import FologicError, LimitError
from fologic.compiler.fixed_point import FixedPointEncoder, Shape
from fologic.compiler.fixed_point.bags import to_bags
from tests.compiler.fixed_point import oracle

WORDS = [f"w{number}" for number in range(200)]


@pytest.mark.parametrize("alphabet", ["abc", WORDS], ids=["letters", "words"])
@pytest.mark.parametrize(
    "sizes",
    [
        {},
        {"heads": 4, "period": 3, "outputs": 3},
        {"bits": 3, "heads": 1},
        {"bits": 8, "width": 16, "period": 2},
        {"layers": 2, "period": 2},
        {"layers": 3, "width": 4, "hidden": 4, "outputs": 3},
    ],
    ids=str,
)
def test_the_model_computes_the_stated_arithmetic(alphabet, sizes, device):
    rng = random.Random(0)
    strings = [rng.choices([*alphabet, "?"], k=length) for length in range(12)]
    for seed in range(3):
        model = oracle.random_model(seed, alphabet, **sizes).to(device)
        assert model(strings).tolist() == [oracle.logits(model, s) for s in strings]
        assert model.labels(strings).tolist() == [oracle.label(model, s) for s in strings]


@pytest.mark.parametrize("layers", [1, 2])
def test_a_million_tokens(layers):
    model = oracle.random_model(1, layers=layers, period=2)
    string = "ab" * 300_000 + "ba" * 199_999 + "b"
    expected = oracle.logits(model, "abba", times=[300_000, 300_000, 200_000, 199_999])
    assert model([string, ""]).tolist() == [expected, oracle.logits(model, "")]


def test_batches_of_any_size():
    model = oracle.random_model(1)
    assert model.accepts([]).shape == (0,)
    strings = ["aab", "", "b"]
    assert model.logits(strings * 3000).tolist() == model.logits(strings).tolist() * 3000


def test_the_forward_pass_stays_on_its_device():
    for layers in (1, 2):
        model = oracle.random_model(0, layers=layers)
        bags = to_bags(["ab", "b"], model.vocabulary, 1).to(torch.device("meta"))
        assert model.arithmetic("meta").logits(bags).is_meta


@pytest.mark.parametrize(
    ("sizes", "error", "cause"),
    [
        ({"heads": 3}, FologicError, "do not divide"),
        ({"bits": 2}, FologicError, "from 3 up"),
        ({"width": 8.0}, FologicError, "integer"),
        ({"bits": 9}, LimitError, "limit is 8"),
    ],
)
def test_bad_shapes(sizes, error, cause):
    with pytest.raises(error, match=cause):
        Shape(**sizes)


@pytest.mark.parametrize("value", [8, 0.5, float("nan")])
def test_weights_must_be_in_the_format(value):
    model = oracle.random_model(0)
    with pytest.raises(FologicError, match="cls must hold integers from -7 to 7"):
        model.load_state_dict(model.state_dict() | {"cls": torch.full((1, 8), value)})


def test_two_layers_refuse_a_string_of_too_many_classes():
    model = FixedPointEncoder(Shape(layers=2, period=11), WORDS)
    with pytest.raises(LimitError, match="2,200 different pairs"):
        model([WORDS * 11])
