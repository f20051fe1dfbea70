"""The encoder's activations as terms of the logic.

Each is an integer in a small range, so a few comparisons tell its value.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from fologic.logic.builders import if_then_else
from fologic.logic.syntax import FALSE, TRUE, ZERO, Formula, Term, add


@dataclass(frozen=True, eq=False)
class Rounded:
    """An integer from `low` to `high`. Its comparisons are built only if something reads it."""

    low: int
    high: int
    reaches: Callable[[int], Formula]  # whether it is at least t, for low < t ≤ high

    def at_least(self, t: int) -> Formula:
        return TRUE if t <= self.low else FALSE if t > self.high else self.reaches(t)

    @cached_property
    def steps(self) -> dict[int, Formula]:
        return {t: self.reaches(t) for t in range(self.low + 1, self.high + 1)}

    def times(self, factor: Term | int, of: Callable[[int], int] = lambda t: t) -> Term:
        """of(self) · factor, which is linear in each case of a binary search for this value.

        Z3 decides such a tree much faster than a sum with one summand for each step.
        """
        cases = [
            (t, add([(of(t), factor)]) if of(t) else ZERO) for t in range(self.low, self.high + 1)
        ]
        while len(cases) > 1:
            pairs = zip(cases[::2], cases[1::2], strict=False)
            merged = [(s, if_then_else(self.steps[t], high, low)) for (s, low), (t, high) in pairs]
            cases = merged + cases[2 * len(merged) :]
        return cases[0][1]

    @cached_property
    def term(self) -> Term:
        return self.times(1)


@dataclass(frozen=True)
class Linear:
    """Σ coefficient · rounded + constant: a channel of the residual stream, or an exact sum."""

    constant: int
    coefficients: dict[Rounded, int]

    @classmethod
    def of(cls, parts: Iterable[tuple[int, "Linear | Rounded"]], constant: int = 0) -> "Linear":
        merged: dict[Rounded, int] = {}
        for factor, part in parts:
            if isinstance(part, Linear):
                constant += factor * part.constant
                for rounded, coefficient in part.coefficients.items():
                    merged[rounded] = merged.get(rounded, 0) + factor * coefficient
            elif part.low == part.high:
                constant += factor * part.low
            else:
                merged[part] = merged.get(part, 0) + factor
        return cls(constant, {rounded: c for rounded, c in merged.items() if c})

    @property
    def ends(self) -> tuple[int, int]:
        pairs = [(c * rounded.low, c * rounded.high) for rounded, c in self.coefficients.items()]
        return self.constant + sum(map(min, pairs)), self.constant + sum(map(max, pairs))

    @cached_property
    def term(self) -> Term:
        return add(((c, rounded.term) for rounded, c in self.coefficients.items()), self.constant)


def product_ends(left: Rounded, right: Rounded) -> tuple[int, int]:
    corners = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
    return min(corners), max(corners)
