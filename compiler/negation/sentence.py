"""T′ as three sentences, in an encoding that scales.

The paper quantifies over spans (`equations.py`), which costs time exponential in w. But prefixes
do not overlap, so the run is simply the stretch that they cover without a gap. That takes O(w)
gates of constant depth. Here m is always a constant position, from 1 to w.

`proofs/lean/Proof/Scaling/` builds the same formulas. After a change, run `make proof`.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from fologic.circuit import to_circuits
from fologic.circuit.normalise.sentences import counts_in, normal_forms
from fologic.circuit.stages import refuse_order, symbol_classes
from fologic.compiler.negation.construction import OMEGA, Construction
from fologic.errors import LimitError
from fologic.logic.alphabet import named_symbols
from fologic.logic.builders import if_then_else, mod
from fologic.logic.classifier import Classifier, ClassifierLike, as_classifier
from fologic.logic.dag import replaced, rewrite
from fologic.logic.syntax import (
    FALSE,
    TRUE,
    Count,
    Formula,
    Mod,
    Node,
    Term,
    Weights,
    add,
    any_of,
    weights,
)

MAX_WIDTH = 512  # the gates have w² inputs in all

Combination = list[tuple[int, Weights]]  # Σ coefficient · table


def negation_sentence(classifier: ClassifierLike, construction: Construction) -> Classifier:
    """T′, which agrees with the kernels on every string σ of at most w tokens."""
    return ScalingSentence(construction).build(as_classifier(classifier))


class ScalingSentence:
    def __init__(self, construction: Construction) -> None:
        if construction.width > MAX_WIDTH:
            raise LimitError(
                f"the sentence of T′ takes a width w of at most {MAX_WIDTH}, "
                f"not {construction.width:,}; set a smaller width, or use the kernels"
            )
        self.construction = construction
        self.positions = range(1, construction.width + 1)

    def build(self, classifier: Classifier) -> Classifier:
        """T on the string without its run, flipped if the run is odd."""
        self.construction.check_symbols(named_symbols(*classifier))
        refuse_order(to_circuits(classifier), "the sentence of T′")
        forms = normal_forms(classifier)
        stripped = self.stripped_counts(counts_in(forms))
        entailment, neutral, contradiction = replaced(forms, stripped)
        return Classifier(
            (~self.odd & entailment) | (self.odd & contradiction),
            neutral,
            (~self.odd & contradiction) | (self.odd & entailment),
        )

    def column(self, m: int, table: Weights) -> Term:
        """The weight of σ_m, times its copies. MOD pins the position, since |σ| ≤ w."""
        return Count("p", mod(m, self.construction.width), table)

    def copies(self, m: int) -> int:
        """How often column m holds σ_m."""
        return m if self.construction.padded else 1

    def spells(self, m: int, word: Sequence[str]) -> Formula:
        """Equation 9a: the word stands at m. Each count is at most its copies, so one sum tells."""
        if m + len(word) - 1 > self.construction.width:
            return FALSE
        found = add((1, self.column(k, weights({a: 1}))) for k, a in enumerate(word, m))
        return found >= sum(self.copies(k) for k, _ in enumerate(word, m))

    def covered(self, m: int) -> Formula:
        """Some prefix includes m."""
        return any_of(
            self.spells(first, prefix)
            for prefix in self.construction.prefixes
            for first in range(max(1, m - len(prefix) + 1), m + 1)
        )

    @cached_property
    def after(self) -> dict[int, Formula]:
        """The separator is before m; or with none, a prefix has begun since position 2."""
        prefixes, separator = self.construction.prefixes, self.construction.separator
        if separator is None:
            begins = [any_of(self.spells(m, p) for p in prefixes) for m in self.positions[1:]]
            return {m: any_of(begins[: m - 1]) for m in self.positions}
        found = [(1, self.column(m, weights({separator: 1}))) for m in self.positions]
        return {m: add(found[: m - 1]) > 0 for m in self.positions}

    @cached_property
    def gone(self) -> dict[int, Formula]:
        """m is in the run: it is after the separator, with no gap between."""
        gaps = [self.after[m] & ~self.covered(m) for m in self.positions]
        return {m: self.after[m] & ~any_of(gaps[:m]) for m in self.positions}

    @cached_property
    def removed(self) -> dict[Sequence[str], Term]:
        """How often each prefix occurs in the run."""
        return {
            prefix: _how_many([self.gone[m] & self.spells(m, prefix) for m in self.positions])
            for prefix in self.construction.prefixes
        }

    @cached_property
    def odd(self) -> Formula:
        most = self.construction.width // min(map(len, self.construction.prefixes))
        return _congruent(add((1, n) for n in self.removed.values()), 1, 2, most)

    @cached_property
    def size(self) -> Term:
        """The number of tokens in the run."""
        return add((len(prefix), n) for prefix, n in self.removed.items())

    def lands_in(self, m: int, region: Formula) -> Formula:
        """Equation 14: σ_m is kept, and is in the region once the run is deleted."""

        def shifted(node: Node, children: list[Any]) -> Node:
            if not isinstance(node, Mod):
                return node.rebuilt(children)
            offset = (m - node.residue) % node.modulus
            moved = self.after[m] & _congruent(self.size, offset, node.modulus, m)
            return moved | ~self.after[m] if offset == 0 else moved

        return ~self.gone[m] & rewrite(region, shifted)

    def by_position(self, count: Count) -> bool:
        """Whether the count needs each position's fate. If not, the run's weight is subtracted."""
        return count.body is not TRUE

    def parts(self, counts: list[Count]) -> dict[Weights, Combination]:
        """The table of each count that is read column by column, as a combination of others."""
        padded = self.construction.padded
        read = [count for count in counts if padded or self.by_position(count)]
        return _decompose(list({count.weights: None for count in read}), padded)

    def stripped_counts(self, counts: list[Count]) -> dict[Count, Term]:
        """Each count of T, as it is on the string without its run."""
        padded, parts = self.construction.padded, self.parts(counts)

        @cache
        def kept(region: Formula | None) -> list[Formula]:
            return [TRUE if region is None else self.lands_in(m, region) for m in self.positions]

        @cache
        def total(region: Formula | None, table: Weights) -> Term:
            return add((1, self.weight(m, table, k)) for m, k in enumerate(kept(region), 1))

        def stripped(count: Count) -> Term:
            if self.by_position(count):
                return add((c, total(count.body, table)) for c, table in parts[count.weights])
            whole = add((c, total(None, t)) for c, t in parts[count.weights]) if padded else count
            return whole - add((sum(map(count.weights.of, p)), n) for p, n in self.removed.items())

        return {count: stripped(count) for count in counts}

    def weight(self, m: int, table: Weights, condition: Formula) -> Term:
        """The weight of σ_m if the condition holds. With f, the table's weights are 0 and 1."""
        if self.construction.padded:
            return if_then_else(condition & (self.column(m, table) > 0), 1, 0)
        return if_then_else(condition, self.column(m, table), 0)


