"""The plainest way to write a negation, a count or a comparison."""

from fologic.logic.syntax import (
    ONES,
    TRUE,
    Compare,
    Count,
    Formula,
    Not,
    Rational,
    Symbol,
    Term,
    Truth,
    add,
    summands,
    weights,
)

_OPPOSITE = {"=": "≠", ">": "≤", "≥": "<", "<": "≥", "≤": ">", "≠": "="}


def negate(formula: Formula) -> Formula:
    """φ for ¬φ, and ⊥ for ⊤."""
    if isinstance(formula, Truth):
        return Truth(not formula.value)
    return formula.operand if isinstance(formula, Not) else Not(formula)


def opposite(formula: Formula) -> Formula:
    """The same, and also t ≤ u for t > u."""
    if isinstance(formula, Compare):
        return Compare(_OPPOSITE[formula.relation], formula.left, formula.right)
    return negate(formula)


def count_of(body: Formula) -> Term:
    """#p[body], or #a for #p[Q_a(p)]."""
    if isinstance(body, Symbol):
        return Count("p", TRUE, weights(dict.fromkeys(body.symbols, 1)))
    return Count("p", body, ONES)


def balanced(term: Term, relation: str, number: Rational) -> Formula:
    """The comparison with no minus sign before a count: #a > #b + 1 for #a − #b > 1."""
    terms, constant = summands(term)
    left = add((c, part) for c, part in terms if c > 0)
    right = add(((-c, part) for c, part in terms if c < 0), number - constant)
    return Compare(relation, left, right)
