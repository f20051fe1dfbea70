"""Circuits as SMT-LIB. The text holds only integers and generated names, never a user's text."""

from collections.abc import Iterable, Iterator, Sequence

from fologic.logic import syntax
from fologic.logic.dag import walk
from fologic.logic.syntax import Formula, Node


def definitions(
    outputs: Sequence[Node], names: dict[Node, str], *, prefix: str = "g"
) -> Iterator[str]:
    """A `define-fun` for each gate between the outputs and the nodes in `names`.

    `names` gives a term for each count, or for each MOD atom of a region. The gates are added to
    it, so afterwards `names[output]` is an output's term.
    """
    for node in walk(outputs, lambda node: node not in names):
        text = _gate(node, [names[child] for child in node.children])
        if node.children:
            name, sort = f"{prefix}{len(names)}", "Bool" if isinstance(node, Formula) else "Int"
            yield f"(define-fun {name} () {sort} {text})"
            text = name
        names[node] = text


def _gate(node: Node, operands: list[str]) -> str:
    match node:
        case syntax.Truth(value):
            return "true" if value else "false"
        case syntax.Sum(terms, constant):
            return linear(zip((int(c) for c, _ in terms), operands, strict=True), int(constant))
        case syntax.Compare(relation):
            operator = relation
        case _:
            operator = _OPERATORS[type(node)]
    return f"({operator} {' '.join(operands)})"


_OPERATORS: dict[type, str] = {
    syntax.Not: "not",
    syntax.And: "and",
    syntax.Or: "or",
    syntax.Iff: "=",
    syntax.IfThenElse: "ite",
}


def linear(terms: Iterable[tuple[int, str]], constant: int = 0) -> str:
    """Σ coefficient · term + constant."""
    parts = [term if c == 1 else f"(* {number(c)} {term})" for c, term in terms if c]
    if constant or not parts:
        parts.append(number(constant))
    return parts[0] if len(parts) == 1 else f"(+ {' '.join(parts)})"


def number(value: int) -> str:
    return f"{value:d}" if value >= 0 else f"(- {-value:d})"
