"""The encoder's forward pass, the same for training and for running.

Every value is an integer held in float64, so sums are exact in any order and on any device.
Gradients pass straight through each rounding.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from fologic.compiler.fixed_point.bags import Bags
from fologic.compiler.fixed_point.shape import MAX_SCORE, Shape
from fologic.errors import LimitError

MAX_CLASSES = 2048  # in one string, where every class attends to every other
_VALUES_AT_ONCE = 1 << 20
_DENSE = 8  # classes in all, for each one in a string


def with_gradient_of(smooth: Tensor, exact: Tensor) -> Tensor:
    return exact + (smooth - smooth.detach()) if smooth.requires_grad else exact


def labels_of(logits: Tensor) -> Tensor:
    """One logit gives 1 if it is above 0. Of several the largest wins, and the first of equals."""
    return (logits[:, 0] > 0).long() if logits.shape[1] == 1 else logits.argmax(1)


@dataclass(frozen=True)
class Arithmetic:
    shape: Shape
    weights: Mapping[str, Tensor]

    def logits(self, bags: Bags) -> Tensor:
        """[strings, outputs], in slices of bounded memory."""
        shape, size = self.shape, bags.classes.shape[1]
        if shape.layers > 1 and size > MAX_CLASSES + 1:
            raise LimitError(
                f"a string has {size - 1:,} different pairs of symbol and position class, and "
                f"with more than one layer the limit is {MAX_CLASSES:,}"
            )
        step, table = max(1, _VALUES_AT_ONCE // shape.footprint(size)), self.embeddings()
        slices = zip(bags.classes.split(step), bags.counts.split(step), strict=True)
        if shape.layers > 1 or len(table) > _DENSE * size:
            return torch.cat([self.encode(functional.embedding(c, table), n) for c, n in slices])
        # With few classes it is cheaper to list them all, and share their keys and values.
        totals = (n.new_zeros(len(n), len(table)).scatter_add_(1, c.long(), n) for c, n in slices)
        return torch.cat([self.encode(table[None], n) for n in totals])

    def embeddings(self) -> Tensor:
        """The residual stream of each class, before the first layer."""
        weights = self.weights
        pairs = (weights["symbols"][:, None] + weights["positions"]).flatten(0, 1)
        return self.shape.one * torch.cat([weights["cls"], pairs])

    def encode(self, stream: Tensor, counts: Tensor) -> Tensor:
        for layer in range(self.shape.layers):
            # Only CLS is read out, so in the last layer only CLS attends.
            readers = stream[:, :1] if layer == self.shape.layers - 1 else stream
            powers, values = self.attention(layer, readers, stream)
            masses = powers * counts[:, None, None]
            total = torch.einsum("bhrc,bhcd->bhrd", masses, values)
            mass = masses.sum(3, keepdim=True)
            means = total / mass  # exact enough for its floor, since |total| < 2⁵³
            means = with_gradient_of(means, means.detach().floor())
            stream = self.finish(layer, readers, means.transpose(1, 2).flatten(2))
        return self.read("readout", stream[:, 0])

    def attention(self, layer: int, readers: Tensor, stream: Tensor) -> tuple[Tensor, Tensor]:
        """Weights [strings, heads, readers, classes], values [strings, heads, classes, -1]."""

        def heads(name: str, source: Tensor) -> Tensor:
            rounded = self.round(self.read(f"{name}{layer}", source), self.shape.top)
            return rounded.unflatten(2, (self.shape.heads, -1)).transpose(1, 2)

        scores = self.round(heads("query", readers) @ heads("key", stream).mT, MAX_SCORE)
        powers = torch.exp2(scores + MAX_SCORE)  # rounded below, in case exp2 is an ulp off
        return with_gradient_of(powers, powers.detach().round()), heads("value", stream)

    def finish(self, layer: int, stream: Tensor, means: Tensor) -> Tensor:
        """The rest of a layer: the attention's output, then the feed-forward block."""
        stream = stream + self.write(f"mix{layer}", means)
        hidden = self.round(self.read(f"up{layer}", stream).relu(), self.shape.top)
        return stream + self.write(f"down{layer}", hidden)

    def read(self, name: str, stream: Tensor) -> Tensor:
        """An affine map of the residual stream, in which 1.0 is `one`²."""
        return self._affine(name, stream, self.shape.one**2)

    def write(self, name: str, activations: Tensor) -> Tensor:
        return self._affine(name, activations, self.shape.one)

    def _affine(self, name: str, inputs: Tensor, unit: int) -> Tensor:
        weight, bias = self.weights[f"{name}_weight"], self.weights[f"{name}_bias"]
        return functional.linear(inputs, weight, unit * bias)

    def round(self, sums: Tensor, top: int) -> Tensor:
        """Divide by `one`², round to the nearest integer with halves up, saturate at ±top."""
        scaled = (sums / self.shape.one**2).clamp(-top, top)
        return with_gradient_of(scaled, (scaled.detach() + 0.5).floor())
