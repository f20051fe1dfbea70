"""What the back ends need to know about circuits."""

from collections.abc import Iterable, Sequence
from math import lcm
from typing import Any

from fologic.logic.dag import fold, walk
from fologic.logic.syntax import Count, Formula, IfThenElse, Mod, Node, Sum, Term, Weights


def gates_of(circuits: Iterable[Node]) -> list[Any]:
    """The nodes above the counts, children first."""
    return walk(circuits, lambda node: not isinstance(node, Count))


def counts_of(circuits: Iterable[Node]) -> list[Count]:
    return [node for node in walk(circuits) if isinstance(node, Count)]


def period(*regions: Formula) -> int:
    """The lcm of the moduli. It can be astronomical."""
    return lcm(*(node.modulus for node in walk(regions) if isinstance(node, Mod)))


def symbol_classes(
    tables: Sequence[Weights], symbols: Iterable[str]
) -> dict[tuple[int, ...], list[str]]:
    """The symbols, grouped by their weight in each of the tables."""
    classes: dict[tuple[int, ...], list[str]] = {}
    for symbol in symbols:
        classes.setdefault(tuple(table.of(symbol) for table in tables), []).append(symbol)
    return classes


def bounds(circuits: Iterable[Node], max_length: int) -> dict[Node, tuple[int, int]]:
    """For each term, an interval that holds its value on every string up to `max_length`."""
    extremes: dict[Weights, tuple[int, int]] = {}

    def visit(node: Term, children: list[Any]) -> Any:
        match node:
            case Count(_, region, weights):
                if weights not in extremes:
                    values = [0, weights.other, *weights.table.values()]
                    extremes[weights] = min(values), max(values)
                size = max_length
                if isinstance(region, Mod):
                    size = (max_length + -region.residue % region.modulus) // region.modulus
                return size * extremes[weights][0], size * extremes[weights][1]
            case IfThenElse():
                return min(children[1][0], children[2][0]), max(children[1][1], children[2][1])
            case Sum(terms, constant):
                ends = [(c * a, c * b) for (c, _), (a, b) in zip(terms, children, strict=True)]
                return constant + sum(map(min, ends)), constant + sum(map(max, ends))
        return None

    return {node: found for node, found in fold(circuits, visit).items() if found is not None}


def largest_number(circuits: Iterable[Node], max_length: int) -> int:
    """A bound on the size of each term, coefficient and constant, though not of partial sums."""
    numbers: list[Any] = [0]
    for node, ends in bounds(circuits, max_length).items():
        numbers += ends
        if isinstance(node, Sum):
            numbers += [node.constant, *(coefficient for coefficient, _ in node.terms)]
    return max(map(abs, numbers))
