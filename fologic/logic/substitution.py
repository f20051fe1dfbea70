"""Replacing free variables, without capture."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count as naturals
from typing import Any, TypeVar

from fologic.errors import FologicError
from fologic.logic.dag import fold, rewrite, walk
from fologic.logic.order import ExistsIn, Ranged, moved
from fologic.logic.syntax import (
    Count,
    Mod,
    Node,
    Quantifier,
    Rational,
    Symbol,
    Term,
    Variable,
    term,
)

N = TypeVar("N", bound=Node)


def substitute(node: N, values: Mapping[str, Term | Rational]) -> N:
    """The paper's φ[x ⇒ t], for all of `values` at once. A position takes only a variable."""
    wanted = {
        name: term(value)
        for name, value in values.items()
        if name in node.free and value is not Variable(name)
    }
    if not wanted:
        return node
    incoming = frozenset().union(*(value.free for value in wanted.values()))
    taken = variable_names(node) | incoming
    # Going through fresh names keeps one value's variables from being replaced by the next.
    at_risk = incoming if len(wanted) > 1 else ()
    staged = {name: next(_fresh(name, taken)) if name in at_risk else name for name in wanted}
    for name, stage in staged.items():
        if stage != name:
            node = _replace(node, name, Variable(stage), taken)
    for name, stage in staged.items():
        node = _replace(node, stage, wanted[name], taken)
    return node


def variable_names(*roots: Node) -> set[str]:
    """Every variable under the roots, free or bound."""
    names = {name for root in roots for name in root.free}
    return names.union(*map(_bound, walk(roots)))


def _bound(node: Node) -> tuple[str, ...]:
    if isinstance(node, Quantifier):
        return node.variables
    return (node.position,) if isinstance(node, Count | Ranged) else ()


def _fresh(name: str, taken: set[str]) -> Iterator[str]:
    for index in naturals(1):  # in lower case, since Q_1 is no name
        if (candidate := f"{name[0].replace('Q', 'q')}_{index}") not in taken:
            taken.add(candidate)
            yield candidate


def _replace(root: N, name: str, value: Term, taken: set[str]) -> N:
    def is_open(node: Node) -> bool:
        return name in node.counts or (name in node.positions and not isinstance(node, Ranged))

    def step_aside(node: Any, children: list[Any]) -> Node:
        """Rename a binder that would capture one of the value's variables."""
        renamed = {old: next(_fresh(old, taken)) for old in _bound(node) if old in value.free}
        if not renamed:
            return node.rebuilt(children)
        for old, new in renamed.items():
            children[0] = _replace(children[0], old, Variable(new), taken)
        names = tuple(renamed.get(old, old) for old in _bound(node))
        span = [node.span] if isinstance(node, Ranged) else []
        return type(node)(names if isinstance(node, Quantifier) else names[0], *span, *children)

    def put(node: Node, children: list[Any]) -> Node:
        return value if isinstance(node, Variable) else node.rebuilt(children)

    if any(_bound(node) for node in walk([root], is_open)):
        root = rewrite(root, step_aside, is_open)
    if name not in root.positions:
        return rewrite(root, put, is_open)
    if not isinstance(value, Variable):
        raise FologicError(f"{name} is a position, so only a variable can take its place")
    return with_atoms(root, name, lambda atom: moved(atom, value.name))


def with_atoms(
    root: N,
    position: str,
    new: Callable[[Any], Node],
    rebuild: Callable[[Any, list[Any]], Node] = lambda node, children: node.rebuilt(children),
) -> N:
    """The root with `new(atom)` for each Q, MOD and range that is about the position."""

    def is_atom(node: Node) -> bool:
        return position in node.positions and isinstance(node, Symbol | Mod | Ranged)

    def visit(node: Node, children: list[Any]) -> Node:
        pairs = zip(node.children, children, strict=True)
        return rebuild(node, [new(old) if is_atom(old) else done for old, done in pairs])

    found: Any = rewrite(root, visit, lambda n: position in n.positions and not is_atom(n))
    return new(root) if is_atom(root) else found  # type: ignore[return-value]


def unshadowed(roots: Sequence[Node]) -> list[Any]:
    """Nodes in which every position is named p, with q for p at every other level of ranges."""

    def visit(node: Node, children: list[tuple[Node, Node]]) -> tuple[Node, Node]:
        """The node as it is said of p, and of q."""
        of_p, of_q = [p for p, _ in children], [q for _, q in children]
        if not node.positions:
            return (closed := node.rebuilt(of_p)), closed
        if isinstance(node, Symbol | Mod) or (
            isinstance(node, ExistsIn) and node.span.offset and isinstance(node.body, Symbol | Mod)
        ):
            return node, moved(node, "q")
        if isinstance(node, Ranged):
            return node.within("q", node.span, of_q), moved(node.rebuilt(of_p), "q")
        return node.rebuilt(of_p), node.rebuilt(of_q)

    if not any(isinstance(node, Ranged) for node in walk(roots)):
        return list(roots)
    both = fold(roots, visit)
    return [both[root][0] for root in roots]
