"""The textbook normal form, Eq. 4: ∃z_1 … ∃z_k [⋀ ∃^{=z_i}p. φ_i ∧ χ]."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from fologic.circuit import to_circuit
from fologic.circuit.normalise.readable import plain_counts, readable
from fologic.circuit.normalise.sentences import BUDGET, normal_form
from fologic.circuit.normalise.simplifier import Simplifier
from fologic.circuit.stages import refuse_order
from fologic.deadline import Budget
from fologic.logic import builders, syntax
from fologic.logic.dag import rewrite
from fologic.logic.phrasing import negate
from fologic.logic.syntax import Compare, Count, Formula, IfThenElse, Node, Term, Variable


def textbook_form(sentence: syntax.FormulaLike) -> Formula:
    """An equivalent sentence `Exists(z, And(#p[φ_1] = z_1, ..., #p[φ_k] = z_k, χ))`, with k ≥ 1.

    Each φ_i is connectives over Q and MOD atoms; χ is connectives over linear comparisons of z.
    """
    refuse_order([to_circuit(sentence)], "the textbook form")
    variables: dict[Formula, Variable] = {}

    def named(node: Node, children: list[Any]) -> Node:
        if not isinstance(node, Count):
            return node.rebuilt(children)
        return syntax.add(
            (weight, variables.setdefault(body, Variable(f"z_{len(variables) + 1}")))
            for weight, body in plain_counts(node, _one_of)
        )

    condition = readable(rewrite(_without_choices(normal_form(sentence)), named))
    variables = variables or {syntax.TRUE: Variable("z_1")}
    counts = [builders.count(body).equals(z) for body, z in variables.items()]
    return syntax.Exists(
        tuple(z.name for z in variables.values()), syntax.And((*counts, condition))
    )


def _one_of(symbols: Sequence[str]) -> Formula:
    return syntax.any_of(map(builders.symbol_at, symbols))


def _without_choices(form: Formula) -> Formula:
    """The form with each comparison of if-then-else terms split into cases."""
    advice = (
        " to build: it has no if-then-else, so each condition inside a count doubles it. "
        "The other forms stay small"
    )
    simplifier = Simplifier(Budget(BUDGET, "the textbook form", advice))
    split = cache(partial(_split, simplifier))
    done: dict[Node, Any] = {}
    stack: list[Node] = [form]  # not a fold, since the cases of a comparison are split in turn
    while stack:
        node = stack[-1]
        parts = split(node) if isinstance(node, Compare) else node.children
        if waiting := [part for part in parts if part not in done]:
            stack += waiting
        elif not parts:
            done[stack.pop()] = node
        elif isinstance(node, Compare):
            done[stack.pop()] = done[parts[0]]
        else:
            done[stack.pop()] = simplifier.rebuild(node, [done[part] for part in parts])
    return done[form]


def _split(simplifier: Simplifier, comparison: Compare) -> Sequence[Formula]:
    """The disjunction of the two cases of a comparison's first condition, if it has one."""
    terms, constant = simplifier.linear(comparison.left)
    condition = next((t.condition for t in terms if isinstance(t, IfThenElse)), None)
    if condition is None:
        return []

    def case(holds: bool) -> Formula:
        def branch(term: Term) -> Term:
            if isinstance(term, IfThenElse) and term.condition is condition:
                return term.then if holds else term.otherwise
            return term

        total = syntax.add(((c, branch(term)) for term, c in terms.items()), constant)
        guard = condition if holds else negate(condition)
        return simplifier.all_of([guard, simplifier.compare(comparison.relation, total)])

    return [simplifier.any_of([case(True), case(False)])]
