"""Each gadget alone, run by the definition of its block."""

import random
from itertools import product

import pytest
import torch
from torch.nn.functional import gelu

from fologic.compiler.graft import gadgets
from fologic.compiler.graft.blocks import Attention, EmbeddingBlock, FeedForward, Stream, unchanged
from fologic.compiler.graft.matching import split_words
from fologic.compiler.graft.vectors import Channel, stack, tensor
from fologic.errors import LimitError

X = Channel("x", [0])


def value_of(vector, values):
    """`[position, row]`, from each channel's `[position, slot]`."""
    return sum(values[c] @ matrix.T for c, matrix in vector.terms.items()) + vector.constant


def through(feed, vector, values):
    rows = len(next(iter(values.values())))
    units = gelu(torch.cat([value_of(f, values).expand(rows, -1) for f in feed.inputs], 1))
    return value_of(vector, {channel: units[:, channel.slots] for channel in vector.terms})


def on_numbers(gadget, numbers, *arguments):
    feed = FeedForward()
    return through(feed, gadget(feed, X, *arguments), {X: tensor(numbers)[:, None]})


def test_forms_are_affine_functions():
    y, matrix = Channel("y", [1, 2]), tensor([[1, 2], [3, 5]])
    vector = stack(matrix @ (2 * y - X) + 1, 7, (3 - y).centred()[1], y.sum())
    found = value_of(vector, {X: tensor([[1]]), y: tensor([[2, 6]])})
    assert found.tolist() == [[26, 65, 7, -2, 8]]


def test_relu_and_a_step_that_forgets_errors():
    assert on_numbers(gadgets.relu, [-2, 0, 1, 500]).flatten().tolist() == [0, 0, 1, 500]
    steps = on_numbers(gadgets.step, [-500, -0.25, 0, 0.25, 0.75, 1, 1.25, 500])
    assert steps.flatten().tolist() == pytest.approx([0] * 4 + [1] * 4, abs=1e-12)


def test_a_value_passes_through_unchanged():
    numbers = [-70, -0.3, 0, 1.5]
    assert on_numbers(unchanged, numbers).flatten().tolist() == pytest.approx(numbers)


def test_tables():
    rows, feed, bits = tensor(torch.randn(11, 3)), FeedForward(), Channel("bits", range(4))
    assert torch.allclose(on_numbers(gadgets.table, range(11), rows), rows)
    noisy = tensor([[1.03 if n >> b & 1 else -0.97 for b in range(4)] for n in range(11)])
    assert torch.allclose(through(feed, gadgets.exact_table(feed, bits, rows), {bits: noisy}), rows)


def test_gelus_make_tanh():
    z = torch.linspace(-40, 40, 8001, dtype=torch.float64)
    terms = [on_numbers(gadgets.tanh_term, z, term, tensor([[1]])) for term in gadgets.TANH_TERMS]
    assert (sum(terms).flatten() - z.tanh()).abs().max() < 4e-5


def random_words(seed):
    chance = random.Random(seed)
    words = [tuple(chance.choices(range(3), k=chance.randint(1, 4))) for _ in range(12)]
    return {word: (chance.randint(1, 3),) for word in words}


def longest(text, values, otherwise=(0,)):
    found = [word for word in values if text[: len(word)] == word]
    return values[max(found, key=len)] if found else otherwise


TEXTS = [*product(range(4), repeat=4)]  # the symbol 3 is in no word


@pytest.mark.parametrize("seed", range(5))
def test_the_longest_word_matches(seed):
    values, feed = random_words(seed), FeedForward()
    points = torch.cat([gadgets.circle(3), tensor([[0, 0]])])
    inputs = {Channel("letter", [0, 1]): points[[text[n] for text in TEXTS]] for n in range(4)}
    vector = gadgets.longest_match(feed, [gadgets.CirclePoint(c, 3) for c in inputs], values)
    assert torch.allclose(
        through(feed, vector, inputs), tensor([longest(t, values) for t in TEXTS])
    )


@pytest.mark.parametrize(("seed", "size"), [*product(range(5), [1, 2, 3])])
def test_words_match_in_two_stages(seed, size):
    values = random_words(seed)
    states, rest = split_words(values, size)
    for text in TEXTS:
        state = longest(text[:size], states, None)
        assert longest((state, *text[size:]), rest) == longest(text, values)


def test_too_many_symbols_are_refused():
    with pytest.raises(LimitError, match="at most 512"):
        gadgets.circle(513)


def test_heads_pick_positions():
    stream, embeddings, attention = Stream(1), EmbeddingBlock(1, 6, 0), Attention()
    at = gadgets.Positions(stream, embeddings, tensor([1]))
    inputs = {embeddings.word: tensor([[1]] * 6), embeddings.position: tensor(torch.eye(6))}
    values = {channel: value_of(vector, inputs) for channel, vector in embeddings.writes}
    flag, shift = Channel("flag", [0]), Channel("shift", [0])
    columns = {X: [10, 11, 12, 13, 14, 15], flag: [0, 0, 1, 0, 1, 0], shift: [0, 0, 2, 2, 2, 2]}
    values |= {channel: tensor(column)[:, None] for channel, column in columns.items()}
    wanted = {
        at.ahead(attention, 1, X): [11, 12, 13, 14, 15, 15],
        at.ahead(attention, shift, X): [10, 11, 14, 15, 15, 15],
        at.first(attention, flag, X): [12] * 6,
        at.first(attention, flag, X, asking=flag): [10, 10, 12, 10, 12, 10],
        at.last(attention, flag, X): [14] * 6,
        gadgets.average(attention, X): [12.5] * 6,
    }
    for *forms, output in attention.heads:
        query, key, value = (value_of(vector, values).expand(6, -1) for vector in forms)
        found = (query @ key.T).softmax(1) @ value
        assert found.flatten().tolist() == pytest.approx(wanted[output], abs=1e-9)


def test_an_erased_slot_is_empty_and_used_again():
    stream, feed = Stream(4), FeedForward()
    old = stream.new("old", 2)
    stream.erase(feed, old)
    (channel, change), (_, balance) = feed.writes
    held = {old: tensor([[3, -0.5]])}
    assert channel is old and torch.allclose(through(feed, change, held), -held[old])
    assert through(feed, balance, held).item() == pytest.approx(2.5)
    assert stream.new("new", 3).slots == [*old.slots, 7]


def test_the_check_of_precision_is_silent_when_there_is_enough():
    feed = FeedForward()
    assert through(feed, gadgets.enough_precision(feed), {X: tensor([[0]])}).item() == 1
