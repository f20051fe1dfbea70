"""Circuits as straight-line Python, which runs on numbers, NumPy arrays and tensors alike.

The source holds only integers and generated names, never a user's text.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from fologic.logic import syntax
from fologic.logic.dag import walk
from fologic.logic.syntax import Formula, Node

_OPERANDS_A_LINE = 64  # Python compiles a chain of operators recursively


def _where(condition: bool, then: int, otherwise: int) -> int:
    return then if condition else otherwise


def gate_function(
    outputs: Sequence[Node], inputs: Sequence[Node], where: Callable[..., Any] = _where
) -> Callable[[Sequence[Any]], list[Any]]:
    """A function from the values of `inputs`, such as the counts, to those of `outputs`.

    For arrays pass their library's `where`. An output that is constant comes back as a scalar.
    """
    names = {node: f"inputs[{index}]" for index, node in enumerate(inputs)}
    lines = [*statements(outputs, names), f"return [{', '.join(names[node] for node in outputs)}]"]
    return define("inputs", lines, {"where": where})


def region_function(region: Formula) -> Callable[[Any], Any]:
    """Whether a position, counted from 1, is in the region of a count."""
    names: dict[Node, str] = {}
    return define("p", [*statements([region], names), f"return {names[region]}"], {})


def define(parameter: str, lines: Sequence[str], constants: Mapping[str, Any]) -> Any:
    namespace = {"where": _where, **constants}
    exec("\n ".join([f"def function({parameter}):", *lines]), namespace)
    return namespace["function"]


def statements(outputs: Sequence[Node], names: dict[Node, str]) -> Iterator[str]:
    """Assignments that compute the outputs from the nodes in `names`, to which they are added."""
    for node in walk(outputs, lambda node: node not in names):
        if isinstance(node, syntax.Sum) and not node.terms:
            names[node] = f"({node.constant:d})"
            continue
        name = names[node] = f"v{len(names)}"
        joint, parts = _expression(node, [names[child] for child in node.children])
        for start in range(0, len(parts), _OPERANDS_A_LINE):
            so_far = [name] if start else []
            yield f"{name} = {joint.join(so_far + parts[start : start + _OPERANDS_A_LINE])}"


def _expression(node: Node, operands: list[str]) -> tuple[str, list[str]]:
    """An operator, and the parts that it joins."""
    match node:
        case syntax.Truth(value):
            return "", [str(value)]
        case syntax.Mod(residue, modulus):
            return "", [f"p % {modulus:d} == {residue:d}"]
        case syntax.Not():
            return " ^ ", [*operands, "True"]
        case syntax.Junction():
            return " & " if isinstance(node, syntax.And) else " | ", operands
        case syntax.Iff() | syntax.Compare("="):
            return " == ", operands
        case syntax.Compare(">"):
            return " > ", operands
        case syntax.IfThenElse():
            return "", [f"where({', '.join(operands)})"]
        case syntax.Sum(terms, constant):
            pairs = zip(terms, operands, strict=True)
            parts = [name if c == 1 else f"{c:d} * {name}" for (c, _), name in pairs]
            return " + ", parts + [f"{constant:d}"] * bool(constant)
    raise TypeError(f"a circuit has no {type(node).__name__}")
