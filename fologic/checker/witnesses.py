"""A witness. Where order does not matter it is kept as counts, and can be longer than memory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from fologic.checker.counts.positions import EVERYWHERE, Cell, Venn, nth, size
from fologic.checker.counts.space import Space, Tally
from fologic.circuit import to_circuit, to_formulas
from fologic.circuit.code import gate_function
from fologic.circuit.evaluator import compile_circuits
from fologic.circuit.nodes import Bit
from fologic.circuit.stages import has_order, totals_of
from fologic.errors import LimitError
from fologic.logic.alphabet import Alphabet
from fologic.logic.classifier import LABELS, ClassifierLike, as_classifier
from fologic.logic.parser import as_formula
from fologic.logic.pattern import patterns_in
from fologic.logic.syntax import Formula, FormulaLike
from fologic.regular.sentences import automata_of, given_verdicts

MAX_TOKENS = 100_000_000
_LONGEST_EVALUATED = 10_000  # a longer witness is checked on its counts


class Filling(NamedTuple):
    """How many of each symbol stand at one class of positions, one symbol after another."""

    cell: Cell
    symbols: dict[str, int]

    @property
    def where(self) -> Formula:
        """The class, as a formula about the position p."""
        return to_formulas([self.cell.region])[0]


@dataclass(frozen=True, repr=False)
class Witness:
    """A string. It is true even when it is empty, so `if witness(phi):` is safe."""

    length: int
    parts: tuple[Filling, ...]
    spelling: tuple[str, ...] | None = None  # the tokens, if their order matters

    def counts(self) -> dict[str, int]:
        """How often each symbol occurs."""
        return dict(sum((Counter(part.symbols) for part in self.parts), Counter()))

    def tokens(self) -> list[str]:
        if self.spelling is not None:
            return list(self.spelling)
        if self.length > MAX_TOKENS:
            raise LimitError(
                f"the witness has {self.length:,} tokens, and at most {MAX_TOKENS:,} are built; "
                "read its counts() or its parts"
            )
        tokens = np.empty(self.length, object)
        for cell, symbols in self.parts:
            row = np.array(list(symbols), object).repeat(list(symbols.values()))
            tokens[cell.members(self.length)] = row
        return tokens.tolist()

    def satisfies(self, sentence: FormulaLike) -> bool:
        """Whether a sentence holds of this string, however long it is.

        The wildcards of a pattern range over the alphabet of the question that it answers.
        """
        sentence = as_formula(sentence)
        if patterns_in([sentence]):
            # That alphabet has each of the string's symbols, and its others make no difference.
            automata = automata_of([sentence], Alphabet(sorted(self.counts()), open=True))
            tokens = self.tokens()
            sentence = given_verdicts(
                sentence, ((p, a.accepts(tokens)) for p, a in automata.items())
            )
        return self._verdict(to_circuit(sentence))

    def labels(self, classifier: ClassifierLike) -> list[str]:
        """The labels that a classifier gives this string. There should be one."""
        pairs = zip(LABELS, as_classifier(classifier), strict=True)
        return [label for label, sentence in pairs if self.satisfies(sentence)]

    def _verdict(self, circuit: Bit) -> bool:
        if self.length <= _LONGEST_EVALUATED or self.spelling or has_order([circuit]):
            return compile_circuits([circuit])(self.tokens())
        counts = totals_of([circuit])
        regions = list(dict.fromkeys(count.region for count in counts))
        venn = Venn([*regions, *(part.cell.region for part in self.parts)], self.length)
        inside: dict[Bit, Counter[str]] = {region: Counter() for region in regions}
        for cell, symbols in self.parts:
            ranks = accumulate(symbols.values(), initial=0)
            ends = [nth(cell.positions, rank, self.length) for rank in ranks]
            for region in regions:
                common = venn.both(cell.positions, venn.of[region])
                for symbol, (start, end) in zip(symbols, pairwise(ends), strict=True):
                    inside[region][symbol] += size(common, end) - size(common, start)
        values = [sum(c.weights.of(s) * k for s, k in inside[c.region].items()) for c in counts]
        return gate_function([circuit], counts)(values)[0]

    def __repr__(self) -> str:
        shown = self.tokens() if self.length <= 20 else self.counts()
        return f"<Witness of length {self.length}: {shown}>"


def spelled_witness(tokens: Sequence[str]) -> Witness:
    parts = (Filling(Cell(EVERYWHERE, (), ()), dict(Counter(tokens))),) if tokens else ()
    return Witness(len(tokens), parts, tuple(tokens))


def checked_witness(space: Space, length: int, tally: Tally) -> Witness:
    """The witness with this tally, once exact evaluation has agreed that it is one."""
    parts = []
    for (cell, _, classes), amounts in zip(space.sectors, tally, strict=True):
        if min(amounts) < 0 or sum(amounts) != size(cell.positions, length):
            raise AssertionError(f"no string of length {length} has the tally {tally}")
        pairs = zip(classes.values(), amounts, strict=True)
        if symbols := {alike[0]: amount for alike, amount in pairs if amount}:
            parts.append(Filling(cell, symbols))
    found = Witness(length, tuple(parts))
    if not found._verdict(space.circuit):
        raise AssertionError(f"the evaluator rejects {found}")
    return found
