"""What one block can compute. Conditions are whole numbers, and truth values are 0 or 1."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from fologic.compiler.graft.blocks import (
    Attention,
    EmbeddingBlock,
    FeedForward,
    Stream,
    counting,
    lookup,
)
from fologic.compiler.graft.vectors import Channel, Vector, stack, tensor
from fologic.errors import LimitError

MAX_SYMBOLS = 512  # float32 tells this many points of a circle apart

_SHARP = 32  # this far from 0, GELU is ReLU and a softmax is a maximum, to the last bit
_LOUD = 2.0**24  # above any other unit
_SQUARE_UNIT = 256  # a position's square is stored in these, to stay as small as the position

# tanh(z) is within 4e-5 of the sum of k (gelu(az + b) − gelu(az − b) − b) over these (a, b, k).
TANH_TERMS = (
    (0.97741313, 0.59232504, -4.06492085),
    (1.15887846, 0.79153255, 2.42113487),
    (1.11145467, 1.52842826, 0.94192106),
    (1.71125728, 0.23038654, 0.22425946),
)

Word = tuple[int, ...]


def relu(feed: FeedForward, vector: Vector) -> Vector:
    """Exact at whole numbers."""
    return feed.activate(vector * _SHARP) * (1 / _SHARP)


def step(feed: FeedForward, vector: Vector) -> Vector:
    """Whether each row is positive. It is flat near 0 and 1, so it forgets its input's error."""
    return relu(feed, 3 * vector - 1) - relu(feed, 3 * vector - 2)


def table(feed: FeedForward, index: Vector, rows: Tensor) -> Vector:
    """`rows[index]`, with one unit for each change of slope."""
    bends = rows.diff(dim=0).diff(dim=0, prepend=torch.zeros_like(rows[:1]))
    return bends.T @ relu(feed, index - counting(len(bends))) + rows[0]


def binary(size: int) -> Tensor:
    """The bits of each number below `size`, as ±1."""
    places = 2 ** counting((size - 1).bit_length())
    return counting(size)[:, None] // places % 2 * 2 - 1


def exact_table(feed: FeedForward, bits: Vector, rows: Tensor) -> Vector:
    """The row whose index has these bits. Unlike `table`, it adds no large terms that cancel."""
    agreeing = (binary(len(rows)) @ bits + len(bits)) * 0.5
    return rows.T @ step(feed, agreeing - len(bits) + 1)


def tanh_term(
    feed: FeedForward, vector: Vector, term: tuple[float, float, float], out: Tensor
) -> Vector:
    """One term's share of `out @ tanh(vector)`."""
    a, b, k = term
    higher, lower = feed.activate(a * vector + b), feed.activate(a * vector - b)
    return (out @ higher - out @ lower - b * out.sum(1)) * k


class CirclePoint(NamedTuple):
    """One of `kinds` things, as a point on a circle. The centre is none of them."""

    point: Channel
    kinds: int


def circle(kinds: int) -> Tensor:
    if kinds > MAX_SYMBOLS:
        raise LimitError(
            f"a graft tells at most {MAX_SYMBOLS} tokens or starts of prefixes apart, and these "
            f"prefixes have {kinds:,}; give fewer"
        )
    angles = counting(kinds) * 2 * math.pi / kinds
    return torch.stack([angles.cos(), angles.sin()], 1)


def longest_match(
    feed: FeedForward, symbols: Sequence[CirclePoint], values: Mapping[Word, Sequence[float]]
) -> Vector:
    """The value of the longest word that the symbols start with, or zeros if there is none."""
    circles = [circle(symbol.kinds) for symbol in symbols]
    wanted = tensor(0).repeat(len(values), len(symbols), 2)
    changes = []
    for row, word in enumerate(values):
        wanted[row, : len(word)] = torch.stack([circles[n][kind] for n, kind in enumerate(word)])
        # Every word that matches fires, so each adds only what differs from the next longest.
        shorter = longest_start(word[:-1], values)
        changes.append(tensor(values[word]) - tensor(values.get(shorter, 0)))
    cosines = wanted.flatten(1) @ stack(*(symbol.point for symbol in symbols))
    least_miss = 1 - math.cos(2 * math.pi / max(4, *(symbol.kinds for symbol in symbols)))
    misses = ([len(word) for word in values] - cosines) * (1 / least_miss)
    return torch.stack(changes, 1) @ step(feed, 1 - misses)


def longest_start(word: Word, words: Mapping[Word, object]) -> Word:
    return next((word[:size] for size in range(len(word), 0, -1) if word[:size] in words), ())


class Positions:
    """Heads that pick one position. Only real tokens are picked, and a pad's picks mean nothing.

    No query or key has a constant, since DeBERTa would count it twice. `real` stands in for 1.
    """

    def __init__(self, stream: Stream, embeddings: EmbeddingBlock, real: Tensor) -> None:
        size = len(embeddings.position)
        self.far = 2 * size  # outweighs any distance
        j = counting(size) - size // 2  # centred, to keep its square small
        self.here = stream.keep(embeddings, "position", lookup(j, embeddings.position))
        squares = lookup(j * j / _SQUARE_UNIT, embeddings.position)
        self._square = stream.keep(embeddings, "position squared", squares) * _SQUARE_UNIT
        self.real = stream.keep(embeddings, "not a pad", lookup(real, embeddings.word))

    def ahead(self, attention: Attention, distance: Vector | int, value: Vector) -> Vector:
        """The value so far ahead, or at the end. The score 2tj − j² peaks where j is t."""
        target = self.here + (self.real * distance if isinstance(distance, int) else distance)
        query = stack(2 * target, -self.real) * _SHARP
        return attention.attend(query, stack(self.here, self._square), value)

    def first(
        self, attention: Attention, score: Vector, value: Vector, *, asking: Vector | None = None
    ) -> Vector:
        """The value at the first position with the top score; where not `asking`, at the start."""
        query = stack(self.real if asking is None else asking, self.real) * _SHARP
        return attention.attend(query, stack(score * self.far, -self.here), value)

    def last(self, attention: Attention, score: Vector, value: Vector) -> Vector:
        return attention.attend(self.real * _SHARP, score * self.far + self.here, value)


def average(attention: Attention, value: Vector) -> Vector:
    """The mean over all positions."""
    return attention.attend(stack(0), stack(0), value)


def enough_precision(feed: FeedForward) -> Vector:
    """1 in float32, and 0 where weights are rounded to fewer than 17 bits."""
    one, another = relu(feed, stack(1)), relu(feed, stack(1))
    return (2**16 + 1) * one - 2**16 * another


def nan_unless(feed: FeedForward, truth: Channel) -> None:
    """Overflow the stream, so that its LayerNorm gives NaN, which attention takes everywhere.

    Quantised weights leave the small unit only its bias. Quantised units leave only the large one.
    """
    alarms = feed.activate((1 - 2 * truth) * [_SHARP, _LOUD])
    feed.write(truth.at_scale(1), alarms.sum() * 2.0**126)
