"""Interned nodes, and the one traversal that every pass over them uses.

Equal nodes are the same object, so `is`, `==` and hashing take constant time. The traversal is
iterative, since nodes nest deeply, and it visits a shared node once.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform
from weakref import WeakValueDictionary

_vertices: "WeakValueDictionary[tuple[Any, ...], Vertex]" = WeakValueDictionary()


class Vertex:
    """A node of a formula or of a circuit. It is never changed once built."""

    children: tuple[Any, ...] = ()
    _fields: ClassVar[tuple[str, ...]] = ()

    # A metaclass could do this too, but it would slow every `isinstance` and `match` on a node.
    def __new__(cls, *values: Any) -> Self:
        key = (cls, *values)
        vertex: Any = _vertices.get(key)
        if vertex is None:
            vertex = object.__new__(cls)
            for field, value in zip(cls._fields, values, strict=True):
                setattr(vertex, field, value)
            vertex.__post_init__()
            vertex = _vertices.setdefault(key, vertex)
        return vertex

    def __post_init__(self) -> None:
        """Check the fields, and set what follows from them."""

    def rebuilt(self, children: Sequence[Any]) -> Any:
        """This node over other children."""
        return type(self)(*children) if children else self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field) for field in self._fields)

    def __deepcopy__(self, memo: object) -> Self:
        return self


T = TypeVar("T")
V = TypeVar("V", bound=Vertex)


@dataclass_transform(eq_default=False)
def interned(cls: type[V]) -> type[V]:
    """A kind of vertex, whose fields are its identity. They are declared as in a dataclass."""
    cls._fields = cls.__match_args__ = (*cls._fields, *cls.__annotations__)  # type: ignore[attr-defined, misc]
    return cls


def walk(roots: Iterable[Vertex], enter: Callable[[Any], object] = lambda node: True) -> list[Any]:
    """The nodes under `roots`, children first. A node that `enter` declines is left out."""
    order: list[Vertex] = []
    seen: set[Vertex] = set()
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
    roots: Iterable[Vertex],
    visit: Callable[[Any, list[Any]], T],
    enter: Callable[[Any], object] = lambda node: True,
) -> dict[Any, T]:
    """Each node's `visit(node, its children's results)`.

    A node that `enter` declines is not visited, and stands for its own result.
    """
    results: dict[Any, T] = {}
    for node in walk(roots, enter):
        results[node] = visit(node, [results.get(child, child) for child in node.children])
    return results


def rewrite(
    root: Vertex,
    visit: Callable[[Any, list[Any]], Vertex],
    enter: Callable[[Any], object] = lambda node: True,
) -> Any:
    """The root's result in a fold from nodes to nodes."""
    return fold([root], visit, enter).get(root, root)


def replaced(roots: Sequence[Vertex], parts: Mapping[Any, Vertex]) -> list[Any]:
    """The roots, with each node that is a key of `parts` replaced by its value."""
    results = dict(parts)
    for node in walk(roots, lambda node: node not in parts):
        results[node] = node.rebuilt([results[child] for child in node.children])
    return [results[root] for root in roots]
