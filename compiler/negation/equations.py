"""Equations 1 to 17 of the paper, repaired, as formulas. `docs/errata.md` explains each repair.

Equation 2, f, is in `padding.py`, and Equation 4 is in `fologic.export`. Where the paper has a
formula with a free variable, here is a function of a term. Equation 6 makes the normal form
exponential in w, so these sentences are for small w, and `sentence.py` is for real use.

`proofs/lean/Proof/Equations.lean` builds the same formulas. After a change, run `make proof`.
"""

from collections.abc import Callable, Sequence
from typing import Any

from fologic.compiler.negation.construction import OMEGA, Construction
from fologic.errors import LimitError
from fologic.export import textbook_form
from fologic.logic.alphabet import named_symbols
from fologic.logic.builders import count, exists, forall, mod, symbol_at
from fologic.logic.classifier import Classifier, ClassifierLike, as_classifier, flipped
from fologic.logic.dag import rewrite
from fologic.logic.syntax import (
    Compare,
    Count,
    Formula,
    Mod,
    Node,
    Symbol,
    Term,
    Variable,
    all_of,
    any_of,
)

MAX_WIDTH = 16  # for building the sentences; their normal form gives out much sooner

Predicate = Callable[[Term], Formula]
Reader = Callable[[Formula, Term], Formula]  # Q′, or β(Q′)


def paper_sentence(classifier: ClassifierLike, construction: Construction) -> Classifier:
    """T′ as the paper builds it: F(x) for each label x.

    It labels each σ of at most w tokens that has one separator, or with none, at most one run.
    """
    classifier = as_classifier(classifier)
    if construction.width > MAX_WIDTH:
        raise LimitError(
            f"the paper's sentence takes a width w of at most {MAX_WIDTH}, "
            f"not {construction.width:,}; use the sentence that scales"
        )
    construction.check_symbols(named_symbols(*classifier))
    equations, phi = Equations(construction), Classifier(*map(textbook_form, classifier))
    return Classifier(*(equations.f(phi, x) for x in range(3)))


def any_in(first: int, last: int, body: Callable[[int], Formula]) -> Formula:
    return any_of(map(body, range(first, last + 1)))


def all_in(first: int, last: int, body: Callable[[int], Formula]) -> Formula:
    return all_of(map(body, range(first, last + 1)))


