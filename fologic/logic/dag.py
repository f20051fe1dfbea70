"""The one traversal that every pass uses: iterative, and once for each shared node."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from fologic.logic.syntax import Node, Symbol, Weights

T = TypeVar("T")


def walk(roots: Iterable[Node], enter: Callable[[Node], object] = lambda node: True) -> list[Node]:
    """The nodes under `roots`, children first. A node that `enter` declines is left out."""
    order: list[Node] = []
    seen: set[Node] = set()
    stack: list[tuple[Any, Any]] = [(None, iter(roots))]
    while stack:
        parent, children = stack[-1]
        for child in children:
            if child not in seen:
                seen.add(child)
                if enter(child):
                    stack.append((child, iter(child.children)))
                    break
        else:
            stack.pop()
            order.append(parent)
    return order[:-1]


def fold(
    roots: Iterable[Node],
    visit: Callable[[Any, list[Any]], T],
    enter: Callable[[Node], object] = lambda node: True,
) -> dict[Node, T]:
    """Each node's `visit(node, its children's results)`.

    A node that `enter` declines is not visited, and stands for its own result.
    """
    results: dict[Node, T] = {}
    for node in walk(roots, enter):
        results[node] = visit(node, [results.get(child, child) for child in node.children])
    return results


def rewrite(
    root: Node,
    visit: Callable[[Any, list[Any]], Node],
    enter: Callable[[Node], object] = lambda node: True,
) -> Any:
    """The root's result in a fold from nodes to nodes."""
    return fold([root], visit, enter).get(root, root)


def replaced(roots: Sequence[Node], parts: Mapping[Any, Node]) -> list[Any]:
    """The roots, with each node that is a key of `parts` replaced by its value."""
    results = dict(parts)
    for node in walk(roots, lambda node: node not in parts):
        results[node] = node.rebuilt([results[child] for child in node.children])
    return [results[root] for root in roots]


def named_symbols(*roots: Node) -> list[str]:
    """The symbols that the roots mention, sorted."""
    found: set[str] = set()
    for node in walk(roots):
        if isinstance(node, Symbol):
            found |= node.symbols
        elif isinstance(node, Weights):
            found.update(node.table)
    return sorted(found)
