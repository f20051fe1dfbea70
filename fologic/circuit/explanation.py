"""The counts and comparisons behind a verdict."""

from collections.abc import Sequence
from typing import Any

from fologic.circuit import normalize, to_circuits
from fologic.circuit.evaluator import compile_circuits
from fologic.circuit.normalise.readable import LONGEST_SPELLED_OUT
from fologic.circuit.normalise.sentences import counts_in
from fologic.errors import LimitError
from fologic.logic.dag import fold, walk
from fologic.logic.syntax import Compare, Formula, Node, Weights, weights

MAX_COMPARISONS = 500


class Explainer:
    """Gives the value of each count in a sentence's normal form, and of each comparison."""

    def __init__(self, sentence: Formula) -> None:
        normal = normalize(sentence)
        self._counts = counts_in([normal])
        self._comparisons = [node for node in walk([normal]) if isinstance(node, Compare)]
        if len(self._comparisons) > MAX_COMPARISONS:
            raise LimitError(
                f"the normal form has {len(self._comparisons):,} comparisons, "
                f"and at most {MAX_COMPARISONS} can be explained"
            )
        sides = [side for comparison in self._comparisons for side in comparison.children]
        self._parts = [*self._counts, *self._comparisons, *sides]
        self._run = compile_circuits(to_circuits(self._parts)) if self._parts else lambda _: ()

    def __call__(self, string: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
        values = dict(zip(self._parts, self._run(string), strict=True))
        present = set(string)

        def trimmed(node: Node, children: list[Any]) -> Node:
            """A long table keeps only the symbols that the string has."""
            if isinstance(node, Weights) and len(node.entries) > LONGEST_SPELLED_OUT:
                return weights({s: w for s, w in node.entries if s in present}, node.other)
            return node.rebuilt(children)

        shown = fold(self._parts, trimmed)
        return {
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
