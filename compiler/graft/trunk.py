"""T's own layers, in a wider stream that also carries three flags.

A LayerNorm over the wider stream is T's if every spare slot holds the mean of the text. A
feed-forward block can centre the text, and so needs only zeros there. An attention block cannot,
so the block before hands it the mean.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch

from fologic.compiler.graft.blocks import Attention, FeedForward, Layer, Norm, new_layer, unchanged
from fologic.compiler.graft.families import AffineMap, Original, score_divisor
from fologic.compiler.graft.gadgets import relu, step
from fologic.compiler.graft.vectors import Channel, Vector, stack, tensor

_SMALL = 2.0**-10  # a write of this size does not change the variance
_LEAK = 2.0**-20  # of the spare slots through the attention block's LayerNorm
_MASK = 2.0**12
_DOMINANT = 2.0**36  # a write of this size leaves nothing else after a LayerNorm

# Each flag's size, beside the length of the text. One that is gone may drown its own text.
_FLAG_SIZES = tensor([1, 4e-4, 4e-4])
_THRESHOLD = 3e-4  # a flag is still read when two LayerNorms have shrunk it to this share


class Flags(NamedTuple):
    gone: Vector  # a pad, or a position that the move left empty
    first: Vector  # the position that T's head reads
    counted: Vector  # one position for each prefix of the run


class Trunk:
    """A flag is the difference of two spare slots, so it changes no mean."""

    def __init__(self, t: Original, width: int) -> None:
        self.t = t
        self.text = Channel("text", range(t.width))
        self.spare = Channel("spare", range(t.width, width))
        self._sizes = _FLAG_SIZES * math.sqrt(t.width)
        self._pairs = tensor(0).repeat(len(Flags._fields), len(self.spare))
        for flag, row in enumerate(self._pairs):
            row[2 * flag : 2 * flag + 2] = tensor([1, -1])
        # After the last layer, the first position holds T's normalised state, and others zeros.
        self.count = (self._pairs[2:] @ self.spare) * (1 / math.sqrt(2 * t.width))
        self.last_norm = t[f"encoder.layer.{t.config.num_hidden_layers - 1}.output.LayerNorm"]

    def enter(self, feed: FeedForward, added: Vector, flags: Flags) -> None:
        """End the block that holds the moved words as T's embeddings end: add, and normalise."""
        tables = (self.t.embedding(kind) for kind in ("word", "position", "token_type"))
        spread = math.sqrt(sum(float(rows.var(1).mean()) for rows in tables if rows is not None))
        raised = step(feed, stack(*flags)) * spread
        self._hand_over(feed, added, raised, self.t["embeddings.LayerNorm"])

    def layers(self) -> Iterator[Layer]:
        for index in range(self.t.config.num_hidden_layers):
            attention, feed = layer = new_layer()
            name = f"encoder.layer.{index}"
            self._attend(attention, f"{name}.attention")
            units = feed.activate(self.t[f"{name}.intermediate.dense"](self.text))
            added = self.t[f"{name}.output.dense"](units)
            # These are 0, or far above 1.
            flags = (self._pairs @ self.spare) * (1 / (_LEAK * _THRESHOLD * self._sizes))
            if index + 1 < self.t.config.num_hidden_layers:
                self._hand_over(feed, added, step(feed, flags), self.t[f"{name}.output.LayerNorm"])
            else:
                self._keep_only_first(feed, added, Flags(flags[0], flags[1], flags[2]))
            yield layer

    def _attend(self, attention: Attention, name: str) -> None:
        """T's heads, each with one more pair of a query and a key, which is the mask."""
        t, size = self.t, self.t.head_size
        query, key, value = (t[f"{name}.self.{part}"](self.text) for part in t.family.projections)
        query *= 1 / score_divisor(t.config, size)
        mask = (self._pairs[:1] @ self.spare) * -_MASK
        output = t[f"{name}.output.dense"]
        for start in range(0, t.width, size):
            own = slice(start, start + size)
            head = attention.attend(stack(query[own], 1), stack(key[own], mask), value[own])
            attention.write(self.text, (output.weight[:, own] @ head).centred())
        attention.write(self.text, stack(output.bias).centred())
        gain, bias = t[f"{name}.output.LayerNorm"]
        attention.norm = Norm({self.text: gain, self.spare: _LEAK}, {self.text: bias})

    def _add_centred(self, feed: FeedForward, added: Vector) -> None:
        feed.write(self.text, added.centred())
        feed.write(self.text, unchanged(feed, self.text.mean()) * ([-1] * self.t.width))

    def _hand_over(self, feed: FeedForward, added: Vector, flags: Vector, norm: AffineMap) -> None:
        """End a block with `norm`, and leave the flags and the output's mean in the spare slots.

        They are written small, and with signs that cancel, so the LayerNorm only divides them by
        the text's deviation. Its gains then undo the size and the signs.
        """
        self._add_centred(feed, added)
        weights = (norm.weight - norm.weight.mean())[None] / self.t.width
        mean = unchanged(feed, weights @ self.text) + weights @ added
        half = len(self.spare) // 2
        signs = tensor([1] * half + [-half / (len(self.spare) - half)] * (len(self.spare) - half))
        feed.write(self.spare, (mean + self._pairs.T @ (flags * self._sizes)) * (signs * _SMALL))
        feed.norm = Norm(
            gains={self.text: norm.weight, self.spare: 1 / (signs * _SMALL)},
            biases={self.text: norm.bias, self.spare: norm.bias.mean()},
        )

    def _keep_only_first(self, feed: FeedForward, added: Vector, flags: Flags) -> None:
        """Drown the text of every other position, and that of a counted one in its flag."""
        self._add_centred(feed, added)
        drowned = stack(0, relu(feed, 1 - flags.first), step(feed, flags.counted) * 2.0**10)
        feed.write(self.spare, self._pairs.T @ drowned * _DOMINANT)
        feed.norm = Norm({self.text: 1, self.spare: torch.abs(self._pairs[2])}, {})
