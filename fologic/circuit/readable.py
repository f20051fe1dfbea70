"""A circuit as a person would write it."""

from typing import Any

from fologic.circuit.normalise.sentences import to_circuit
from fologic.logic import syntax
from fologic.logic.dag import fold
from fologic.logic.syntax import TRUE, Compare, Count, Formula, Node, Rational, Sum, Term, add

LONGEST_SPELLED_OUT = 8  # entries; a longer table stays a table
_OPPOSITE = {"=": "≠", ">": "≤", "≥": "<", "<": "≥", "≤": ">", "≠": "="}


def normalize(sentence: Formula) -> Formula:
    """An equivalent sentence with no quantifier: comparisons of counts, joined by connectives."""
    return readable(to_circuit(sentence))


def readable(circuit: Formula) -> Formula:
    """Small tables spelled out as counts, and comparisons with no minus signs."""
    return readable_all([circuit])[0]


def readable_all(nodes: list[Node]) -> list[Any]:
    """The same for several nodes, whose shared parts are tidied once."""
    tidied = fold(nodes, _tidy)
    return [tidied[node] for node in nodes]


def _tidy(node: Node, children: list[Any]) -> Node:
    match node:
        case Count(weights=weights) if len(weights.entries) <= LONGEST_SPELLED_OUT:
            return spelled_out(node)
        case Sum():
            scaled = [
                (c, _terms(child)) for (c, _), child in zip(node.terms, children, strict=True)
            ]
            return add([(c * k, atom) for c, terms in scaled for k, atom in terms], node.constant)
        case Compare(relation):
            return _balanced(relation, children[0])
        case syntax.Not() if isinstance(children[0], Compare):
            return Compare(_OPPOSITE[children[0].relation], *children[0].children)  # type: ignore[arg-type]
    return node.rebuilt(children)


def spelled_out(count: Count) -> Term:
    """A circuit's count as a sum of plain counts, one for each weight in its table."""
    table, other = count.weights.table, count.weights.other
    groups: dict[int, set[str]] = {}
    for symbol, weight in table.items():
        groups.setdefault(weight, set()).add(symbol)
    region = [] if count.body is TRUE else [count.body]
    terms = [
        (weight, syntax.count(syntax.all_of([syntax.Symbol(frozenset(symbols), "p"), *region])))
        if region
        else (weight, syntax.count(dict.fromkeys(symbols, 1)))
        for weight, symbols in groups.items()
    ]
    unlisted = [~syntax.Symbol(frozenset(table), "p")] if table else []
    terms.append((other, syntax.count(syntax.all_of([*unlisted, *region]))))
    return add(term for term in terms if term[0])


def _terms(term: Term) -> tuple[tuple[Rational, Term], ...]:
    return term.terms if isinstance(term, Sum) else ((1, term),)


def _balanced(relation: str, term: Term) -> Formula:
    constant = term.constant if isinstance(term, Sum) else 0
    if relation == ">" and constant > 0:
        relation, constant = "≥", constant - 1
    left = add((c, atom) for c, atom in _terms(term) if c > 0)
    right = [(-c, atom) for c, atom in _terms(term) if c < 0]
    return Compare(relation, left, add(right, -constant))
