"""The reference evaluator: the semantics of the logic, written out.

It shares nothing with the normal form, so that each checks the other, and it may be slow.

A quantifier over the rationals is decided by trying points. On a given string, a formula's value
can change only where one of finitely many linear forms changes sign. So it is enough to try each
root, a point between each two, and a point beyond each end.
"""

import operator
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any

from fologic.errors import FologicError
from fologic.logic import order, syntax
from fologic.logic.syntax import Formula, Node, Rational

Values = Mapping[str, Rational]
Form = frozenset[tuple[str, Rational]]  # (variable, coefficient) pairs; "" names the constant
# Methods recurse by yielding (method, node, values), which spares Python's stack.
Steps = Generator[tuple[Callable[..., Any], Node, Values], Any, Any]

_RELATIONS = {
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
}


def evaluate(
    formula: syntax.FormulaLike, string: Sequence[str], values: Values | None = None
) -> bool:
    """Whether the formula holds of the string, with `values` for its free variables."""
    formula, values = syntax.formula(formula), values or {}
    if not isinstance(string, Sequence) or not all(isinstance(token, str) for token in string):
        raise FologicError("a string is a str of characters, or a list of str tokens")
    if missing := formula.free - set(values):
        raise FologicError(f"{min(missing)} is not bound")
    evaluation = _Evaluation(string)
    return evaluation.run(evaluation.value, formula, values)


class _Evaluation:
    def __init__(self, string: Sequence[str]) -> None:
        self.string = string
        self.positions = range(1, len(string) + 1)

    def run(self, *call: Any) -> Any:
        """Carry out a call and all that it yields, remembering each result."""
        known: dict[object, Any] = {}
        stack: list[tuple[object, Steps]] = []
        while True:
            method, node, values = call
            values = {name: values[name] for name in node.free if name in values}
            key = (method, node, frozenset(values.items()))
            result = known.get(key)
            if key not in known:
                stack.append((key, method(node, values)))
            while True:
                try:
                    call = stack[-1][1].send(result)
                    break
                except StopIteration as finished:
                    result = known[stack.pop()[0]] = finished.value
                    if not stack:
                        return result

    def value(self, node: Any, values: Values) -> Steps:
        """The node's value, or None if that may depend on a variable with no value yet."""
        match node:
            case syntax.Junction(operands):
                decisive, unknown = isinstance(node, syntax.Or), False
                for operand in operands:
                    verdict = yield self.value, operand, values
                    if verdict is decisive:
                        return decisive
                    unknown |= verdict is None
                return None if unknown else not decisive
            case syntax.Not(operand):
                verdict = yield self.value, operand, values
                return None if verdict is None else not verdict
            case syntax.Implies(left, right):
                return (yield self.value, ~left | right, values)
        if len(values) < len(node.free):
            return None
        match node:
            case syntax.Truth(truth):
                return truth
            case syntax.Variable(name):
                return values[name]
            case syntax.Symbol(symbols, position):
                return self.string[int(values[position]) - 1] in symbols
            case syntax.Mod(residue, modulus, position):
                return (values[position] - residue) % modulus == 0
            case syntax.Iff(left, right):
                return (yield self.value, left, values) == (yield self.value, right, values)
            case syntax.Compare(relation):
                sides = (
                    (yield self.value, node.left, values),
                    (yield self.value, node.right, values),
                )
                return _RELATIONS[relation](*sides)
            case syntax.IfThenElse(condition, then, otherwise):
                chosen = then if (yield self.value, condition, values) else otherwise
                return (yield self.value, chosen, values)
            case syntax.Sum(terms, total):
                for coefficient, summand in terms:
                    total += coefficient * (yield self.value, summand, values)
                return total
            case syntax.Count() | order.CountIn():
                position, body, weights, total = node.position, node.body, node.weights, 0
                for p in self.reach(node, values):
                    if (yield self.value, body, {**values, position: p}):
                        total += weights.of(self.string[p - 1])
                return total
            case order.ExistsIn() | order.ForallIn():
                decisive = isinstance(node, order.ExistsIn)
                for p in self.reach(node, values):
                    if (yield self.value, node.body, {**values, node.position: p}) is decisive:
                        return decisive
                return not decisive
        return (yield from self.quantify(node, values))

    def reach(self, node: Node, values: Values) -> Iterable[int]:
        """The positions that a node's own position ranges over."""
        if not isinstance(node, order.Ranged):
            return self.positions
        relation, anchor, offset = node.span
        end = len(self.string) if anchor is None else values[anchor] - offset
        return [p for p in self.positions if _RELATIONS[relation](p, end)]

    def quantify(self, node: syntax.Quantifier, values: Values) -> Steps:
        # A witness for ∃, or a counterexample for ∀, settles the matter.
        decisive = isinstance(node, syntax.Exists)
        variable, rest = _peel(node)
        points: Iterable[Rational] = self.positions
        if variable not in rest.positions:
            points = _sample((yield self.boundaries, rest, values), variable)
        for point in points:
            chosen = {**values, variable: point}
            if variable in rest.free and (yield self.value, node.body, chosen) is (not decisive):
                continue  # whatever the remaining variables are
            if (yield self.value, rest, chosen) is decisive:
                return decisive
        return not decisive

    def boundaries(self, node: Any, values: Values) -> Steps:
        """Forms in the count variables with no value, whose signs fix the node's value."""
        found: set[Form] = set()
        if node.counts <= set(values) or (yield self.value, node, values) is not None:
            return found
        if isinstance(node, syntax.Quantifier | syntax.Count | order.Ranged):
            variable, rest = _peel(node)
            if variable not in rest.positions and not isinstance(node, order.Ranged):
                return _project((yield self.boundaries, rest, values), variable)
            for p in self.reach(node, values):
                found |= yield self.boundaries, rest, {**values, variable: p}
            return found
        for child in node.children:
            found |= yield self.boundaries, child, values
        if isinstance(node, syntax.Compare):
            found |= _monic((yield self.forms, node.left - node.right, values))
        return found

    def forms(self, node: Any, values: Values) -> Steps:
        """Every linear form that a term can equal, as the variables with no value range."""
        if (number := (yield self.value, node, values)) is not None:
            return {_constant(number)}
        match node:
            case syntax.Variable(name):
                return {frozenset([(name, 1)])}
            case syntax.IfThenElse(_, then, otherwise):
                return (yield self.forms, then, values) | (yield self.forms, otherwise, values)
            case syntax.Sum(terms, constant):
                found = {_constant(constant)}
                for coefficient, summand in terms:
                    options = yield self.forms, summand, values
                    found = {_plus(a, coefficient, b) for a in found for b in options}
                return found
        totals = {0}
        for p in self.reach(node, values):
            verdict = yield self.value, node.body, {**values, node.position: p}
            counted = {total + node.weights.of(self.string[p - 1]) for total in totals}
            totals = totals | counted if verdict is None else counted if verdict else totals
        return set(map(_constant, totals))


