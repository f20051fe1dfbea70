"""Gates as threshold gates, for the back ends that compute with matrices. A bit is 0 or 1."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple, assert_never

from fologic.circuit import nodes


class Activation(Enum):
    IDENTITY = auto()
    POSITIVE = auto()  # 1 above 0, and otherwise 0
    ZERO = auto()  # 1 at 0, and otherwise 0


class Threshold(NamedTuple):
    """activation(Σ coefficient · operand + constant)"""

    activation: Activation
    coefficients: Sequence[int]
    constant: int = 0


def as_threshold(gate: nodes.Gate) -> Threshold | nodes.Choice:
    """A choice multiplies two operands, so it stays as it is."""
    match gate:
        case nodes.Constant(value):
            return Threshold(Activation.IDENTITY, [], int(value))
        case nodes.Affine(terms, constant):
            return Threshold(Activation.IDENTITY, [c for c, _ in terms], constant)
        case nodes.Negation():
            return Threshold(Activation.IDENTITY, [-1], 1)
        case nodes.Conjunction(operands):
            return Threshold(Activation.POSITIVE, [1] * len(operands), 1 - len(operands))
        case nodes.Disjunction() | nodes.Positive():
            return Threshold(Activation.POSITIVE, [1] * len(gate.children))
        case nodes.Equivalence():
            return Threshold(Activation.ZERO, [1, -1])
        case nodes.Zero():
            return Threshold(Activation.ZERO, [1])
        case nodes.Choice():
            return gate
    assert_never(gate)
