"""Formulas and terms from plain Python values, each of which is checked."""

import re
from collections.abc import Mapping

from fologic.errors import FologicError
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


def symbol_at(symbol: str, position: str = "p") -> Formula:
    """Q_a(p)."""
    return Symbol(frozenset([_symbol(symbol)]), _name(position))


def mod(residue: int, modulus: int, position: str = "p") -> Formula:
    """MOD^r_m(p)."""
    r, m = exact(residue), exact(modulus)
    if not (isinstance(r, int) and isinstance(m, int)):
        raise FologicError(f"a residue and a modulus are integers, not {r} and {m}")
    return Mod(r, m, _name(position))


def count(what: str | Mapping[str, int] | Formula, position: str = "p") -> Term:
    """#a for a symbol, #{a: 2, b: -1} for weights, or #p[φ] for a formula."""
    if isinstance(what, Formula):
        return Count(_name(position), what, ONES)
    if not isinstance(what, str | Mapping):
        raise FologicError(f"count takes a symbol, a dict of weights or a formula, not {what!r}")
    table = {what: 1} if isinstance(what, str) else {_symbol(s): w for s, w in what.items()}
    return Count("p", TRUE, weights(table))


def if_then_else(condition: FormulaLike, then: Term | Rational, otherwise: Term | Rational) -> Term:
    return IfThenElse(formula(condition), term(then), term(otherwise))


def _names(variables: str) -> tuple[str, ...]:
    if isinstance(variables, str) and (names := variables.replace(",", " ").split()):
        return tuple(map(_name, names))
    raise FologicError(f'expected the names of variables, such as "x y", but found {variables!r}')


def exists(variables: str, body: FormulaLike) -> Formula:
    """∃x, y. body, for `variables` such as "x y"."""
    return Exists(_names(variables), formula(body))


def forall(variables: str, body: FormulaLike) -> Formula:
    return Forall(_names(variables), formula(body))