def _peel(node: syntax.Quantifier | syntax.Count | order.Ranged) -> tuple[str, Formula]:
    """The first variable that the node binds, and what is left under it."""
    if isinstance(node, syntax.Count | order.Ranged):
        return node.position, node.body
    variable, *others = node.variables
    return variable, type(node)(tuple(others), node.body) if others else node.body


def _constant(number: Rational) -> Form:
    return frozenset([("", number)] if number else [])


def _plus(left: Form, factor: Rational, right: Form) -> Form:
    total = dict(left)
    for name, coefficient in right:
        total[name] = total.get(name, 0) + factor * coefficient
    return frozenset(item for item in total.items() if item[1])


def _divided(form: Form, divisor: Rational) -> Form:
    return form if divisor == 1 else _plus(frozenset(), 1 / Fraction(divisor), form)


def _monic(forms: Iterable[Form]) -> set[Form]:
    """The forms that have a variable, scaled so that multiples of one another coincide."""
    return {_divided(form, max(form)[1]) for form in forms if form and max(form)[0]}


def _project(forms: set[Form], variable: str) -> set[Form]:
    """Forms without the variable, whose signs fix the order of the roots in it."""
    having = {form for form in forms if variable in dict(form)}
    solved = [_divided(form, dict(form)[variable]) for form in having]
    return (forms - having) | _monic(_plus(a, -1, b) for a, b in combinations(solved, 2))


def _sample(forms: set[Form], variable: str) -> list[Rational]:
    """A point in each interval that the roots cut the line into, and the roots themselves."""
    roots = sorted({-Fraction(dict(form).get("", 0), dict(form)[variable]) for form in forms})
    if not roots:
        return [0]
    between = [(a + b) / 2 for a, b in pairwise(roots)]
    return [syntax.exact(point) for point in (*roots, *between, roots[0] - 1, roots[-1] + 1)]
