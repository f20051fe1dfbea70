"""Gradient descent on real numbers that are rounded to the encoder's weights at every step."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.adam import adam

from fologic.compiler.fixed_point.bags import Bags
from fologic.compiler.fixed_point.numeric import Numeric, labels_of, with_gradient_of
from fologic.compiler.fixed_point.shape import Shape
from fologic.progress import progress

_BATCH = 1024
_VALUES_A_BATCH = 1 << 24  # so that a large model gets a smaller batch
_MOST_JUDGED = 8192  # bags, on which errors are counted
_STEPS_BETWEEN_SYNCS = 20
_RATE = 0.02  # where 1.0 is the encoder's one
_SHARPNESS = 2  # of the logits in the loss
_FEW = 0.15  # of the bags
# For the function `adam`: the class imports torch's compiler, which takes longer than a small fit.
_ADAM: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.99,
    "eps": 1e-8,
    "weight_decay": 0,
    "amsgrad": False,
    "maximize": False,
    "foreach": False,
}


class Fit(NamedTuple):
    latent: Tensor  # all the weights in one vector, before rounding
    errors: int


class Descent:
    """The task of giving each bag its label. The bags should be in random order."""

    def __init__(
        self, shape: Shape, sizes: dict[str, tuple[int, ...]], bags: Bags, labels: Tensor
    ) -> None:
        self.shape, self.sizes, self.bags, self.labels = shape, sizes, bags, labels
        held = shape.layers * shape.footprint(bags.classes.shape[1])
        self.batch = max(1, min(_BATCH, _VALUES_A_BATCH // held))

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

    def judge(self, latent: Tensor, rows: slice) -> tuple[Tensor, Tensor]:
        """For each of the bags: its loss, and whether the rounded weights get it wrong."""
        weights = self.views(with_gradient_of(latent, latent.detach().round()))
        logits = Numeric(self.shape, weights).logits(self.bags.rows(rows))
        labels, wrong = self.labels[rows], labels_of(logits) != self.labels[rows]
        logits = logits * (_SHARPNESS / self.shape.one**3)
        if logits.shape[1] == 1:
            logits = functional.pad(logits, (1, 0))
        return functional.cross_entropy(logits, labels, reduction="none"), wrong

    def run(
        self, title: str, start: Tensor, steps: int, *, free: Tensor | int = 1, enough: int = 0
    ) -> Fit:
        """The best weights met on the way. It ends early with `enough` errors or fewer.

        The weights where `free` is 0 are held at 0.
        """
        start = start * free
        best, fewest = start, torch.tensor(len(self.labels), device=start.device)
        with progress(title, steps) as advance:
            for step, (latent, wrong) in enumerate(self._path(start, steps, free)):
                advance(step > 0)
                due = step % _STEPS_BETWEEN_SYNCS == 0 or step == steps
                if len(wrong) < len(self.labels):  # it was a mere batch
                    if not due:
                        continue
                    wrong = self.judge(latent, slice(_MOST_JUDGED))[1]
                errors = wrong.sum()
                best, fewest = latent.where(errors < fewest, best), errors.minimum(fewest)
                if due and fewest <= enough:
                    break
        return Fit(best, int(fewest))

    def _path(
        self, latent: Tensor, steps: int, free: Tensor | int
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """The weights at each step, and which bags of that step's batch they get wrong."""
        batches, shape = math.ceil(len(self.labels) / self.batch), self.shape
        mean, square, taken = torch.zeros_like(latent), torch.zeros_like(latent), torch.zeros(())
        emphasis = latent.new_ones(len(self.labels))
        for step in range(1, steps + 2):
            rows, point = slice(step % batches, None, batches), latent.detach().requires_grad_()
            with torch.enable_grad():
                losses, wrong = self.judge(point, rows)
                loss = losses @ emphasis[rows] / emphasis[rows].sum()
            yield latent, wrong
            gradient = torch.autograd.grad(loss, point)[0] * free
            # Once few bags are wrong, those count for more and more, or they would stay wrong.
            stubborn = wrong & (wrong.sum() < _FEW * len(wrong))
            emphasis[rows] = 1 + 0.995 * (emphasis[rows] - 1) + 3 * stubborn
            rate = _RATE * shape.one * (1 - 0.9 * step / (steps + 1))
            latent = latent.clone()  # the caller may keep the one that was yielded
            adam([latent], [gradient], [mean], [square], [], [taken], lr=rate, **_ADAM)
            latent.clamp_(-shape.top - 0.4, shape.top + 0.4)
