"""From sentences to circuits, by way of the normal form, and back."""

from collections.abc import Iterable
from operator import index
from typing import Any, assert_never

from fologic.circuit import nodes
from fologic.circuit.nodes import Bit, Wire
from fologic.circuit.normalise.sentences import BUDGET, normal_forms
from fologic.logic import syntax
from fologic.logic.dag import fold
from fologic.logic.parser import as_formula
from fologic.logic.syntax import ZERO, FormulaLike, Node


def to_circuit(sentence: FormulaLike, *, budget: int = BUDGET) -> Bit:
    return to_circuits([as_formula(sentence)], budget=budget)[0]


def to_circuits(sentences: Iterable[Node], *, budget: int = BUDGET) -> list[Any]:
    """A bit for each sentence, and a number for each whole term. They share their gates."""
    forms = normal_forms(sentences, budget=budget)
    wires = fold(forms, _wire)
    return [wires[form] for form in forms]


def to_formulas(wires: Iterable[Wire]) -> list[Any]:
    """A formula for each bit, and a term for each number. A region speaks of the position p."""
    wires = list(wires)
    formulas = fold(wires, _formula)
    return [formulas[wire] for wire in wires]


def _wire(node: Node, operands: list[Any]) -> Wire:
    match node:
        case syntax.Truth(value):
            return nodes.Constant(value)
        case syntax.Mod(residue, modulus):
            return nodes.Residue(residue, modulus)
        case syntax.Not():
            return nodes.Negation(*operands)
        case syntax.And():
            return nodes.Conjunction(tuple(operands))
        case syntax.Or():
            return nodes.Disjunction(tuple(operands))
        case syntax.Iff():
            return nodes.Equivalence(tuple(operands))
        case syntax.Compare(">" | "=" as relation, _, right) if right is ZERO:
            return (nodes.Positive if relation == ">" else nodes.Zero)(operands[0])
        case syntax.Sum(terms, constant):
            whole = [index(c) for c, _ in terms]  # type: ignore[arg-type]
            return nodes.affine(zip(whole, operands, strict=True), index(constant))  # type: ignore[arg-type]
        case syntax.IfThenElse():
            return nodes.Choice(*operands)
        case syntax.Weights():
            return node
        case syntax.Count():
            return nodes.Total(*operands)
    raise ValueError(f"a normal form has no {type(node).__name__}")


def _formula(wire: Wire, operands: list[Any]) -> Node:
    match wire:
        case nodes.Constant(value):
            return syntax.Truth(value)
        case nodes.Residue(remainder, modulus):
            return syntax.Mod(remainder, modulus, "p")
        case nodes.Negation():
            return syntax.Not(*operands)
        case nodes.Conjunction():
            return syntax.all_of(operands)
        case nodes.Disjunction():
            return syntax.any_of(operands)
        case nodes.Equivalence():
            return syntax.Iff(*operands)
        case nodes.Positive():
            return syntax.Compare(">", operands[0], ZERO)
        case nodes.Zero():
            return syntax.Compare("=", operands[0], ZERO)
        case nodes.Affine(terms, constant):
            return syntax.add(zip((c for c, _ in terms), operands, strict=True), constant)
        case nodes.Choice():
            return syntax.IfThenElse(*operands)
        case syntax.Weights():
            return wire
        case nodes.Total():
            return syntax.Count("p", *operands)
    assert_never(wire)
