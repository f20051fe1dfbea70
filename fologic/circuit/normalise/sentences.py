"""The normal form: a sentence with no variable but the position of each count.

Its comparisons are `t > 0` and `t = 0`, in lowest integer terms. The body of a count is made of MOD
atoms alone, since whatever it said of symbols has gone into the count's table of weights. The
exception is a body that looks back. Every position is named p, at every level.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from fologic.circuit.normalise.quantifiers import eliminate
from fologic.circuit.normalise.scans import count_positions, some_position
from fologic.circuit.normalise.simplifier import Simplifier
from fologic.deadline import Budget
from fologic.errors import FologicError
from fologic.logic import order, syntax
from fologic.logic.dag import fold, walk
from fologic.logic.parser import as_formula
from fologic.logic.pattern import Pattern
from fologic.logic.phrasing import negate
from fologic.logic.syntax import TRUE, Formula, FormulaLike, Node, Term

BUDGET = 1_000_000  # steps: a few seconds
_STEPS_AN_EDGE = 40  # more are allowed, so that a sentence is never refused for being long


def normal_form(sentence: FormulaLike) -> Formula:
    return normal_forms([as_formula(sentence)])[0]


def normal_forms(sentences: Iterable[Node], *, budget: int = BUDGET, at: str = "") -> list[Any]:
    """They share their parts. A term gives a flat sum, which may have fractions.

    With `at`, they may speak of that position.
    """
    roots = list(sentences)
    for root in roots:
        if free := root.counts | (root.positions - {at}):
            raise FologicError(f"{min(free)} is not bound, so this is not a sentence")
    work = "the normal form is too large: building it"
    advice = ". Nested quantifiers over counts multiply its size"
    simplifier = Simplifier(Budget(budget + _STEPS_AN_EDGE * syntax.size(roots), work, advice))
    results = fold(roots, partial(_lower, simplifier))
    return [simplifier.flat(results[r]) if isinstance(r, Term) else results[r] for r in roots]


def _lower(simplifier: Simplifier, node: Node, children: list[Any]) -> Any:
    match node:
        case syntax.Mod(residue, modulus, position):
            return TRUE if modulus == 1 else syntax.Mod(residue % modulus, modulus, position)
        case syntax.Symbol(symbols) if not symbols:
            return syntax.FALSE
        case syntax.Count(position):
            return count_positions(simplifier, position, *children)
        case order.CountIn(position, span):
            return count_positions(simplifier, position, children[0], children[1], span)
        case order.ExistsIn(position, span):
            return some_position(simplifier, position, children[0], span)
        case order.ForallIn(position, span):
            return negate(some_position(simplifier, position, negate(children[0]), span))
        case Pattern():
            raise FologicError(
                "this takes a sentence and not a pattern; `fologic expressible` looks for one"
            )
        case syntax.Exists():
            return _exists(simplifier, node, children[0])
        case syntax.Forall():
            return negate(_exists(simplifier, node, negate(children[0])))
    return simplifier.rebuild(node, children)


def _exists(simplifier: Simplifier, quantifier: syntax.Quantifier, body: Formula) -> Formula:
    # The sorts are read from the body as written: ∃p[Q_a(p) ∨ ¬Q_a(p)] still needs a position.
    positions = quantifier.body.positions
    variables = dict.fromkeys(quantifier.variables)
    body = eliminate(simplifier, (x for x in variables if x not in positions), body)
    for position in reversed([p for p in variables if p in positions]):
        body = some_position(simplifier, position, body)
    return body


def counts_in(forms: Iterable[Node]) -> list[syntax.Count]:
    return [node for node in walk(forms) if isinstance(node, syntax.Count)]
