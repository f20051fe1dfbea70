"""The encoder's arithmetic on tensors, the same for training and for running.

Every value is an integer held in float64, so sums are exact in any order and on any device.
Gradients pass straight through each rounding.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from fologic.compiler.fixed_point.bags import Bags
from fologic.compiler.fixed_point.forward import forward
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
class Numeric:
    """An `Arithmetic` whose values are [strings, classes, channels]."""

    shape: Shape
    weights: Mapping[str, Tensor]
    counts: Tensor | int = 1  # of the positions in each class, as [strings, 1, 1, classes]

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
        return forward(replace(self, counts=counts[:, None, None]), self.shape, stream)[:, 0]

    def at_cls(self, stream: Tensor) -> Tensor:
        return stream[:, :1]

    def add(self, stream: Tensor, change: Tensor) -> Tensor:
        return stream + change

    def affine(self, name: str, inputs: Tensor, unit: int) -> Tensor:
        weight, bias = self.weights[f"{name}_weight"], self.weights[f"{name}_bias"]
        return functional.linear(inputs, weight, unit * bias)

    def activate(self, sums: Tensor, *, relu: bool = False) -> Tensor:
        return self._round(sums.relu() if relu else sums, self.shape.top)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        masses = self.powers(queries, keys) * self.counts
        total = torch.einsum("bhrc,bhcd->bhrd", masses, self.by_head(values))
        means = total / masses.sum(3, keepdim=True)  # exact enough for its floor: |total| < 2⁵³
        return with_gradient_of(means, means.detach().floor()).transpose(1, 2).flatten(2)

    def powers(self, queries: Tensor, keys: Tensor) -> Tensor:
        """The attention weight of one position, as [strings, heads, queries, classes]."""
        scores = self._round(self.by_head(queries) @ self.by_head(keys).mT, MAX_SCORE)
        powers = torch.exp2(scores + MAX_SCORE)  # rounded below, in case exp2 is an ulp off
        return with_gradient_of(powers, powers.detach().round())

    def by_head(self, activations: Tensor) -> Tensor:
        """[strings, heads, classes, channels of a head]."""
        return activations.unflatten(2, (self.shape.heads, -1)).transpose(1, 2)

    def _round(self, sums: Tensor, top: int) -> Tensor:
        scaled = (sums / self.shape.one**2).clamp(-top, top)
        return with_gradient_of(scaled, (scaled.detach() + 0.5).floor())
