"""Spotting a quantifier that looks like a test of divisibility, but ranges over the rationals."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from math import gcd, lcm

from fologic.circuit.normalise.simplifier import Simplifier
from fologic.deadline import Budget
from fologic.errors import FologicError
from fologic.logic.dag import walk
from fologic.logic.syntax import Compare, Formula, Quantifier, Variable

_STEPS = 100_000  # a remark is not worth a wait


def fractional_variable(sentences: Iterable[Formula]) -> tuple[str, int] | None:
    """For `exists x. #a = 2x`, the variable and its divisor."""
    simplifier = Simplifier(Budget(_STEPS))
    quantifiers = [node for node in walk(sentences) if isinstance(node, Quantifier)]
    with suppress(FologicError):
        for quantifier in quantifiers:
            for name in (x for x in quantifier.variables if x in quantifier.body.counts):
                if (divisor := _divisor(simplifier, name, quantifier.body)) > 1:
                    return name, divisor
    return None


def _divisor(simplifier: Simplifier, name: str, body: Formula) -> int:
    """What every equation divides by to get the variable, if it is otherwise only bounded."""
    variable, divisor = Variable(name), 0
    nodes = walk([body], lambda node: name in node.counts)
    simplifier.spend(len(nodes))
    for comparison in (node for node in nodes if isinstance(node, Compare)):
        terms, constant = simplifier.linear(comparison.left - comparison.right)
        coefficient = terms.pop(variable, 0)
        if coefficient and comparison.relation in "=≠":
            quotients = [Fraction(c, coefficient) for c in (constant, *terms.values())]
            divisor = gcd(divisor, lcm(*(q.denominator for q in quotients)) if terms else 1)
        elif coefficient and terms:
            return 1
    return divisor
