"""Formulas and terms from plain Python values, each of which is checked."""

import re
from collections.abc import Mapping

from fologic.errors import FologicError
from fologic.logic.order import CountIn, ExistsIn, ForallIn, Span, earlier, looking_back
from fologic.logic.syntax import (
    NAME,
    ONES,
    TRUE,
    Count,
    Exists,
    Forall,
    Formula,
    FormulaLike,
    IfThenElse,
    Mod,
    Rational,
    Symbol,
    Term,
    exact,
    formula,
    term,
    weights,
)


def _name(name: str) -> str:
    """A variable's name, which must parse as one for printed formulas to parse again."""
    if isinstance(name, str) and re.fullmatch(NAME, name):
        return name
    raise FologicError(f"{name!r} cannot name a variable; use a name such as x, p' or z_1")


def _symbol(symbol: str) -> str:
    if not isinstance(symbol, str):
        raise FologicError(f"a symbol is a str, not {symbol!r}")
    return symbol


def symbol_at(symbol: str, position: str = "p", *, offset: int = 0) -> Formula:
    """Q_a(p), or Q_a(p − offset)."""
    atom = Symbol(frozenset([_symbol(symbol)]), _name(position))
    return atom if offset == 0 else earlier(atom, offset)


def mod(residue: int, modulus: int, position: str = "p") -> Formula:
    """MOD^r_m(p)."""
    r, m = exact(residue), exact(modulus)
    if not (isinstance(r, int) and isinstance(m, int)):
        raise FologicError(f"a residue and a modulus are integers, not {r} and {m}")
    return Mod(r, m, _name(position))


def up_to(position: str = "p") -> Span:
    """The positions q ≤ p."""
    return Span("≤", _name(position))


def before(position: str = "p") -> Span:
    """The positions q < p."""
    return Span("<", _name(position))


def back(offset: int, position: str = "p") -> Span:
    """The one position that stands `offset` before another, if there is one."""
    return looking_back(_name(position), offset)


def _span(span: Span) -> Span:
    if not isinstance(span, Span):
        raise FologicError(f"expected up_to(p), before(p), back(k, p) or LAST, not {span!r:.60}")
    return span


def count(
    what: str | Mapping[str, int] | Formula, position: str = "p", *, within: Span | None = None
) -> Term:
    """#a for a symbol, #{a: 2, b: -1} for weights, or #p[φ] for a formula about the position."""
    if within is not None and not isinstance(what, Formula):
        position = "r" if _span(within).anchor == "q" else "q"
        what = symbol_at(what, position) if isinstance(what, str) else what
    if isinstance(what, Formula):
        body, table = what, ONES
    elif isinstance(what, str | Mapping):
        listed = {what: 1} if isinstance(what, str) else {_symbol(s): w for s, w in what.items()}
        body, table, position = TRUE, weights(listed), "p" if within is None else position
    else:
        raise FologicError(f"count takes a symbol, a dict of weights or a formula, not {what!r}")
    if within is None:
        return Count(_name(position), body, table)
    return CountIn(_name(position), _span(within), body, table)


def if_then_else(condition: FormulaLike, then: Term | Rational, otherwise: Term | Rational) -> Term:
    return IfThenElse(formula(condition), term(then), term(otherwise))


def _names(variables: str) -> tuple[str, ...]:
    if isinstance(variables, str) and (names := variables.replace(",", " ").split()):
        return tuple(map(_name, names))
    raise FologicError(f'expected the names of variables, such as "x y", but found {variables!r}')


def exists(variables: str, body: FormulaLike, *, within: Span | None = None) -> Formula:
    """∃x, y. body, for `variables` such as "x y"; or ∃q ≤ p. body, for one position in a span."""
    if within is None:
        return Exists(_names(variables), formula(body))
    return ExistsIn(_name(variables), _span(within), formula(body))


def forall(variables: str, body: FormulaLike, *, within: Span | None = None) -> Formula:
    if within is None:
        return Forall(_names(variables), formula(body))
    return ForallIn(_name(variables), _span(within), formula(body))
