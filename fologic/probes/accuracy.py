"""Accuracy, with how far a sample of its size can be trusted."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Accuracy(NamedTuple):
    correct: int
    total: int

    @classmethod
    def of(cls, predicted: Iterable[int], gold: Iterable[int]) -> "Accuracy":
        hits = [guess == label for guess, label in zip(predicted, gold, strict=True)]
        return cls(sum(hits), len(hits))

    @property
    def value(self) -> float:
        return self.correct / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays sound near 0 and 1 and on few rows."""
        centre = self.correct + _Z**2 / 2
        radius = _Z * math.sqrt(self.correct * (1 - self.value) + _Z**2 / 4)
        scale = self.total + _Z**2
        return max(0.0, (centre - radius) / scale), min(1.0, (centre + radius) / scale)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.value:.3f} ({low:.2f}–{high:.2f})"
