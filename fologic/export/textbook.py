"""The textbook normal form, Eq. 4: ∃z_1 … ∃z_k [⋀ ∃^{=z_i}p. φ_i ∧ χ]."""

from collections.abc import Sequence
from typing import Any

from fologic.circuit import to_circuit
from fologic.circuit.normalise.readable import plain_counts, readable
from fologic.circuit.normalise.sentences import normal_form
from fologic.circuit.normalise.simplifier import Simplifier, negate
from fologic.circuit.stages import refuse_order
from fologic.errors import LimitError
from fologic.logic import builders, syntax
from fologic.logic.dag import rewrite
from fologic.logic.syntax import Compare, Count, Formula, IfThenElse, Node, Term, Variable

BUDGET = 1_000_000  # steps: a few seconds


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
    simplifier = Simplifier(BUDGET)
    cases: dict[Node, Formula] = {}
    done: dict[Node, Any] = {}
    stack: list[Node] = [form]
    try:
        while stack:
            node = stack[-1]
            if isinstance(node, Compare):
                if node not in cases:
                    cases[node] = _split(simplifier, node)
                parts = [] if cases[node] is node else [cases[node]]
            else:
                parts = list(node.children)
            if waiting := [part for part in parts if part not in done]:
                stack += waiting
            elif not parts:
                done[stack.pop()] = node
            elif isinstance(node, Compare):
                done[stack.pop()] = done[cases[node]]
            else:
                done[stack.pop()] = simplifier.rebuild(node, [done[part] for part in parts])
    except LimitError:
        raise LimitError(
            f"the textbook form takes more than {BUDGET:,} steps to build: it has no if-then-else, "
            "so each condition inside a count doubles it. The other forms stay small"
        ) from None
    return done[form]


def _split(simplifier: Simplifier, comparison: Compare) -> Formula:
    """The two cases of the first condition in a comparison, or itself if it has none."""
    terms, constant = simplifier.linear(comparison.left)
    condition = next((t.condition for t in terms if isinstance(t, IfThenElse)), None)
    if condition is None:
        return comparison

    def case(holds: bool) -> Formula:
        def branch(term: Term) -> Term:
            if isinstance(term, IfThenElse) and term.condition is condition:
                return term.then if holds else term.otherwise
            return term

        total = syntax.add(((c, branch(term)) for term, c in terms.items()), constant)
        guard = condition if holds else negate(condition)
        return simplifier.all_of([guard, simplifier.compare(comparison.relation, total)])

    return simplifier.any_of([case(True), case(False)])
