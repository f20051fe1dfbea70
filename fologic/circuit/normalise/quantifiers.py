"""Eliminating count variables, cheapest rule first.

A variable that equalities pin to finitely many terms is replaced by each. Any other goes by
virtual substitution (Loos and Weispfenning, 1993): as x rises, a formula can turn true only at the
root of one of its comparisons, or just above it. In ∃x. x > #a ∧ x < #b, the one such point is just
above #a. There the first comparison holds, and the second says #a < #b, which is the result.
"""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from fractions import Fraction
from itertools import product
from typing import Any

from fologic.circuit.normalise.scans import some_position
from fologic.circuit.normalise.simplifier import Simplifier
from fologic.errors import FologicError
from fologic.logic.dag import fold, rewrite, walk
from fologic.logic.order import CountIn, ExistsIn, Ranged, Span
from fologic.logic.phrasing import negate
from fologic.logic.syntax import (
    FALSE,
    TRUE,
    ZERO,
    And,
    Compare,
    Count,
    Formula,
    IfThenElse,
    Junction,
    Node,
    Not,
    Or,
    Rational,
    Term,
    Variable,
    Weights,
    add,
    summands,
)


class Side(Enum):
    AT = auto()
    JUST_ABOVE = auto()
    FAR_BELOW = auto()


Point = tuple[Term, Side]
Pins = list[Term] | None  # terms of which the variable must equal one, if there are such
MINUS_INFINITY: Point = (ZERO, Side.FAR_BELOW)


def eliminate(simplifier: Simplifier, variables: Iterable[str], body: Formula) -> Formula:
    """∃ variables. body, without them."""
    remaining = dict.fromkeys(variables)
    body = _substitute(simplifier, body, _definitions(body, remaining))
    for x in reversed(remaining):
        if x in body.counts:
            body = simplifier.any_of(
                _eliminate(simplifier, x, case) for case in _operands(Or, body)
            )
    return body


def _eliminate(simplifier: Simplifier, x: str, body: Formula) -> Formula:
    conjuncts = _operands(And, body)
    core = simplifier.all_of(conjunct for conjunct in conjuncts if x in conjunct.counts)
    cases: Iterable[Formula]
    if (pins := _pins(core, x)) is not None:
        cases = (_substitute(simplifier, core, {x: pin}) for pin in pins)
    elif _is_under_position(core, x):
        cases = [_inside_position(simplifier, x, core)]
    else:
        core = _lift_choices(simplifier, core, x)
        cases = (_at(simplifier, core, x, point) for point in _test_points(simplifier, core, x))
    outside = [conjunct for conjunct in conjuncts if x not in conjunct.counts]
    return simplifier.all_of([*outside, simplifier.any_of(cases)])


def _is_under_position(formula: Formula, x: str) -> bool:
    """Whether x is read at each position, as it can be only beside a count up to there."""
    return any(isinstance(n, Count | Ranged) for n in walk([formula], lambda n: x in n.counts))


def _inside_position(simplifier: Simplifier, x: str, core: Formula) -> Formula:
    """∃x (∃p φ ∧ ψ) as ∃p ∃x (φ ∧ ψ), where ψ speaks of no position."""
    conjuncts = _operands(And, core)
    for conjunct in conjuncts:
        others = [other for other in conjuncts if other is not conjunct]
        span: Span | None = None
        match conjunct:
            case ExistsIn(_, span, body) | Compare(">", CountIn(_, span, body, Weights((), 1))):
                pass
            case Compare(">", Count(_, body, Weights((), 1))):
                pass
            case _:
                continue
        if not any(other.positions for other in others):
            inner = eliminate(simplifier, [x], simplifier.all_of([body, *others]))
            return some_position(simplifier, "p", inner, span)
    raise _cannot_eliminate(x)


def _cannot_eliminate(x: str) -> FologicError:
    return FologicError(
        f"the quantifier over {x} cannot be eliminated: {x} is compared, at each position, with a "
        f"count up to that position. Give it a value that depends on no position, as in {x} = #a"
    )


def _operands(kind: type[Junction], formula: Formula) -> list[Formula]:
    """The conjuncts or disjuncts of a formula, seeing through De Morgan's laws."""
    found: dict[Formula, bool] = {}
    stack = [formula]
    while stack:
        if (part := stack.pop()) not in found:
            inner = part.operand if isinstance(part, Not) else part
            opens = isinstance(inner, Junction) and isinstance(inner, kind) == (inner is part)
            found[part] = not opens
            if isinstance(inner, Junction) and opens:
                stack += reversed(
                    inner.operands if inner is part else [*map(negate, inner.operands)]
                )
    return [part for part, is_leaf in found.items() if is_leaf]


def _split(term: Term, x: str) -> tuple[Rational, Term]:
    """A flat term as slope · x + rest. The rest may still have x inside a choice."""
    terms, constant = summands(term)
    variable = Variable(x)
    slope = sum(coefficient for coefficient, atom in terms if atom is variable)
    return slope, add([pair for pair in terms if pair[1] is not variable], constant)


def _root(slope: Rational, rest: Term) -> Term:
    return add([(-1 / Fraction(slope), rest)])


def _solution(formula: Formula, x: str) -> Term | None:
    """The term t, if the formula says x = t."""
    if isinstance(formula, Compare) and formula.relation == "=":
        slope, rest = _split(formula.left, x)
        if slope and x not in rest.counts:
            return _root(slope, rest)
    return None


