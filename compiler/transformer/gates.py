"""From circuits to ReLU gates over linear forms.

Every value is a whole number of units, and a truth value is 0 or 1. No neuron has a bias, only a
multiple of the unit, so a gate works whatever the unit is: 1 at a token, 1/(n + 1) after counting.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from fologic.circuit.nodes import Bit, Wire, inverse


@dataclass(eq=False)
class Atom:
    """A value that is no linear function of the others. It is the value of `node`."""

    node: Wire
    low: int
    high: int
    depth: int = field(default=0, kw_only=True)  # how many feed-forward blocks it waits for
    rank: int = field(default_factory=count().__next__, kw_only=True)  # the order of creation


class Form:
    """Σ coefficient · atom + constant, which lies between `low` and `high`."""

    def __init__(self, terms: dict[Atom, int], constant: int = 0) -> None:
        self.terms, self.constant = terms, constant
        self.low = constant + sum(c * (a.low if c > 0 else a.high) for a, c in terms.items())
        self.high = constant + sum(c * (a.high if c > 0 else a.low) for a, c in terms.items())
        self.reach = max(-self.low, self.high)
        self.depth = max((atom.depth for atom in terms), default=0)


class Neuron(NamedTuple):
    """sign · relu(Σ coefficient · input + constant), over the inputs of its gate."""

    sign: int
    coefficients: tuple[int, ...]
    constant: int


@dataclass(eq=False)
class Gadget(Atom):
    """The sum of its neurons."""

    inputs: tuple[Form, ...]
    neurons: tuple[Neuron, ...]

    def __post_init__(self) -> None:
        self.depth = 1 + max(form.depth for form in self.inputs)


class Step(Gadget):
    """A truth value. It is flat within 1/3 of each integer, so it forgets its input's error."""


class Switch(Gadget):
    """Its second input if the first is 1, and its third if the first is 0."""


_POSITIVE = (Neuron(1, (3,), -1), Neuron(-1, (3,), -2))
_ZERO = (Neuron(1, (3,), 2), Neuron(-1, (3,), 1), Neuron(-1, (3,), -1), Neuron(1, (3,), -2))


def number(value: int) -> Form:
    return Form({}, value)


def linear(terms: Iterable[tuple[int, Form]], constant: int = 0) -> Form:
    total: dict[Atom, int] = {}
    for factor, form in terms:
        constant += factor * form.constant
        for atom, coefficient in form.terms.items():
            total[atom] = total.get(atom, 0) + factor * coefficient
    return Form({atom: c for atom, c in total.items() if c}, constant)


def opposite(truth: Form) -> Form:
    return linear([(-1, truth)], 1)


def positive(node: Bit, form: Form) -> Form:
    """[L > 0] = relu(3L - 1) - relu(3L - 2), unless the bounds of L make it linear."""
    if form.low > 0 or form.high <= 0:
        return number(int(form.low > 0))
    if (form.low, form.high) == (0, 1):
        return form
    return Form({Step(node, 0, 1, (form,), _POSITIVE): 1})


def zero(node: Bit, form: Form) -> Form:
    """[L = 0] = [L + 1 > 0] - [L > 0]. If L has one sign, one step is enough."""
    if form.low > 0 or form.high < 0:
        return number(0)
    if form.low == 0 or form.high == 0:
        return opposite(positive(inverse(node), linear([(-1 if form.low else 1, form)])))
    return Form({Step(node, 0, 1, (form,), _ZERO): 1})


def choose(node: Wire, condition: Form, then: Form, otherwise: Form) -> Form:
    """(t if b else 0) = relu(t - B(1 - b)) - relu(-t - B(1 - b)), for each branch t."""
    if not condition.terms:
        return then if condition.constant else otherwise
    if then.terms == otherwise.terms:
        return linear([(1, otherwise), (then.constant - otherwise.constant, condition)])
    on, off = barrier(then), barrier(otherwise)
    neurons = (
        *(Neuron(sign, (on, sign, 0), -on) for sign in _signs(then)),
        *(Neuron(sign, (-off, 0, sign), 0) for sign in _signs(otherwise)),
    )
    low, high = min(then.low, otherwise.low), max(then.high, otherwise.high)
    return Form({Switch(node, low, high, (condition, then, otherwise), neurons): 1})


def barrier(branch: Form) -> int:
    """B, which silences the branch that is not taken, errors and all."""
    return 2 * branch.reach


def _signs(form: Form) -> list[int]:
    return [1] * (form.high > 0) + [-1] * (form.low < 0)


def logit(truth: Form) -> Form:
    """An odd number that is positive when `truth` is 1. Its sign takes the place of a last step."""
    if len(truth.terms) == 1:
        [(atom, sign)] = truth.terms.items()
        if isinstance(atom, Step) and atom.neurons is _POSITIVE:
            return linear([(2 * sign, atom.inputs[0])], -sign)
    return linear([(2, truth)], -1)
