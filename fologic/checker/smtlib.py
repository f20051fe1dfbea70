"""Circuits as SMT-LIB. The text holds only integers and generated names, never a user's text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from fologic.circuit import nodes
from fologic.circuit.nodes import Bit, Gate, Wire
from fologic.circuit.stages import gates_of


def definitions(
    outputs: Sequence[Wire], names: dict[Wire, str], *, prefix: str = "g"
) -> Iterator[str]:
    """A `define-fun` for each gate between the outputs and their sources.

    `names` gives a term for each source. The gates are added to it, so afterwards `names[output]`
    is an output's term.
    """
    for gate in gates_of(outputs):
        text = gate_term(gate, [names[operand] for operand in gate.children])
        if gate.children:
            name, sort = f"{prefix}{len(names)}", "Bool" if isinstance(gate, Bit) else "Int"
            yield f"(define-fun {name} () {sort} {text})"
            text = name
        names[gate] = text


def gate_term(gate: Gate, operands: list[str]) -> str:
    listed = " ".join(operands)
    match gate:
        case nodes.Constant(value):
            return "true" if value else "false"
        case nodes.Negation():
            return f"(not {listed})"
        case nodes.Conjunction():
            return f"(and {listed})"
        case nodes.Disjunction():
            return f"(or {listed})"
        case nodes.Equivalence():
            return f"(= {listed})"
        case nodes.Positive():
            return f"(> {listed} 0)"
        case nodes.Zero():
            return f"(= {listed} 0)"
        case nodes.Choice():
            return f"(ite {listed})"
        case nodes.Affine(terms, constant):
            return linear(zip((c for c, _ in terms), operands, strict=True), constant)
    assert_never(gate)


def integer(name: str) -> str:
    return f"(declare-const {name} Int)"


def natural(name: str) -> str:
    return f"{integer(name)} (assert (>= {name} 0))"


def call(function: str, *arguments: str) -> str:
    return f"({function} {' '.join(arguments)})" if arguments else function


def linear(terms: Iterable[tuple[int, str]], constant: int = 0) -> str:
    """Σ coefficient · term + constant."""
    parts = [term if c == 1 else f"(* {number(c)} {term})" for c, term in terms if c]
    if constant or not parts:
        parts.append(number(constant))
    return parts[0] if len(parts) == 1 else f"(+ {' '.join(parts)})"


def number(value: int) -> str:
    return f"{value:d}" if value >= 0 else f"(- {-value:d})"