def _definitions(body: Formula, variables: Mapping[str, None]) -> dict[str, Term]:
    """The conjuncts x = t that mention no other of the variables, to be put in all at once."""
    found = {}
    for conjunct in _operands(And, body):
        mentioned = [x for x in conjunct.counts if x in variables]
        if len(mentioned) == 1 and (value := _solution(conjunct, mentioned[0])) is not None:
            found[mentioned[0]] = value
    return found


def _pins(formula: Formula, x: str) -> Pins:
    def visit(node: Formula, children: list[Any]) -> tuple[Pins, Pins]:
        """The pins that follow if the node is true, and those if it is false."""
        pairs = [child if isinstance(child, tuple) else (None, None) for child in children]
        if isinstance(node, Not):
            return pairs[0][::-1]
        if isinstance(node, Junction):
            true, false = zip(*pairs, strict=True)
            return (
                (_fewest(true), _union(false))
                if isinstance(node, And)
                else (_union(true), _fewest(false))
            )
        solution = _solution(node, x)
        return (None if solution is None else [solution]), None

    pins = fold([formula], visit, lambda node: x in node.counts and isinstance(node, Formula))
    return pins[formula][0] if pins else None


def _fewest(options: Iterable[Pins]) -> Pins:
    return min((pins for pins in options if pins is not None), key=len, default=None)


def _union(options: tuple[Pins, ...]) -> Pins:
    return None if None in options else list({t: None for pins in options for t in pins or ()})


def _substitute(simplifier: Simplifier, formula: Formula, values: Mapping[str, Term]) -> Formula:
    def visit(node: Node, children: list[Any]) -> Node:
        if isinstance(node, Count | Ranged):
            for x in (x for x in node.counts & values.keys() if values[x].positions):
                raise _cannot_eliminate(x)
        return (
            values[node.name] if isinstance(node, Variable) else simplifier.rebuild(node, children)
        )

    return rewrite(formula, visit, lambda node: not values.keys().isdisjoint(node.counts))


def _lift_choices(simplifier: Simplifier, formula: Formula, x: str) -> Formula:
    """Split comparisons into cases until x is in no branch of a choice, so slopes are constant."""

    def cases(result: Any) -> list[tuple[Formula, Term]]:
        return result if isinstance(result, list) else [(TRUE, result)]

    def visit(node: Any, children: list[Any]) -> Any:
        if isinstance(node, IfThenElse) and x in node.then.counts | node.otherwise.counts:
            sides = (children[0], children[1]), (negate(children[0]), children[2])
            return [
                (simplifier.all_of([side, g]), t)
                for side, branch in sides
                for g, t in cases(branch)
            ]
        if not any(isinstance(child, list) for child in children):
            return simplifier.rebuild(node, children)
        found = [
            (
                simplifier.all_of(g for g, _ in choice),
                simplifier.rebuild(node, [t for _, t in choice]),
            )
            for choice in product(*map(cases, children))
        ]
        return (
            simplifier.any_of(map(simplifier.all_of, found)) if isinstance(node, Compare) else found
        )

    return rewrite(formula, visit, lambda node: x in node.counts)


def _test_points(simplifier: Simplifier, formula: Formula, x: str) -> Iterator[Point]:
    """-∞ and each point where the formula can turn true as x rises: one is a witness, if any is."""
    nodes = walk([formula], lambda node: x in node.counts)
    polarities: dict[Node, set[bool]] = {formula: {True}}
    for node in reversed(nodes):
        signs = (
            {not sign for sign in polarities[node]} if isinstance(node, Not) else polarities[node]
        )
        for child in node.children:
            inherited = signs if isinstance(node, Not | Junction) else {True, False}
            polarities.setdefault(child, set()).update(inherited)

    points: dict[Node, list[Point]] = {}
    for node in nodes:
        if isinstance(node, Compare):
            slope, rest = _split(node.left, x)
            sides = _turning_sides(node.relation, slope, polarities[node])
            # Between the points of its own conditions the rest is constant, and gives one root.
            inner = [
                p for part in walk([rest], lambda n: x in n.counts) for p in points.get(part, ())
            ]
            rests = [
                _at(simplifier, rest, x, p)
                for p in dict.fromkeys([MINUS_INFINITY, *inner])
                if sides
            ]
            points[node] = [
                (simplifier.flat(_root(slope, r)), side) for r in rests for side in sides
            ]
    yield from dict.fromkeys([MINUS_INFINITY, *(p for found in points.values() for p in found)])


def _turning_sides(relation: str, slope: Rational, polarities: set[bool]) -> list[Side]:
    """Where, relative to its root, a comparison starts to take a wanted value as x rises."""
    if not slope:
        return []
    if relation == "=":
        return [Side.AT if wanted else Side.JUST_ABOVE for wanted in sorted(polarities)]
    if slope > 0:
        return [Side.JUST_ABOVE] if True in polarities else []
    return [Side.AT] if False in polarities else []


def _at(simplifier: Simplifier, root: Node, x: str, point: Point) -> Any:
    value, side = point

    def visit(node: Node, children: list[Any]) -> Node:
        if not isinstance(node, Compare):
            return simplifier.rebuild(node, children)
        slope, rest = _split(children[0], x)
        there = add([(slope, value), (1, rest)])
        if not slope or side is Side.AT:
            return simplifier.compare(node.relation, there)
        if node.relation == "=":
            return FALSE
        if side is Side.FAR_BELOW:
            return TRUE if slope < 0 else FALSE
        return simplifier.compare("≥" if slope > 0 else ">", there)

    return rewrite(root, visit, lambda node: x in node.counts)
