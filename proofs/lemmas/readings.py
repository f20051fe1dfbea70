"""The readings of the proof. Each is the repaired equations with some of the repairs taken out.

A slip's docstring is the repair that it takes out, as the report names it.
"""

from collections.abc import Sequence
from typing import ClassVar

from fologic.compiler.negation import Construction
from fologic.compiler.negation.equations import Equations, Reader, any_in
from fologic.logic.syntax import FALSE, TRUE, Formula, Term

LABEL_SYMBOLS = "ENC"


class Setting(Construction):
    """A construction that need not meet condition (N)."""

    def __post_init__(self) -> None:
        pass


class Repaired(Equations):
    """The equations, with the conditions under which the lemmas are claimed."""

    kind: ClassVar[str]  # of a slip: "typo", "integers" or "gap"
    prefix_sets: ClassVar[tuple[tuple[str, ...], ...]] = (("a",), ("ab",), ("a", "bc"))

    def __init__(self, construction: Construction) -> None:
        super().__init__(construction, LABEL_SYMBOLS)

    def admits(self, premise: str, hypothesis: str) -> bool:
        """Condition (D), or with a separator, that the hypothesis is not already negated."""
        prefixes = tuple(map("".join, self.prefixes))
        if self.separator is not None:
            return not hypothesis.startswith(prefixes)
        return not any(prefix in (premise + hypothesis)[1:] for prefix in prefixes)


class LabelCounted(Repaired):
    """Eq. 1: φ_x does not count the label"""

    kind = "gap"

    def without_label(self, sentence: Formula) -> Formula:
        return sentence


class ResidueUnreduced(Repaired):
    """Eq. 3: a mod b, for a"""

    kind = "typo"

    def modc(self, b: int, a: int, x: Term) -> Formula:
        return any_in(0, self.w, lambda y: x.equals(y * b + a))


class PaddingCounted(Repaired):
    """α: V(p), so that padding is not counted"""

    kind = "gap"

    def inside(self, p: Term, read: Reader) -> Formula:
        return TRUE


class RationalValues(Repaired):
    """Eq. 6a: I(m_j), for m_j ≤ w"""

    kind = "integers"

    def in_range(self, m: Term) -> Formula:
        return m <= self.w


class IndexFromZero(Repaired):
    """Eq. 9a: η_{k+1}, for η_k"""

    kind = "typo"

    def psi_eta(self, eta: Sequence[str], i: Term) -> Formula:
        return FALSE  # its first conjunct asks for η_0, which no symbol is


class RationalCover(Repaired):
    """Eq. 11: I(k)"""

    kind = "integers"

    def rho_guard(self, k: Term) -> Formula:
        return TRUE


class RationalRivals(Repaired):
    """Eq. 12: I(a) and I(b)"""

    kind = "integers"

    def maximal_guard(self, a: Term, b: Term) -> Formula:
        return TRUE


class RationalSpan(Repaired):
    """Eq. 13 and 15g: I(i) and I(j)"""

    kind = "integers"

    def span_guard(self, i: Term, j: Term) -> Formula:
        return TRUE


class StrictSpan(Repaired):
    """Eq. 13 and 15g: j ≥ i, for j > i"""

    kind = "typo"

    def span_order(self, i: Term, j: Term) -> Formula:
        return (j > i) & (i > 1)


class OverlapAllowed(Repaired):
    """Condition (N): prefixes do not overlap"""

    kind = "typo"  # the proof of Lemma 4 assumes this, and footnote 9 misstates it
    prefix_sets = (*Repaired.prefix_sets, ("aa",), ("ab", "bc"))  # footnote 9 allows these


class AnyData(Repaired):
    """Condition (D): no prefix in PH from position 2 on"""

    kind = "gap"

    def admits(self, premise: str, hypothesis: str) -> bool:
        return True


class OverIntegers(
    LabelCounted, ResidueUnreduced, PaddingCounted, StrictSpan, OverlapAllowed, AnyData
):
    """The printed proof, with the counts that stand for positions read as integers in 1..w."""


class Printed(RationalValues, RationalCover, RationalRivals, RationalSpan, OverIntegers):
    """The printed proof. Only the index in Eq. 9a is mended, since η_0 does not exist."""


READINGS = {"as printed": Printed, "integers": OverIntegers, "repaired": Repaired}
SLIPS: Sequence[type[Repaired]] = tuple(Repaired.__subclasses__())


def with_slips(*slips: type[Repaired]) -> type[Repaired]:
    return type("Reading", slips, {}) if slips else Repaired
