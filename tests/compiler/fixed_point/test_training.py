import pytest
import torch

import fologic
from fologic import FologicError
from fologic.compiler.fixed_point import extract, train

STRINGS = ["a" * a + "b" * b for a in range(13) for b in range(13)]
MAJORITY = fologic.parse("#a > #b")
LABELS = [MAJORITY.decide(string) for string in STRINGS]


def test_a_pruned_model_of_majority_is_right_at_all_lengths(device):
    model = train(STRINGS, LABELS, device=device)
    assert model.accepts(STRINGS).tolist() == LABELS
    assert model.mix0_weight.any(0).sum() < 4
    assert fologic.equivalent(extract(model), MAJORITY)


def test_the_seed_decides_the_weights():
    def weights(seed):
        model = train(STRINGS, LABELS, seed=seed, steps=20, attempts=1, prune=False)
        return torch.cat([tensor.flatten() for tensor in model.buffers()])

    assert torch.equal(weights(1), weights(1))
    assert not torch.equal(weights(1), weights(2))


def test_a_period_is_found_when_the_language_needs_one():
    even = [len(string) % 2 == 0 for string in STRINGS]
    model = train(STRINGS, even, steps=300, prune=False)
    assert model.shape.period == 2
    assert model.accepts(STRINGS).tolist() == even


def test_two_layers_train_and_extract():
    model = train(STRINGS, LABELS, layers=2, width=4, hidden=4, prune=False)
    sentence = extract(model)
    assert [sentence.decide(string) for string in STRINGS] == LABELS


def test_more_rows_than_a_batch():
    strings = ["a" * a + "b" * b + "c" * c for a in range(2) for b in range(24) for c in range(24)]
    labels = ["a" in string for string in strings]
    assert train(strings, labels, prune=False).accepts(strings).tolist() == labels


def test_equal_strings_get_their_commonest_label():
    model = train(["a", "a", "a", "b"], [1, 0, 1, 0], period=1, prune=False)
    assert model.accepts(["a", "b"]).tolist() == [True, False]


def test_only_the_empty_string():
    assert extract(train([""], [True], steps=100)) is fologic.TRUE


@pytest.mark.parametrize(
    ("strings", "labels", "cause"),
    [
        ([], [], "no labelled string"),
        (["a"], [0, 1], "1 strings, but 2 labels"),
        (["a", "b"], [0, 2], "row 1 has the label 2"),
        (["a", [1]], [0, 1], "row 1 is neither"),
        ("ab", [0, 1], "list of strings"),
        (["a"], 1, "list of labels"),
        (["a"], ["yes"], "row 0 has the label 'yes'"),
    ],
)
def test_bad_data(strings, labels, cause):
    with pytest.raises(FologicError, match=cause):
        train(strings, labels)
