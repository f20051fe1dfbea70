"""A normal form as a person would write it."""

from collections.abc import Callable, Sequence
from typing import Any

from fologic.circuit.normalise.sentences import normal_form
from fologic.logic import syntax
from fologic.logic.dag import fold
from fologic.logic.order import CountIn
from fologic.logic.phrasing import balanced, count_of, opposite
from fologic.logic.substitution import unshadowed
from fologic.logic.syntax import TRUE, Compare, Count, Formula, Node, Sum, add, summands

LONGEST_SPELLED_OUT = 8  # entries; a longer table stays a table


def normalize(sentence: syntax.FormulaLike) -> Formula:
    """An equivalent sentence with no quantifier: comparisons of counts, joined by connectives."""
    return readable(normal_form(sentence))


def readable(form: Formula) -> Formula:
    """Small tables spelled out as counts, and comparisons with no minus signs."""
    return readable_all([form])[0]


def readable_all(nodes: list[Node]) -> list[Any]:
    """The same for several nodes, whose shared parts are tidied once."""
    tidied = fold(nodes, _tidy)
    return unshadowed([tidied[node] for node in nodes])


def _tidy(node: Node, children: list[Any]) -> Node:
    match node:
        case Count() | CountIn() if len(node.weights.entries) <= LONGEST_SPELLED_OUT:
            tidied: Any = node.rebuilt(children)
            counts = plain_counts(tidied, _one_of)
            if isinstance(node, CountIn):
                return add((c, node.rebuilt([body, syntax.ONES])) for c, body in counts)
            return add((c, count_of(body)) for c, body in counts)
        case Sum():
            scaled = [
                (c, summands(child)[0]) for (c, _), child in zip(node.terms, children, strict=True)
            ]
            return add([(c * k, atom) for c, terms in scaled for k, atom in terms], node.constant)
        case Compare(">") if summands(children[0])[1] > 0:  # #a ≥ #b reads better than #a > #b - 1
            return balanced(children[0], "≥", 1)
        case Compare(relation):
            return balanced(children[0], relation, 0)
        case syntax.Not() if isinstance(children[0], Compare):
            return opposite(children[0])
    return node.rebuilt(children)


def plain_counts(
    count: Count | CountIn, one_of: Callable[[Sequence[str]], Formula]
) -> list[tuple[int, Formula]]:
    """Each weight in a count's table, with the formula for the positions that it weighs.

    `one_of` says that the symbol at p is one of several.
    """
    table = count.weights.table
    groups: dict[int, list[str]] = {}
    for symbol, weight in table.items():
        groups.setdefault(weight, []).append(symbol)
    conjuncts = {weight: [one_of(symbols)] for weight, symbols in groups.items()}
    conjuncts[count.weights.other] = [~one_of(list(table))] if table else []
    region = [] if count.body is TRUE else [count.body]
    return [(w, syntax.all_of([*parts, *region])) for w, parts in conjuncts.items() if w]


def _one_of(symbols: Sequence[str]) -> Formula:
    return syntax.Symbol(frozenset(symbols), "p")
