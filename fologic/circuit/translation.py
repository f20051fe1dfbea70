"""From sentences to circuits, by way of the normal form, and back."""

from collections.abc import Iterable
from operator import index
from typing import Any, assert_never

from fologic.circuit import nodes
from fologic.circuit.nodes import Bit, Wire
from fologic.circuit.normalise.sentences import BUDGET, normal_forms
from fologic.logic import builders, order, syntax
from fologic.logic.dag import fold
from fologic.logic.parser import as_formula
from fologic.logic.syntax import ZERO, FormulaLike, Node


def to_circuit(sentence: FormulaLike, *, budget: int = BUDGET) -> Bit:
    return to_circuits([as_formula(sentence)], budget=budget)[0]


def to_circuits(sentences: Iterable[Node], *, budget: int = BUDGET, at: str = "") -> list[Any]:
    """A bit for each sentence, and a number for each whole term. They share their gates.

    With `at`, they may speak of that position, and then have a value at each.
    """
    forms = normal_forms(sentences, budget=budget, at=at)
    wires = fold(forms, _wire)
    return [wires[form] for form in forms]


def to_formulas(wires: Iterable[Wire]) -> list[Any]:
    """A formula for each bit, and a term for each number. Every position is named p."""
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
        case syntax.Symbol(symbols):
            return nodes.Positive(syntax.weights(dict.fromkeys(symbols, 1)))
        case order.CountIn(span=order.Span("≤")):
            return nodes.Prefix(*operands)
        case order.CountIn(span=order.Span("<")):
            return nodes.affine([(1, nodes.Prefix(*operands)), (-1, _summand(*operands))])
        case order.ExistsIn(span=order.Span("=", anchor, offset)):
            return nodes.Shift(operands[0], offset) if anchor else nodes.Last(*operands)
    raise ValueError(f"a normal form has no {type(node).__name__}")


def _summand(region: Bit, table: syntax.Weights) -> nodes.Number:
    weight = table if table.entries else nodes.Affine((), table.other)
    return weight if region is nodes.ALWAYS else nodes.Choice(region, weight, nodes.Affine((), 0))


def _weight_at_p(table: syntax.Weights) -> syntax.Term:
    return syntax.add(
        (
            (weight - table.other, builders.if_then_else(builders.symbol_at(symbol), 1, 0))
            for symbol, weight in table.entries
        ),
        table.other,
    )


def _formula(wire: Wire, operands: list[Any]) -> Node:
    if isinstance(wire, nodes.Gate):
        operands = [_weight_at_p(o) if isinstance(o, syntax.Weights) else o for o in operands]
    match wire:
        case nodes.Positive(syntax.Weights(entries, 0)):
            return syntax.Symbol(frozenset(symbol for symbol, w in entries if w > 0), "p")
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
        case nodes.Prefix():
            return order.CountIn("p", order.Span("≤", "p"), *operands)
        case nodes.Shift(_, offset):
            return order.ExistsIn("p", order.looking_back("p", offset), *operands)
        case nodes.Last():
            return order.ExistsIn("p", order.LAST, *operands)
    assert_never(wire)
