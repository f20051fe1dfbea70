"""Constructors that keep formulas in normal form, and charge for their work."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from fologic.deadline import Budget
from fologic.logic import syntax
from fologic.logic.dag import walk
from fologic.logic.order import CountIn, ExistsIn, Span
from fologic.logic.phrasing import negate
from fologic.logic.syntax import (
    FALSE,
    TRUE,
    ZERO,
    And,
    Count,
    Formula,
    Node,
    Not,
    Or,
    Rational,
    Sum,
    Term,
    Weights,
)

_WIDEST_FLATTENED = 16  # a wider junction stays a shared operand, so a chain costs linear time
_ENTRIES_A_STEP = 8  # of a table, which are much cheaper than nodes

Flat = tuple[dict[Term, Rational], Rational]  # coefficients, and the constant


class Simplifier:
    """Given operands in normal form, each method returns a node in normal form.

    The exception is sums, which stay nested until a comparison or a choice reads them.
    """

    def __init__(self, budget: Budget) -> None:
        self.spend = budget.spend
        self._ranks: dict[Node, int] = {}
        self._folded: dict[object, tuple[Rational, Weights]] = {}

    def _rank(self, node: Node) -> int:
        """Operands are sorted by when they were first seen, so that equal parts are shared."""
        return self._ranks.setdefault(node, len(self._ranks))

    def rebuild(self, node: Any, children: Sequence[Any]) -> Any:
        """A connective, comparison or term over other children."""
        self.spend(1 + len(children))
        match node:
            case Not():
                return negate(children[0])
            case syntax.Junction():
                return self.junction(type(node), children)
            case syntax.Implies():
                return self.any_of([negate(children[0]), children[1]])
            case syntax.Iff():
                return self.iff(*children)
            case syntax.Compare(relation):
                return self.compare(relation, *children)
            case syntax.IfThenElse():
                return self.choose(*children)
            case Count() | CountIn() if children[0] is FALSE:
                return ZERO
            case ExistsIn() if children[0] is FALSE:
                return FALSE
        return node.rebuilt(children)

    def all_of(self, operands: Iterable[Formula]) -> Formula:
        return self.junction(And, operands)

    def any_of(self, operands: Iterable[Formula]) -> Formula:
        return self.junction(Or, operands)

    def junction(self, kind: type[syntax.Junction], operands: Iterable[Formula]) -> Formula:
        neutral, decisive = (TRUE, FALSE) if kind is And else (FALSE, TRUE)
        kept: dict[Formula, None] = {}
        for operand in operands:
            if operand is decisive:
                return decisive
            if isinstance(operand, kind) and len(operand.operands) <= _WIDEST_FLATTENED:
                kept.update(dict.fromkeys(operand.operands))
            elif operand is not neutral:
                kept[operand] = None
        self.spend(1 + len(kept))
        if any(isinstance(operand, Not) and operand.operand in kept for operand in kept):
            return decisive
        merged = sorted(_merge_symbols(kind, kept), key=self._rank)
        return kind(tuple(merged)) if len(merged) > 1 else merged[0] if merged else neutral

    def iff(self, left: Formula, right: Formula) -> Formula:
        for one, other in ((left, right), (right, left)):
            if isinstance(one, syntax.Truth):
                return other if one.value else negate(other)
        opposite = isinstance(left, Not) != isinstance(right, Not)
        sides = {side.operand if isinstance(side, Not) else side: None for side in (left, right)}
        same = syntax.Iff(*sorted(sides, key=self._rank)) if len(sides) == 2 else TRUE
        return negate(same) if opposite else same

    def compare(self, relation: str, left: Term, right: Term = ZERO) -> Formula:
        """One of `t = 0` and `t > 0`, or its negation, with t in lowest integer terms."""
        if relation in "<≥":
            left, right = right, left
        terms, constant = self.linear(left if right is ZERO else left - right)
        self.spend(2 * len(terms))  # for the arithmetic on fractions
        atom = self._zero(terms, constant) if relation in "=≠" else self._positive(terms, constant)
        return negate(atom) if relation in "≠≤≥" else atom

    def _zero(self, terms: dict[Term, Rational], constant: Rational) -> Formula:
        if not terms:
            return FALSE if constant else TRUE
        unit = _content(terms.values())
        if not any(atom.counts for atom in terms) and constant % unit:
            return FALSE
        unit = _content([*terms.values(), constant])
        return syntax.Compare("=", _divided((terms, constant), unit), ZERO)

    def _positive(self, terms: dict[Term, Rational], constant: Rational) -> Formula:
        if not terms:
            return TRUE if constant > 0 else FALSE
        if any(atom.counts for atom in terms):
            unit = _size(_content([*terms.values(), constant]))
            return syntax.Compare(">", _divided((terms, constant), unit), ZERO)
        # The terms are integers, so the constant can be rounded, and -t > c is ¬(t + c + 1 > 0).
        unit = _content(terms.values())
        ceiling = -(-constant // _size(unit))
        shift = ceiling if unit > 0 else 1 - ceiling
        atom = syntax.Compare(">", _divided((terms, shift * unit), unit), ZERO)
        return atom if unit > 0 else Not(atom)

    def choose(self, condition: Formula, then: Term, otherwise: Term) -> Term:
        if isinstance(condition, Not):
            condition, then, otherwise = condition.operand, otherwise, then
        if isinstance(condition, syntax.Truth):
            return then if condition.value else otherwise
        branches = self.linear(then), self.linear(otherwise)
        if branches[0] == branches[1]:
            return then
        unit = _content(n for terms, constant in branches for n in (*terms.values(), constant))
        choice = syntax.IfThenElse(condition, *(_divided(branch, unit) for branch in branches))
        return syntax.add([(unit, choice)])

    def count(self, span: Span | None, region: Formula, table: Weights) -> Term:
        return Count("p", region, table) if span is None else CountIn("p", span, region, table)

    def flat(self, term: Term) -> Term:
        return _divided(self.linear(term), 1)

    def linear(self, term: Term) -> Flat:
        """Flatten nested sums, and fold the counts over the same positions into one table."""
        factors: dict[Any, Rational] = {term: 1}
        constant: Rational = 0
        sums: list[Any] = [term] if type(term) is Sum else []
        if sums and Sum in map(type, term.children):
            sums = walk(sums, lambda node: type(node) is Sum)
        for total in reversed(sums):
            factor = factors.pop(total)
            constant += factor * total.constant
            for coefficient, summand in total.terms:
                factors[summand] = factors.get(summand, 0) + factor * coefficient
            self.spend(1 + len(total.terms))
        regions: dict[tuple[Span | None, Formula], list[Count | CountIn]] = {}
        for atom in factors:
            if type(atom) in (Count, CountIn):
                span = atom.span if isinstance(atom, CountIn) else None
                regions.setdefault((span, atom.body), []).append(atom)
        for (span, region), counts in regions.items():
            if len(counts) > 1:
                unit, table = self.fold_tables(*((factors.pop(c), c.weights) for c in counts))
                factors[self.count(span, region, table)] = unit
        ordered = sorted((atom for atom in factors if factors[atom]), key=self._rank)
        return {atom: factors[atom] for atom in ordered}, constant

    def fold_tables(self, *tables: tuple[Rational, Weights]) -> tuple[Rational, Weights]:
        """Σ factor · table, as a multiple of one table in lowest terms."""
        if tables not in self._folded:
            other = sum(factor * table.other for factor, table in tables)
            total: dict[str, Rational] = {}
            for factor, table in tables:
                self.spend(1 + len(table.entries) // _ENTRIES_A_STEP)
                for symbol, weight in table.entries:
                    total[symbol] = total.get(symbol, other) + factor * (weight - table.other)
            unit = _content([*(total[s] for s in sorted(total) if total[s] != other), other])
            scaled = {symbol: weight // (unit or 1) for symbol, weight in total.items()}
            self._folded[tables] = unit, syntax.weights(scaled, other // (unit or 1))
        return self._folded[tables]


def _merge_symbols(kind: type[syntax.Junction], operands: Iterable[Formula]) -> list[Formula]:
    """Q_a ∨ Q_b as one atom, and likewise ¬Q_a ∧ ¬Q_b, so that a word list is one class."""
    others: list[Formula] = []
    symbols: dict[str, set[str]] = {}
    for operand in operands:
        atom = operand if kind is Or else operand.operand if isinstance(operand, Not) else None
        if isinstance(atom, syntax.Symbol):
            symbols.setdefault(atom.position, set()).update(atom.symbols)
        else:
            others.append(operand)
    atoms = [syntax.Symbol(frozenset(group), position) for position, group in symbols.items()]
    return [*(atom if kind is Or else Not(atom) for atom in atoms), *others]


def _content(numbers: Iterable[Rational]) -> Rational:
    """The largest unit that measures them all, with the sign of the first that is not zero."""
    nonzero = [number for number in numbers if number]
    whole, parts = gcd(*(n.numerator for n in nonzero)), lcm(*(n.denominator for n in nonzero))
    unit = whole if parts == 1 else Fraction(whole, parts)
    return -unit if nonzero and nonzero[0] < 0 else unit


def _size(number: Rational) -> Rational:
    return max(number, -number)


def _divided(linear: Flat, unit: Rational) -> Term:
    terms, constant = linear
    scale = unit if abs(unit) == 1 else 1 / Fraction(unit)
    return syntax.add([(c * scale, atom) for atom, c in terms.items()], constant * scale)
