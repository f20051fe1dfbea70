"""The parts of an encoder, described by vectors before they have sizes or weights."""

from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor

from fologic.compiler.graft.vectors import Channel, Numbers, Vector, tensor

# The scale of a stream whose variance is nothing beside LayerNorm's eps, so that it is linear.
FAINT = 2.0**-54


class Norm(NamedTuple):
    """A LayerNorm. Its output is `gains` times the normalised stream, plus `biases`.

    It normalises as T's does: by the size of the text alone. A slot with no gain is emptied.
    """

    gains: dict[Channel, Numbers]
    biases: dict[Channel, Numbers]


class Rescale(NamedTuple):
    """A LayerNorm on a faint stream. It changes nothing but the scales of these channels."""

    changes: dict[Channel, Channel]


@dataclass
class Block:
    """It reads the stream, adds its `writes` to it, and ends in a LayerNorm."""

    writes: list[tuple[Channel, Vector]] = field(default_factory=list)
    norm: Norm | Rescale = field(default_factory=lambda: Rescale({}))

    def write(self, channel: Channel, value: Vector) -> None:
        self.writes.append((channel, value))


class EmbeddingBlock(Block):
    """Its inputs are one-hot, so `table.T @ embeddings.word` looks up a row of the table."""

    def __init__(self, words: int, positions: int, types: int) -> None:
        super().__init__()
        self.word = Channel("word", range(words))
        self.position = Channel("position", range(words, words + positions))
        self.type = Channel("token type", range(words + positions, words + positions + types))


class Head(NamedTuple):
    query: Vector
    key: Vector
    value: Vector
    output: Channel


@dataclass
class Attention(Block):
    heads: list[Head] = field(default_factory=list)

    def attend(self, query: Vector, key: Vector, value: Vector) -> Channel:
        """The mean of `value` over the positions, weighted by the softmax of query · key."""
        output = Channel(f"head {len(self.heads)}", range(len(value)))
        self.heads.append(Head(query, key, value, output))
        return output


@dataclass
class FeedForward(Block):
    inputs: list[Vector] = field(default_factory=list)

    @property
    def units(self) -> int:
        return sum(map(len, self.inputs))

    def activate(self, vector: Vector) -> Channel:
        """The activation of each row, which in a layer is GELU."""
        output = Channel("units", range(self.units, self.units + len(vector)))
        self.inputs.append(vector)
        return output


class Layer(NamedTuple):
    attention: Attention
    feed: FeedForward


def new_layer() -> Layer:
    return Layer(Attention(), FeedForward())


class Stream:
    """Gives out the slots after the text's to faint channels.

    One slot holds minus the sum of the others, so that LayerNorm finds no mean to subtract.
    """

    def __init__(self, text_width: int) -> None:
        self.text = Channel("text", range(text_width), FAINT)
        self.width = text_width  # grows to the most that was in use at once
        self._free: list[int] = []
        self._balance = self.new("balance")

    def new(self, name: str, width: int = 1, boost: float = 1) -> Channel:
        missing = max(0, width - len(self._free))
        slots = [*self._free, *range(self.width, self.width + missing)]
        self._free, self.width = slots[width:], self.width + missing
        return Channel(name, slots[:width], FAINT * boost)

    def add(self, block: Block, channel: Channel, value: Vector) -> None:
        block.write(channel, value)
        block.write(self._balance, value.sum() * (-channel.scale / FAINT))

    def keep(self, block: Block, name: str, value: Vector, boost: float = 1) -> Channel:
        """A new channel, from which later blocks read `value`."""
        channel = self.new(name, len(value), boost)
        self.add(block, channel, value)
        return channel

    def erase(self, feed: FeedForward, *channels: Channel) -> None:
        """This block is the last to read the channels, and frees their slots."""
        for channel in channels:
            self.add(feed, channel, -unchanged(feed, channel))
            self._free += channel.slots


def unchanged(feed: FeedForward, vector: Vector) -> Vector:
    """The vector, as a function of the block's units: x = gelu(x) − gelu(−x)."""
    return feed.activate(vector) - feed.activate(-vector)


def lookup(table: Tensor, one_hot: Channel) -> Vector:
    """The row of the table that a one-hot input names."""
    return tensor(table).reshape(len(one_hot), -1).T @ one_hot


def counting(size: int) -> Tensor:
    return torch.arange(size, dtype=torch.float64)
