"""Gradient descent on real numbers that are rounded to the encoder's weights at every step."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fologic.compiler.fixed_point.arithmetic import Arithmetic, labels_of, with_gradient_of
from fologic.compiler.fixed_point.bags import Bags
from fologic.compiler.fixed_point.shape import Shape
from fologic.progress import progress

_BATCH = 512
_MOST_JUDGED = 8192  # bags, on which errors are counted
_STEPS_BETWEEN_SYNCS = 20
_RATE = 0.05  # where 1.0 is the encoder's one
_SHARPNESS = 3  # of the logits in the loss


class Fit(NamedTuple):
    latent: Tensor  # all the weights in one vector, before rounding
    errors: int


class Descent:
    """The task of giving each bag its label. The bags should be in random order."""

    def __init__(
        self, shape: Shape, sizes: dict[str, tuple[int, ...]], bags: Bags, labels: Tensor
    ) -> None:
        self.shape, self.sizes, self.bags, self.labels = shape, sizes, bags, labels

    def views(self, vector: Tensor) -> dict[str, Tensor]:
        parts = vector.split([math.prod(size) for size in self.sizes.values()])
        return {n: part.view(self.sizes[n]) for n, part in zip(self.sizes, parts, strict=True)}

    def start(self, rng: np.random.Generator) -> Tensor:
        """Random weights, with attention uniform and no biases."""
        latent = torch.from_numpy(rng.normal(size=sum(map(math.prod, self.sizes.values()))))
        for name, view in self.views(latent).items():
            if name == "cls" or "bias" in name or "query" in name:
                view.zero_()
            elif "weight" in name:
                view /= math.sqrt(view.shape[1])
        return (
            (latent * self.shape.one).clamp(-self.shape.top, self.shape.top).to(self.labels.device)
        )

    def logits(self, latent: Tensor, rows: slice) -> Tensor:
        weights = self.views(with_gradient_of(latent, latent.detach().round()))
        return Arithmetic(self.shape, weights).logits(self.bags.rows(rows))

    def loss(self, latent: Tensor, rows: slice = slice(_BATCH)) -> Tensor:
        logits = self.logits(latent, rows) * (_SHARPNESS / self.shape.one**3)
        if logits.shape[1] == 1:
            logits = functional.pad(logits, (1, 0))
        return functional.cross_entropy(logits, self.labels[rows])

    def errors(self, latent: Tensor) -> Tensor:
        rows = slice(_MOST_JUDGED)
        return (labels_of(self.logits(latent, rows)) != self.labels[rows]).sum()

    def run(self, latent: Tensor, steps: int, *, free: Tensor | int = 1, enough: int = 0) -> Fit:
        """The best weights met on the way. Those where `free` is 0 are held at 0."""
        latent = latent * free
        best, fewest = latent, self.errors(latent)
        batches = math.ceil(len(self.labels) / _BATCH)
        between_counts = min(2 * batches, _STEPS_BETWEEN_SYNCS)
        mean, square = torch.zeros_like(latent), torch.zeros_like(latent)
        with progress("training", steps) as advance:
            for step in range(1, steps + 1):
                if step % _STEPS_BETWEEN_SYNCS == 1 and fewest <= enough:
                    break
                point = latent.detach().requires_grad_()
                loss = self.loss(point, slice(step % batches, None, batches))
                gradient = torch.autograd.grad(loss, point)[0] * free
                # Adam, written out since torch.optim takes longer to import than this to run.
                mean.lerp_(gradient, 0.1 / (1 - 0.9**step))
                square.lerp_(gradient.square(), 0.01 / (1 - 0.99**step))
                rate = _RATE * self.shape.one * (1 - 0.9 * step / steps)
                latent = latent.addcdiv(mean, square.sqrt() + 1e-8, value=-rate)
                latent.clamp_(-self.shape.top - 0.4, self.shape.top + 0.4)
                if step % between_counts == 0 or step == steps:
                    errors = self.errors(latent)
                    best, fewest = latent.where(errors < fewest, best), errors.minimum(fewest)
                advance(1)
        return Fit(best, int(fewest))
