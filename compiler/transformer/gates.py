"""Linear forms, and ReLU gates over them.

Every value is a whole number of units, and a truth value is 0 or 1. The unit is 1, except for an
*averaged* value, whose unit is 1/(n + 1) at a position that attends to n tokens and CLS. All the
terms of a form, and its constant, have one unit.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from fologic.circuit.nodes import Bit, Wire, inverse


@dataclass(eq=False)
class Atom:
    """A value that is no linear function of the others. It is the value of `node`."""

    node: Wire | str  # a str is the label of what the logic cannot say
    low: int
    high: int
    inputs: tuple["Form", ...] = ()
    averaged: bool = field(default=False, kw_only=True)
    at_cls: int = field(default=0, kw_only=True)  # under a causal mask
    # Under a causal mask, a bound on the value times its unit. It is never more than the reach.
    size: int = field(default=0, kw_only=True)
    rank: int = field(default_factory=count().__next__, kw_only=True)  # the order of creation

    def __post_init__(self) -> None:
        self.size = self.size or max(-self.low, self.high)


class Form:
    """Σ coefficient · atom + constant, which lies between `low` and `high`."""

    def __init__(self, terms: dict[Atom, int], constant: int = 0, averaged: bool = False) -> None:
        self.terms, self.constant = terms, constant
        low = high = at_cls = constant
        size = abs(constant)
        for atom, c in terms.items():
            low += c * (atom.low if c > 0 else atom.high)
            high += c * (atom.high if c > 0 else atom.low)
            at_cls += c * atom.at_cls
            size += abs(c) * atom.size
            averaged = atom.averaged
        self.low, self.high, self.at_cls, self.averaged = low, high, at_cls, averaged
        self.reach = max(-low, high)
        self.size = min(size, self.reach)


class Neuron(NamedTuple):
    """sign · relu(Σ coefficient · input + constant), in the unit of its gate's first input."""

    sign: int
    coefficients: tuple[int, ...]
    constant: int


@dataclass(eq=False)
class Gadget(Atom):
    """The sum of its neurons."""

    neurons: tuple[Neuron, ...] = ()


@dataclass(eq=False)
class Step(Gadget):
    """A truth value. It is flat within 1/3 of each integer, so it forgets its input's error."""

    gain: int = 1  # by which its neurons multiply the input's unit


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


def step(node: Wire | str, form: Form, neurons: tuple[Neuron, ...] = _POSITIVE) -> Step:
    at_cls = form.at_cls > 0 if neurons is _POSITIVE else form.at_cls == 0
    return Step(node, 0, 1, (form,), neurons, averaged=form.averaged, at_cls=int(at_cls))


def positive(node: Bit, form: Form) -> Form:
    """[L > 0] = relu(3L - 1) - relu(3L - 2), unless the bounds of L make it linear."""
    if form.low > 0 or form.high <= 0:
        return number(int(form.low > 0))
    if (form.low, form.high) == (0, 1):
        return form
    return Form({step(node, form): 1})


def zero(node: Bit, form: Form) -> Form:
    """[L = 0] = [L + 1 > 0] - [L > 0]. If L has one sign, one step is enough."""
    if form.low > 0 or form.high < 0:
        return number(0)
    if form.low == 0 or form.high == 0:
        return opposite(positive(inverse(node), linear([(-1 if form.low else 1, form)])))
    return Form({step(node, form, _ZERO): 1})


def in_other_unit(plain: Step, longest: int) -> Step:
    """[L > 0] = relu(g(3L - 1)) - relu(g(3L - 1) - the other unit), and so for each edge.

    The gain g makes the input's unit, which may be 1/(longest + 1), at least as large as the other.
    """
    [form] = plain.inputs
    gain = longest + 1 if form.averaged else 1
    neurons = tuple(
        Neuron(side * sign, (gain * slope, other), gain * constant)
        for sign, (slope,), constant in plain.neurons[::2]
        for side, other in ((1, 0), (-1, -1))
    )
    unit = Form({}, 1, averaged=not form.averaged)
    return Step(
        plain.node, 0, 1, (form, unit), neurons, gain, averaged=unit.averaged, at_cls=plain.at_cls
    )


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
    switch = Switch(
        node,
        min(then.low, otherwise.low),
        max(then.high, otherwise.high),
        (condition, then, otherwise),
        neurons,
        averaged=condition.averaged,
        at_cls=(then if condition.at_cls else otherwise).at_cls,
        size=max(then.size, otherwise.size),
    )
    return Form({switch: 1})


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
