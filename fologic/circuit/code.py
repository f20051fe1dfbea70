"""Circuits as straight-line Python, which runs on numbers, NumPy arrays and tensors alike.

The source holds only integers and generated names, never a user's text.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, assert_never

from fologic.circuit import nodes
from fologic.circuit.nodes import Bit, Gate, Source, Wire
from fologic.circuit.stages import gates_of, residues_of

_OPERANDS_A_LINE = 64  # Python compiles a chain of operators recursively


def _where(condition: bool, then: int, otherwise: int) -> int:
    return then if condition else otherwise


def gate_function(
    outputs: Sequence[Wire], inputs: Sequence[Source], where: Callable[..., Any] = _where
) -> Callable[[Sequence[Any]], list[Any]]:
    """A function from the values of `inputs`, such as the totals, to those of `outputs`.

    For arrays pass their library's `where`. An output that is constant comes back as a scalar.
    """
    names: dict[Wire, str] = {source: f"inputs[{index}]" for index, source in enumerate(inputs)}
    lines = [*statements(outputs, names), f"return [{', '.join(names[node] for node in outputs)}]"]
    return define("inputs", lines, {"where": where})


def region_function(region: Bit) -> Callable[[Any], Any]:
    """Whether a position, counted from 1, is in the region of a total."""
    names: dict[Wire, str] = {
        atom: f"(p % {atom.modulus:d} == {atom.remainder:d})" for atom in residues_of(region)
    }
    return define("p", [*statements([region], names), f"return {names[region]}"], {})


def define(parameter: str, lines: Sequence[str], constants: Mapping[str, Any]) -> Any:
    namespace = {"where": _where, **constants}
    exec("\n ".join([f"def function({parameter}):", *lines]), namespace)
    return namespace["function"]


def statements(outputs: Sequence[Wire], names: dict[Wire, str]) -> Iterator[str]:
    """Assignments that compute the outputs from the sources in `names`. Gates are added to it."""
    for gate in gates_of(outputs):
        yield from assignments(gate, names)


def assignments(gate: Gate, names: dict[Wire, str]) -> Iterator[str]:
    """The lines that compute one gate from its operands."""
    joint, parts = _expression(gate, [names[operand] for operand in gate.children])
    if not gate.children:
        names[gate] = f"({parts[0]})"
        return
    name = names.setdefault(gate, f"v{len(names)}")
    for start in range(0, len(parts), _OPERANDS_A_LINE):
        so_far = [name] if start else []
        yield f"{name} = {joint.join(so_far + parts[start : start + _OPERANDS_A_LINE])}"


def _expression(gate: Gate, operands: list[str]) -> tuple[str, list[str]]:
    """An operator, and the parts that it joins."""
    match gate:
        case nodes.Constant(value):
            return "", [str(value)]
        case nodes.Negation():
            return " ^ ", [*operands, "True"]
        case nodes.Conjunction():
            return " & ", operands
        case nodes.Disjunction():
            return " | ", operands
        case nodes.Equivalence():
            return " == ", operands
        case nodes.Zero():
            return " == ", [*operands, "0"]
        case nodes.Positive():
            return " > ", [*operands, "0"]
        case nodes.Choice():
            return "", [f"where({', '.join(operands)})"]
        case nodes.Affine(terms, constant):
            pairs = zip(terms, operands, strict=True)
            parts = [name if c == 1 else f"{c:d} * {name}" for (c, _), name in pairs]
            return " + ", parts + [f"{constant:d}"] * bool(constant or not parts)
    assert_never(gate)
