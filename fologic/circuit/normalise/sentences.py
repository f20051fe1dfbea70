"""From sentences to circuits.

A circuit is a formula with no variables, made of these nodes only:

- `Truth` (only as a whole circuit), `Not`, `And`, `Or` and `Iff`;
- `Compare(relation, term, ZERO)`, the relation being `=` or `>`;
- `Sum`, with integer coefficients over counts and choices (a number is a sum with no terms);
- `IfThenElse(circuit, term, term)`;
- `Count("p", region, weights)`, which is Σ weights[σ_p] over the positions p in the region. The
  region is `TRUE`, or connectives over atoms `Mod(r, m, "p")` with 0 ≤ r < m.

Within a sum, all counts over one region are folded into one table. So `#a > #b` has one count, and
so has a linear form over 30,000 words.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from fologic.circuit.normalise.positions import count_positions
from fologic.circuit.normalise.quantifiers import eliminate
from fologic.circuit.normalise.simplifier import Gates, negate
from fologic.errors import FologicError
from fologic.logic import syntax
from fologic.logic.dag import fold, walk
from fologic.logic.syntax import ONES, TRUE, Formula, Node, Term

BUDGET = 1_000_000  # steps: a few seconds
_STEPS_AN_EDGE = 40  # more are allowed, so that a sentence is never refused for being long


def to_circuit(sentence: Formula, *, budget: int = BUDGET) -> Formula:
    syntax.expect(Formula, sentence)
    return to_circuits([sentence], budget=budget)[0]


def to_circuits(sentences: Iterable[Node], *, budget: int = BUDGET) -> list[Any]:
    """Circuits that share their gates. A term gives a flat sum, which may have fractions."""
    roots = list(sentences)
    for root in roots:
        if root.free:
            raise FologicError(f"{min(root.free)} is not bound, so this is not a sentence")
    size = sum(len(n.entries if isinstance(n, syntax.Weights) else n.children) for n in walk(roots))
    gates = Gates(budget + _STEPS_AN_EDGE * size)
    results = fold(roots, partial(_lower, gates))
    return [gates.flat(results[r]) if isinstance(r, Term) else results[r] for r in roots]


def _lower(gates: Gates, node: Node, children: list[Any]) -> Any:
    match node:
        case syntax.Mod(residue, modulus, position):
            return TRUE if modulus == 1 else syntax.Mod(residue % modulus, modulus, position)
        case syntax.Symbol(symbols) if not symbols:
            return syntax.FALSE
        case syntax.Count(position):
            return count_positions(gates, position, *children)
        case syntax.Exists():
            return _exists(gates, node, children[0])
        case syntax.Forall():
            return negate(_exists(gates, node, negate(children[0])))
    return gates.rebuild(node, children)


def _exists(gates: Gates, quantifier: syntax.Quantifier, body: Formula) -> Formula:
    # The sorts are read from the body as written: ∃p[Q_a(p) ∨ ¬Q_a(p)] still needs a position.
    positions = quantifier.body.positions
    variables = dict.fromkeys(quantifier.variables)
    body = eliminate(gates, (x for x in variables if x not in positions), body)
    for position in reversed([p for p in variables if p in positions]):
        body = gates.compare(">", count_positions(gates, position, body, ONES))
    return body
