"""An unknown string σ, and what the steps with w unknown say about it."""

from collections.abc import Callable
from typing import Any

from fologic.circuit.normalise.sentences import counts_in
from fologic.compiler.negation import OMEGA
from fologic.logic.builders import if_then_else
from fologic.logic.dag import rewrite
from fologic.logic.syntax import Count, Formula, Node, Symbol, Term, all_of, any_of
from fologic.proofs.lemmas.readings import LABEL_SYMBOLS
from fologic.proofs.lemmas.unknowns import (
    Function,
    W,
    every,
    fact,
    floor,
    is_whole,
    within,
)

N = Function("n")()  # |σ|
SIGMA = Function("sigma", "Int")  # σ_p, as a number
PADDED = fact("padded")
FITS = within(0, N, W) & (W >= 1)

in_set = Function("in_set", "Int", "Bool")
ATOM = Symbol(frozenset([in_set]), "p'")  # type: ignore[list-item]  # Q_S(p′), for any set S


def code(symbol: str) -> Term:
    return Function(f"symbol{ord(symbol)}")()


def of_symbol(formula: Formula, symbol: Term) -> Formula:
    """A formula about the symbol at a position, given that symbol."""

    def matches(member: Any) -> Formula:
        if isinstance(member, Function):
            return member(symbol)
        return symbol.equals(code(member) if isinstance(member, str) else member)

    def visit(node: Node, children: list[Any]) -> Node:
        if isinstance(node, Symbol):
            return any_of(map(matches, sorted(node.symbols)))
        return node.rebuilt(children)

    return rewrite(formula, visit)


def with_counts(formula: Formula, value: Callable[[Count], Term]) -> Formula:
    return rewrite(
        formula, lambda node, parts: value(node) if isinstance(node, Count) else node.rebuilt(parts)
    )


def counted(formula: Formula) -> Formula:
    """The body of the formula's one count."""
    return counts_in([formula])[0].body


def one_if(condition: Formula) -> Term:
    return if_then_else(condition, 1, 0)


def stands(atom: Formula, p: Term, string: Any = SIGMA, length: Term = N) -> Formula:
    """p is a position of the string, and the atom holds there."""
    return all_of([is_whole(p), within(1, p, length), of_symbol(atom, string(floor(p)))])


def reader(string: Any = SIGMA, length: Term = N) -> Callable[[Formula, Term], Formula]:
    """What Lemma 1 shows of Q′, for every rational p. With f, Q′(0) is true: no position counts."""
    return lambda atom, p: stands(atom, p, string, length) | (PADDED & p.equals(0))


def unreserved(string: Any = SIGMA, length: Term = N) -> Formula:
    """The string has neither Ω nor a label."""
    reserved = Symbol(frozenset(OMEGA + LABEL_SYMBOLS), "p")
    return every(1, length, lambda p: ~of_symbol(reserved, string(p)))


def whole(x: Term) -> Formula:
    return is_whole(x) & within(1, x, W)
