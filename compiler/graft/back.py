"""The layers behind T, which compute its logits, and the head, which flips them."""

from typing import NamedTuple

from fologic.compiler.graft.blocks import FeedForward, Layer, Norm, Stream, counting, new_layer
from fologic.compiler.graft.families import Original
from fologic.compiler.graft.gadgets import TANH_TERMS, average, step, table, tanh_term
from fologic.compiler.graft.trunk import Trunk
from fologic.compiler.graft.vectors import Channel, Vector, stack, tensor

_DOMINANT = 2.0**48  # a write of this size leaves nothing of what was there
_COUNT_UNIT = 2.0**-16  # too small to change the variance


class HeadActivation(NamedTuple):
    """What the construction needs to know about the activation of a family's head."""

    layers: int  # that GELUs take to compute it
    linear_at: float  # it has slope 1 here,
    scale: float  # for inputs of the size of a logit times this;
    flat_below: float  # and it is constant this far below.


ACTIVATIONS = {"gelu": HeadActivation(1, 256, 1, 1024), "tanh": HeadActivation(2, 0, 2.0**-13, 16)}


class Back:
    """T's head has no room to flip, so layers compute it, on a stream that is faint again."""

    def __init__(self, t: Original, trunk: Trunk, most_prefixes: int, swapped: list[int]) -> None:
        self.t, self.stream = t, Stream(t.width)
        self.activation = ACTIVATIONS[t.family.activation]
        self.layers = [new_layer() for _ in range(self.activation.layers)]
        count = self._gather(self.layers[0], trunk)
        logits = self._classify(t.pooler(trunk.last_norm(self.stream.text.centred())))
        self.head = FeedForward()
        self.logits = self._flip(logits, self._is_even(count, most_prefixes), swapped)

    def _gather(self, layer: Layer, trunk: Trunk) -> Vector:
        """Bring T's state to every position, as the head may read a pad, and count the prefixes.

        Uniform attention divides both by the number of positions, which the LayerNorm undoes.
        """
        attention, size = layer.attention, self.t.head_size
        starts = range(0, self.t.width, size)
        heads = [average(attention, stack(trunk.text[n : n + size], trunk.count)) for n in starts]
        attention.write(trunk.text, stack(*(head[:size] for head in heads)) * _DOMINANT)
        count = self.stream.new("± the count", 2)
        attention.write(count.at_scale(_COUNT_UNIT * _DOMINANT), heads[0][size] * [1, -1])
        attention.norm = Norm({self.stream.text: 1, count: 1 / _COUNT_UNIT}, {})
        return (count[0] - count[1]) * 0.5

    def _classify(self, pooled: Vector) -> Channel:
        logits, (weight, bias) = self.stream.new("T's logits", 3), self.t.classifier
        feeds = [layer.feed for layer in self.layers]
        self.stream.add(feeds[0], logits, stack(bias))
        if self.t.family.activation == "gelu":
            self.stream.add(feeds[0], logits, weight @ feeds[0].activate(pooled))
        else:
            for feed, term in zip(feeds * 2, TANH_TERMS, strict=True):
                self.stream.add(feed, logits, tanh_term(feed, pooled, term, weight))
        return logits

    def _is_even(self, count: Vector, most: int) -> Channel:
        first, *others = (layer.feed for layer in self.layers)
        parities = 1 - counting(most + 2)[:, None] % 2
        even = self.stream.keep(first, "even", table(first, count, parities))
        for feed in others:  # tanh is linear only where this is exactly 0
            even = self.stream.keep(feed, "even, rounded", step(feed, even))
        return even

    def _flip(self, logits: Vector, even: Vector, swapped: list[int]) -> Vector:
        """Add to each of two logits its difference from the other, unless the count is even."""
        a, b = swapped
        signs = tensor([0] * len(logits))
        signs[swapped] = tensor([1, -1])
        change = self._through_head(logits[b] - logits[a], unless=even)
        return self._through_head(logits, unless=stack(0)) + change * signs

    def _through_head(self, value: Vector, *, unless: Vector) -> Vector:
        _, linear_at, scale, flat_below = self.activation
        centre = linear_at - unless * flat_below
        up, down = (self.head.activate(centre + value * (sign * scale)) for sign in (1, -1))
        return (up - down) * (0.5 / scale)
