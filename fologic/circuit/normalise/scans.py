"""Counts and quantifiers whose body looks back from its position.

Such a body has no classes of positions to be split into, so it stays. What it says of anything but
its own position is moved out of it, by cases: #p[Q_a(p-1) ∧ x > 0] becomes
if(x > 0, #p[Q_a(p-1)], 0).
"""

from collections.abc import Iterator

from fologic.circuit.normalise.positions import count_classes
from fologic.circuit.normalise.simplifier import Simplifier
from fologic.logic.dag import rewrite, walk
from fologic.logic.order import ExistsIn, Ranged, Span, moved
from fologic.logic.phrasing import negate
from fologic.logic.substitution import with_atoms
from fologic.logic.syntax import (
    FALSE,
    ONES,
    TRUE,
    ZERO,
    Compare,
    Count,
    Formula,
    IfThenElse,
    Node,
    Term,
    Weights,
    add,
    term,
)


def count_positions(
    simplifier: Simplifier, position: str, body: Formula, table: Weights, span: Span | None = None
) -> Term:
    """The count over a span, or with None over the whole string."""
    if span is not None and span.relation == "=":
        return simplifier.choose(some_position(simplifier, position, body, span), term(1), ZERO)

    if not _looks_back(position, body):
        return count_classes(simplifier, position, body, table, span)
    if _entangled(position, body) is None:
        return simplifier.count(span, _about_p(simplifier, position, body), table)
    return add(
        (1, simplifier.choose(case, count_positions(simplifier, position, rest, table, span), ZERO))
        for case, rest in _cases(simplifier, position, body)
    )


def some_position(
    simplifier: Simplifier, position: str, body: Formula, span: Span | None = None
) -> Formula:
    """∃ position. body, over a span or the whole string."""

    def some(body: Formula) -> Formula:
        if span is not None and span.relation == "=":
            return ExistsIn("p", span, _about_p(simplifier, position, body))
        return simplifier.compare(">", count_positions(simplifier, position, body, ONES, span))

    if span is None and not _looks_back(position, body):
        return some(body)
    cases = _cases(simplifier, position, body)
    return simplifier.any_of(simplifier.all_of([case, some(rest)]) for case, rest in cases)


def _looks_back(position: str, body: Formula) -> bool:
    """The walk stops at each range, or nested ranges would take quadratic time."""
    above = walk([body], lambda node: position in node.positions and not isinstance(node, Ranged))
    parts = (body, *(child for node in above for child in node.children))
    return any(isinstance(part, Ranged) and position in part.positions for part in parts)


def _about_p(simplifier: Simplifier, position: str, body: Formula) -> Formula:
    if position == "p":
        return body
    return with_atoms(body, position, lambda atom: moved(atom, "p"), simplifier.rebuild)


def _is_open(node: Node) -> bool:
    """Whether a pass over one position's formula goes into the node."""
    return bool(node.positions or node.counts) and not isinstance(node, Count | Ranged)


def _cases(
    simplifier: Simplifier, position: str, body: Formula
) -> Iterator[tuple[Formula, Formula]]:
    """Disjoint conditions, each with what is left of the body: a formula of no other position."""

    def given(formula: Formula, part: Formula, value: Formula) -> Formula:
        def visit(node: Node, children: list[Node]) -> Node:
            return simplifier.rebuild(node, [value if c is part else c for c in children])

        found = rewrite(formula, visit, lambda node: node is not part and _is_open(node))
        return value if formula is part else found

    pending: list[tuple[Formula, Formula]] = [(TRUE, body)]
    while pending:
        case, rest = pending.pop()
        if rest is FALSE or case is FALSE:
            continue
        if (part := _entangled(position, rest)) is None:
            yield case, rest
            continue
        sides = [(part, given(rest, part, TRUE)), (negate(part), given(rest, part, FALSE))]
        if position in part.positions:
            pending.append((case, simplifier.any_of(map(simplifier.all_of, sides))))
        else:
            pending += [(simplifier.all_of([case, side]), there) for side, there in sides]


def _entangled(position: str, body: Formula) -> Formula | None:
    """The formula to take cases on next: one with other variables, but not this position.

    A count up to another position leaves its comparison only once this position's conditions have.
    """
    if body.free <= {position}:
        return None
    nodes = walk([body], _is_open)
    for part in (body, *(child for node in reversed(nodes) for child in node.children)):
        if isinstance(part, Formula) and part.free and position not in part.positions:
            return part
    for node in nodes:
        if isinstance(node, Compare) and node.left.anchors - {position}:
            for inner in walk([node.left], lambda n: isinstance(n, Term) and _is_open(n)):
                if isinstance(inner, IfThenElse) and position in inner.condition.positions:
                    return inner.condition
    return None
