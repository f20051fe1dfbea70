"""The circuit: all that a back end ever reads.

A wire carries a bit or an integer. A circuit has stages. In the first, gates run at each position,
on what `Residue` and `Weights` tell of it. A scan, `Prefix` or `Shift`, carries their results on to
later positions, where more gates read them. `Total` and `Last` reduce a whole string to one value,
and in the last stage the same kinds of gate run once, on those.

Each dispatch on these unions ends in `assert_never`, so mypy names every place that a new kind of
node must reach.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from fologic.logic.dag import Vertex, interned
from fologic.logic.syntax import Weights


@interned
class Constant(Vertex):
    value: bool


@interned
class _Unary(Vertex):
    operand: Wire

    def __post_init__(self) -> None:
        self.children = (self.operand,)


class Negation(_Unary):
    operand: Bit


class Positive(_Unary):
    operand: Number


class Zero(_Unary):
    operand: Number


@interned
class _Connective(Vertex):
    children: tuple[Bit, ...]

    def rebuilt(self, children: Sequence[Any]) -> Any:
        return type(self)(tuple(children))


class Conjunction(_Connective):
    pass


class Disjunction(_Connective):
    pass


class Equivalence(_Connective):
    """Of two bits."""


@interned
class Affine(Vertex):
    """Σ coefficient · number + constant. With no terms it is an integer."""

    terms: tuple[tuple[int, Number], ...]
    constant: int

    def __post_init__(self) -> None:
        self.children = tuple(number for _, number in self.terms)

    def rebuilt(self, children: Sequence[Any]) -> Any:
        return affine(zip((c for c, _ in self.terms), children, strict=True), self.constant)


@interned
class Choice(Vertex):
    condition: Bit
    then: Number
    otherwise: Number

    def __post_init__(self) -> None:
        self.children = self.condition, self.then, self.otherwise


@interned
class Residue(Vertex):
    """Whether the position, counted from 1, leaves this remainder, which is below the modulus."""

    remainder: int
    modulus: int


@interned
class _WeightedSum(Vertex):
    region: Bit
    weights: Weights

    def __post_init__(self) -> None:
        self.children = self.region, self.weights


class Total(_WeightedSum):
    """The sum of the symbols' weights, over the positions where the region's bit is set.

    The normal form folds the counts over one region into one table. So `#a > #b` has one total,
    and so has a linear form over 30,000 words.
    """


class Prefix(_WeightedSum):
    """The same sum, up to and including this position."""


@interned
class Shift(Vertex):
    """The bit as it was `offset` positions before, or 0 if there is no such position."""

    operand: Bit
    offset: int

    def __post_init__(self) -> None:
        self.children = (self.operand,)

    def rebuilt(self, children: Sequence[Any]) -> Any:
        return Shift(children[0], self.offset)


class Last(_Unary):
    """The bit at the last position, or 0 for the empty string."""

    operand: Bit


Bit = (
    Constant
    | Negation
    | Conjunction
    | Disjunction
    | Equivalence
    | Positive
    | Zero
    | Residue
    | Shift
    | Last
)
Number = Affine | Choice | Weights | Prefix | Total
Wire = Bit | Number

# A gate is a function of its operands alone. A source is what the gates of one stage read.
Gate = (
    Constant
    | Negation
    | Conjunction
    | Disjunction
    | Equivalence
    | Positive
    | Zero
    | Affine
    | Choice
)
Outcome = Total | Last  # one value for the whole string
Source = Residue | Weights | Prefix | Shift | Outcome
Local = Gate | Residue | Weights | Prefix | Shift  # what is computed at a position

ALWAYS, NEVER = Constant(True), Constant(False)


def affine(terms: Iterable[tuple[int, Number]], constant: int = 0) -> Number:
    kept = tuple(terms)
    return (
        kept[0][1]
        if len(kept) == 1 and kept[0][0] == 1 and not constant
        else Affine(kept, constant)
    )


def inverse(bit: Bit) -> Bit:
    if isinstance(bit, Constant):
        return Constant(not bit.value)
    return bit.operand if isinstance(bit, Negation) else Negation(bit)