class Equations:
    """`phi` is T, each sentence in the form of Equation 4. `labels` are the symbols of Λ."""

    def __init__(self, construction: Construction, labels: Sequence[str] = ()) -> None:
        self.w, self.prefixes = construction.width, construction.prefixes
        self.separator, self.padded = construction.separator, construction.padded
        self.labels = labels

    def whole(self, x: Term) -> Formula:
        """I(x), which is new: x is one of 1, …, w. Counts range over the rationals."""
        return any_in(1, self.w, x.equals)

    def s(self, phi: Classifier) -> Formula:
        """Equation 1: S_T, which reads σ and then a label."""
        return self.agrees_with_label([self.without_label(sentence) for sentence in phi])

    def agrees_with_label(self, sentences: Sequence[Formula]) -> Formula:
        pairs = zip(sentences, self.labels, strict=True)
        return all_of(sentence.iff(count(symbol_at(x)).equals(1)) for sentence, x in pairs)

    def without_label(self, sentence: Formula) -> Formula:
        """The repair of Equation 1: φ_x does not count the label."""
        labels = frozenset(self.labels)
        return _replace_counts(
            sentence, lambda p, body, z: count(body & ~Symbol(labels, p), p).equals(z)
        )

    def modc(self, b: int, a: int, x: Term) -> Formula:
        """Equation 3: MODC_b(a, x). Repaired: a is reduced."""
        return any_in(0, self.w, lambda y: x.equals(y * b + a % b))

    def q(self, atom: Formula, p: Term) -> Formula:
        """Equation 5: Q′_a(p), for the atom Q_a(p′). Without f there is one copy of σ_p, not p."""
        column = any_in(1, self.w, lambda i: mod(i, self.w, "p'") & p.equals(i))
        return count(atom & column, "p'").equals(p if self.padded else 1)

    def inside(self, p: Term, read: Reader) -> Formula:
        """V(p), which is new: p is a position of σ. This is ⋁_a Q′_a(p), for an open alphabet."""
        reserved = frozenset([*self.labels, *[OMEGA] * self.padded])
        return read(~Symbol(reserved, "p'") if reserved else all_of([]), p)

    def alpha(self, predicate: Formula, p: Term, read: Reader) -> Formula:
        """α, just before Equation 5. Repaired: p is inside σ."""

        def replace(node: Node, children: list[Any]) -> Node:
            match node:
                case Symbol(symbols):
                    return read(Symbol(symbols, "p'"), p)
                case Mod(residue, modulus):
                    return self.modc(modulus, residue, p)
            return node.rebuilt(children)

        return self.inside(p, read) & rewrite(predicate, replace)

    def in_range(self, m: Term) -> Formula:
        """The repair of Equation 6a: I(m), for m ≤ w."""
        return self.whole(m)

    def e3(self, i: int, holds: Predicate) -> Formula:
        """Equations 6a to 6e: the predicate holds of i different values."""
        m = {j: Variable(f"m_{j}") for j in range(1, i + 1)}
        e1 = all_in(1, i, lambda j: holds(m[j]) & self.in_range(m[j]))
        e2 = all_in(1, i - 1, lambda a: all_in(a + 1, i, lambda b: m[a].differs(m[b])))
        return exists(" ".join(x.name for x in m.values()), e1 & e2) if m else e1 & e2

    def e(self, z: Term, holds: Predicate) -> Formula:
        """Equation 6f: it holds of at least z values."""
        return any_in(0, self.w, lambda i: self.e3(i, holds) & z.equals(i))

    def exactly(self, z: Term, holds: Predicate) -> Formula:
        """Equation 7, and likewise 15d with 15e: it holds of exactly z values."""
        y = Variable("y")
        return self.e(z, holds) & ~exists("y", (y > z) & self.e(y, holds))

    def a(self, sentence: Formula, read: Reader) -> Formula:
        """Equation 8: A(φ_x) if `read` is Q′, and A′(φ_x) if it is β(Q′)."""
        return _replace_counts(
            sentence, lambda _, body, z: self.exactly(z, lambda p: self.alpha(body, p, read))
        )

    def psi_eta(self, eta: Sequence[str], i: Term) -> Formula:
        """Equation 9a: η stands at i. Repaired: η_{k+1}, which is eta[k], for η_k."""
        return all_of(self.q(symbol_at(a, "p'"), i + k) for k, a in enumerate(eta))

    def psi_eta_between(self, eta: Sequence[str], i: Term, j: Term) -> Formula:
        """Equation 9b."""
        return self.psi_eta(eta, i) & j.equals(i + len(eta) - 1)

    def psi(self, i: Term) -> Formula:
        """Equation 10a: a prefix starts at i."""
        return any_of(self.psi_eta(eta, i) for eta in self.prefixes)

    def psi_between(self, i: Term, j: Term) -> Formula:
        """Equation 10b: σ_{i:j} is a prefix."""
        return any_of(self.psi_eta_between(eta, i, j) for eta in self.prefixes)

    def rho_guard(self, k: Term) -> Formula:
        """The repair of Equation 11."""
        return self.whole(k)

    def rho(self, i: Term, j: Term) -> Formula:
        """Equation 11: prefixes cover σ_{i:j}."""
        k, a, b = map(Variable, "kab")
        rho1 = all_of([i <= a, a <= k, k <= b, b <= j, self.psi_between(a, b)])
        return forall("k", all_of([self.rho_guard(k), i <= k, k <= j]).implies(exists("a b", rho1)))

    def maximal_guard(self, a: Term, b: Term) -> Formula:
        """The repair of Equation 12."""
        return self.whole(a) & self.whole(b)

    def maximal(self, i: Term, j: Term) -> Formula:
        """Equation 12: ρ′(i, j), which is ρ(i, j) with no wider run from position 2 on."""
        a, b = Variable("a'"), Variable("b'")
        wider = (a > 1) & (((a <= i) & (b > j)) | ((a < i) & (b >= j)))
        rival = all_of([self.maximal_guard(a, b), wider, self.rho(a, b)])
        return self.rho(i, j) & ~exists("a' b'", rival)

    def span_guard(self, i: Term, j: Term) -> Formula:
        """A repair of Equations 13 and 15g."""
        return self.whole(i) & self.whole(j)

    def span_order(self, i: Term, j: Term) -> Formula:
        """Their other repair: j ≥ i for j > i, as a prefix may be one token."""
        return (j >= i) & (i > 1)

    def span(self, i: Term, j: Term) -> Formula:
        """What Equations 13 and 15g share: σ_{i:j} is the run. It follows the separator, if any."""
        parts = [self.span_guard(i, j), self.span_order(i, j), self.maximal(i, j)]
        if self.separator is not None:
            parts.append(self.q(symbol_at(self.separator, "p'"), i - 1))
        return all_of(parts)

    def f1(self, phi: Classifier, x: int) -> Formula:
        """Equation 13: there is no run, and T says x."""
        return ~exists("i j", self.span(Variable("i"), Variable("j"))) & self.a(phi[x], self.q)

    def beta(self, i: Term, j: Term) -> Reader:
        """Equation 14: Q′ on σ without σ_{i:j}."""
        return lambda atom, z: (
            ((z < i) & self.q(atom, z)) | ((z >= i) & self.q(atom, z + (j - i) + 1))
        )

    def gamma(self, phi: Classifier, x: int, i: Term, j: Term) -> Formula:
        """Equations 15a to 15f: without its n prefixes, T says Gⁿ(x)."""
        n, shifted = Variable("n"), self.beta(i, j)
        odd = self.modc(2, 1, n) & self.a(phi[flipped(x)], shifted)
        even = self.modc(2, 0, n) & self.a(phi[x], shifted)
        counted = self.exactly(n, lambda k: all_of([i <= k, k <= j, self.psi(k)]))
        return exists("n", counted & (odd | even))

    def f2(self, phi: Classifier, x: int) -> Formula:
        """Equation 15g."""
        i, j = map(Variable, "ij")
        return exists("i j", self.span(i, j) & self.gamma(phi, x, i, j))

    def f(self, phi: Classifier, x: int) -> Formula:
        """Equation 16: T′ says x."""
        return self.f1(phi, x) | self.f2(phi, x)

    def s_prime(self, phi: Classifier) -> Formula:
        """Equation 17: S_T′, which reads f(σ) and then a label."""
        return self.agrees_with_label([self.f(phi, x) for x in range(3)])


def _replace_counts(sentence: Formula, new: Callable[[str, Formula, Term], Formula]) -> Formula:
    """A sentence in the form of Equation 4, with new(p, φ_i, z_i) for each ∃^{=z_i}p.φ_i."""

    def replace(node: Node, children: list[Any]) -> Node:
        match node:
            case Compare("=", Count(p, body), z):
                return new(p, body, z)
        return node.rebuilt(children)

    return rewrite(sentence, replace, lambda node: not isinstance(node, Count))
