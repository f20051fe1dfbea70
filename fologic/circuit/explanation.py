"""The counts and comparisons behind a verdict, and with order, the values at each position."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import lcm
from typing import Any

from fologic.circuit import normalize, to_circuit, to_circuits
from fologic.circuit.evaluator import compile_circuits
from fologic.circuit.normalise.readable import LONGEST_SPELLED_OUT
from fologic.circuit.normalise.sentences import normal_forms
from fologic.circuit.stages import has_order
from fologic.circuit.stepping import compile_trace
from fologic.errors import LimitError
from fologic.logic.dag import fold, walk
from fologic.logic.order import Ranged
from fologic.logic.substitution import substitute
from fologic.logic.syntax import (
    Compare,
    Count,
    Formula,
    Node,
    Term,
    Variable,
    Weights,
    summands,
    weights,
)

MAX_COMPARISONS = MAX_PARTS = 500


class Explainer:
    """Gives the value of each count in a sentence's normal form, and of each comparison.

    With order it also gives a table: of the `named` parts if any speaks of a position, and
    otherwise of the normal form's own.
    """

    def __init__(self, sentence: Formula, named: Mapping[str, Node]) -> None:
        normal = normalize(sentence)
        self._table = None
        if has_order([to_circuit(sentence)]):
            is_named = any(part.positions for part in named.values())
            self._table = _PositionTable(named if is_named else _looking_back(normal))
        closed = [node for node in walk([normal]) if not node.positions]
        self._counts = [node for node in closed if isinstance(node, Count)]
        self._comparisons = [node for node in closed if isinstance(node, Compare)]
        if len(self._comparisons) > MAX_COMPARISONS:
            raise LimitError(
                f"the normal form has {len(self._comparisons):,} comparisons, "
                f"and at most {MAX_COMPARISONS} can be explained"
            )
        sides = [side for comparison in self._comparisons for side in comparison.children]
        self._parts = [*self._counts, *self._comparisons, *sides]
        self._run = compile_circuits(to_circuits(self._parts)) if self._parts else lambda _: ()

    def __call__(self, string: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
        found = self._run(string)
        values = dict(zip(self._parts, [found] if len(self._parts) == 1 else found, strict=True))
        present = set(string)

        def trimmed(node: Node, children: list[Any]) -> Node:
            """A long table keeps only the symbols that the string has."""
            if isinstance(node, Weights) and len(node.entries) > LONGEST_SPELLED_OUT:
                return weights({s: w for s, w in node.entries if s in present}, node.other)
            return node.rebuilt(children)

        shown = fold(self._parts, trimmed)
        return ({"positions": self._table(string)} if self._table else {}) | {
            "counts": [{"count": str(shown[c]), "value": values[c]} for c in self._counts],
            "comparisons": [
                {
                    "comparison": str(shown[comparison]),
                    "left": values[comparison.left],
                    "relation": comparison.relation,
                    "right": values[comparison.right],
                    "holds": values[comparison],
                }
                for comparison in self._comparisons
            ],
        }


def _looking_back(normal: Formula) -> dict[str, Node]:
    """Each range, and each formula about a position that has one in it and is counted."""
    nodes = walk([normal])
    bodies = {node.body for node in nodes if isinstance(node, Count | Ranged)}
    ranged = fold([normal], lambda node, below: isinstance(node, Ranged) or any(below))
    parts = [
        n for n in nodes if n.positions and (isinstance(n, Ranged) or (n in bodies and ranged[n]))
    ]
    _check_parts(len(parts))
    about_p = (substitute(part, {"q": Variable("p")}) for part in parts)
    return {str(part): part for part in about_p}


def _check_parts(parts: int) -> None:
    if parts > MAX_PARTS:
        raise LimitError(f"the table would have {parts:,} rows, and the most is {MAX_PARTS}")


class _PositionTable:
    """The value of some formulas and terms about p, at each position of a string."""

    def __init__(self, parts: Mapping[str, Node]) -> None:
        _check_parts(len(parts))
        self._parts = parts
        terms = [part for part in parts.values() if isinstance(part, Term)]
        flat = dict(zip(terms, normal_forms(terms, at="p"), strict=True))
        # A circuit's numbers are whole, so a term is scaled up for it.
        self._scales = {term: _denominator(form) for term, form in flat.items()}
        whole = [p * self._scales[p] if isinstance(p, Term) else p for p in parts.values()]
        self._trace = compile_trace(to_circuits(whole, at="p"))

    def __call__(self, string: Sequence[str]) -> list[dict[str, Any]]:
        trace = self._trace(string)
        return [
            {"part": name, "values": [self._shown(part, values[row]) for values in trace]}
            for row, (name, part) in enumerate(self._parts.items())
        ]

    def _shown(self, part: Node, value: int) -> bool | int | str:
        if not isinstance(part, Term):
            return bool(value)
        number = Fraction(value, self._scales[part])
        return int(number) if number.denominator == 1 else str(number)


def _denominator(form: Term) -> int:
    terms, constant = summands(form)
    return lcm(constant.denominator, *(c.denominator for c, _ in terms))