def _how_many(formulas: list[Formula]) -> Term:
    return add((1, if_then_else(formula, 1, 0)) for formula in formulas)


def _congruent(term: Term, residue: int, modulus: int, most: int) -> Formula:
    """Equation 3, for a whole number up to `most`."""
    return any_of(term.equals(value) for value in range(residue, most + 1, modulus))


def _decompose(tables: list[Weights], padded: bool) -> dict[Weights, Combination]:
    """The tables as combinations of few tables, each of which costs w gates.

    A column of f(σ) repeats its symbol, so there only "is σ_m in this set?" can be asked, as in
    Equation 5. The sets are either the classes of symbols or the binary digits of the weights.
    """
    omega = {OMEGA: 0} if padded else {}
    named = named_symbols(*tables)
    classes = {
        signature: weights(dict.fromkeys(symbols, 1))
        for signature, symbols in symbol_classes(tables, named).items()
    }
    others = tuple(table.other for table in tables)
    classes[others] = weights(dict.fromkeys(named, 0) | omega, 1)  # no named symbol weighs so
    by_class = {
        table: [(signature[i], part) for signature, part in classes.items() if signature[i]]
        for i, table in enumerate(tables)
    }
    by_table = {table: _binary_digits(table) if padded else [(1, table)] for table in tables}
    return min(by_table, by_class, key=lambda parts: len({t for c in parts.values() for _, t in c}))


def _binary_digits(table: Weights) -> Combination:
    values = [table.other, *table.table.values()]
    least = min(values)
    digits: Combination = [(least, weights({OMEGA: 0}, 1))] if least else []
    for place in range((max(values) - least).bit_length()):
        digit = {symbol: (weight - least) >> place & 1 for symbol, weight in table.entries}
        digits.append((1 << place, weights(digit | {OMEGA: 0}, (table.other - least) >> place & 1)))
    return digits
