"""Eliminating a position variable: #p[φ] as a sum over classes of positions.

φ tells positions apart only by their symbols and their residues. So #p[Q_a(p) ∨ #b > 1] has two
classes. Where the symbol is a, the body is true, and elsewhere it is #b > 1. The count is therefore
#a + if(#b > 1, #{a: 0, *: 1}, 0).
"""

from collections.abc import Callable, Iterator
from typing import Any

from fologic.circuit.normalise.simplifier import Simplifier
from fologic.logic.dag import rewrite, walk
from fologic.logic.order import Span
from fologic.logic.phrasing import negate
from fologic.logic.syntax import (
    FALSE,
    TRUE,
    ZERO,
    And,
    Formula,
    Iff,
    Junction,
    Mod,
    Node,
    Not,
    Symbol,
    Term,
    Weights,
    add,
    weights,
)


def count_classes(
    simplifier: Simplifier, position: str, body: Formula, table: Weights, span: Span | None
) -> Term:
    """Σ over classes of "if the body holds for this class then its count else 0"."""
    counts: dict[Formula, list[tuple[Any, Term]]] = {}
    for part, residual in _by_symbol(simplifier, position, body, table):
        unit, lowest = simplifier.fold_tables((1, part))
        for region, verdict in _by_residue(simplifier, position, residual) if unit else ():
            counts.setdefault(verdict, []).append((unit, simplifier.count(span, region, lowest)))
    return add(
        (1, simplifier.choose(verdict, add(terms), ZERO)) for verdict, terms in counts.items()
    )


def _under(position: str, body: Formula) -> list[Node]:
    return walk([body], lambda node: position in node.positions)


def _settle(
    simplifier: Simplifier, position: str, body: Formula, settled: Callable[[Any], Any]
) -> Formula:
    """The body with each atom about the position replaced by `settled(atom)`."""

    def visit(node: Node, children: list[Any]) -> Node:
        return simplifier.rebuild(node, children) if children else settled(node)

    return rewrite(body, visit, lambda node: position in node.positions)


def _by_symbol(
    simplifier: Simplifier, position: str, body: Formula, table: Weights
) -> Iterator[tuple[Weights, Formula]]:
    """For each class of symbols that the body treats alike: its weights, and the body there."""
    atoms: dict[str, list[Node]] = {}
    for node in _under(position, body):
        if isinstance(node, Symbol):
            for symbol in sorted(node.symbols):
                atoms.setdefault(symbol, []).append(node)
    if not atoms:
        yield table, body
        return
    classes: dict[frozenset[Node], dict[str, int]] = {}
    for symbol, true_atoms in atoms.items():
        classes.setdefault(frozenset(true_atoms), {})[symbol] = table.of(symbol)
    parts = {true: weights(part) for true, part in classes.items()}
    parts[frozenset()] = weights(table.table | dict.fromkeys(atoms, 0), table.other)

    for true, part in parts.items():

        def settled(atom: Node, true: frozenset[Node] = true) -> Node:
            return TRUE if atom in true else FALSE if isinstance(atom, Symbol) else atom

        yield part, _settle(simplifier, position, body, settled)


def _by_residue(
    simplifier: Simplifier, position: str, body: Formula
) -> Iterator[tuple[Formula, Formula]]:
    """Disjoint regions, told apart by MOD atoms alone, each with the body's value there."""
    pending: list[tuple[Formula, Formula]] = [(TRUE, body)]
    while pending:
        region, rest = pending.pop()
        conjuncts = rest.operands if isinstance(rest, And) else (rest,)
        modular = {conjunct: _is_modular(position, conjunct) for conjunct in conjuncts}
        region = simplifier.all_of([region, *(c for c in conjuncts if modular[c])])
        rest = simplifier.all_of(c for c in conjuncts if not modular[c])
        if rest is FALSE or region is FALSE:
            continue
        if position not in rest.positions:
            yield (
                _settle(simplifier, position, region, lambda a: Mod(a.residue, a.modulus, "p")),
                rest,
            )
            continue
        atoms = [node for node in _under(position, rest) if isinstance(node, Mod)]
        # A position has one residue, so k atoms of one modulus make k + 1 cases.
        rivals = dict.fromkeys((a for a in atoms if a.modulus == atoms[0].modulus), FALSE)
        cases = [(atom, rivals | {atom: TRUE}) for atom in rivals]
        if len(rivals) < atoms[0].modulus:
            cases.append((negate(simplifier.any_of(rivals)), rivals))  # type: ignore[arg-type]
        for case, values in reversed(cases):
            there = _settle(simplifier, position, rest, lambda a, values=values: values.get(a, a))  # type: ignore[misc]
            pending.append((simplifier.all_of([region, case]), there))


def _is_modular(position: str, formula: Formula) -> bool:
    """Whether the formula is made of connectives and MOD atoms about this position alone."""
    return formula.positions == {position} and all(
        isinstance(node, Mod | Not | Junction | Iff)
        and all(child.positions for child in node.children)
        for node in _under(position, formula)
    )
