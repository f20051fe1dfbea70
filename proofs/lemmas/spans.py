"""Steps for Lemmas 4 to 8 and the theorem, with w and N unknown: finding and skipping the run.

Each step takes the earlier ones as given, by putting what they showed in place of a method.
"""

from collections.abc import Callable, Iterator
from typing import Any

from fologic.logic.builders import count, exists, if_then_else, mod
from fologic.logic.classifier import Classifier
from fologic.logic.substitution import substitute
from fologic.logic.syntax import FALSE, TRUE, Formula, Term, Variable, all_of, any_of
from fologic.proofs.lemmas import readings
from fologic.proofs.lemmas.obligations import Steps
from fologic.proofs.lemmas.readings import LABEL_SYMBOLS, Repaired
from fologic.proofs.lemmas.strings import (
    ATOM,
    FITS,
    SIGMA,
    N,
    code,
    counted,
    of_symbol,
    one_if,
    reader,
    unreserved,
    whole,
    with_counts,
)
from fologic.proofs.lemmas.unknowns import (
    Function,
    W,
    Word,
    equations,
    every,
    fact,
    floor,
    for_all,
    given,
    integers,
    is_whole,
    quotient,
    some,
    trying,
    within,
)

step = Steps()

FIRST, LAST, PREFIXES = integers("first last prefixes")  # the run's span, and its prefixes
RUN = (FIRST >= 2) & within(FIRST, LAST, N)
I, J = map(Variable, "ij")  # noqa: E741

occurs = Function("occurs", "Int Int", "Bool")  # σ_{a:b} is a prefix
APART = for_all(
    lambda a, b, c, d: given(
        occurs(a, b), occurs(c, d), within(a, c, b), a.equals(c) & b.equals(d)
    ),
    4,
)


def _only(*spans: tuple[int, int]) -> Formula:
    """For a twin: these are all the occurrences."""
    return for_all(
        lambda a, b: occurs(a, b).iff(any_of(a.equals(i) & b.equals(j) for i, j in spans)), 2
    )


def _spelled(word: Word, start: Term, string: Any = SIGMA, length: Term = N) -> Formula:
    last = start + word.length - 1
    agrees = every(1, word.length, lambda k: string(start + k - 1).equals(word.symbol(k)))
    return (start >= 1) & (last <= length) & agrees


@step("Lemma 4", twin="Eq. 9a asks for η_0")
def occurrence(wrong: bool) -> Iterator[Formula]:
    """For a rational i ≥ 1, ψ′_η(i, j) holds just if i and j are positions and σ_{i:j} = η."""
    eta = Word("eta")
    real = equations(readings.IndexFromZero if wrong else Repaired, q=reader())
    meant = is_whole(I) & _spelled(eta, floor(I)) & J.equals(I + eta.length - 1)
    yield given(I >= 1, eta.length >= 1, real.psi_eta_between(eta, I, J).iff(meant))


@step("Lemma 4", twin="(N) only forbids one prefix inside another")
def apart(wrong: bool) -> Iterator[Formula]:
    """Under (N), two occurrences of prefixes that share a position are the same."""
    eta, theta, (a, offset) = Word("eta"), Word("theta"), integers("a offset")
    agree = every(
        1,
        theta.length,
        lambda k: (offset + k > eta.length) | eta.symbol(offset + k).equals(theta.symbol(k)),
    )
    forbidden = agree & (offset + theta.length <= eta.length) if wrong else agree
    same = offset.equals(0) & eta.length.equals(theta.length)
    yield given(
        within(0, offset, eta.length - 1) & (theta.length >= 1),
        forbidden.implies(same),
        _spelled(eta, a) & _spelled(theta, a + offset),
        same,
    )


def _between(a: Term, b: Term) -> Formula:
    """ψ′(a, b) for a ≥ 1, which is all that ρ(i, j) asks about if i ≥ 1."""
    return is_whole(a) & is_whole(b) & occurs(floor(a), floor(b))


def _within_one(i: Term, k: Term, j: Term) -> Formula:
    """k is in an occurrence that lies between i and j."""
    return ~for_all(lambda a, b: ~all_of([occurs(a, b), within(i, a, k), within(k, b, j)]), 2)


def covered(i: Term, j: Term, *hints: Term) -> Formula:
    """That holds of each k from i to j. The hints are the values of k that a step needs."""

    def at(k: Term) -> Formula:
        return within(i, k, j).implies(_within_one(i, k, j))

    return all_of([for_all(at), *map(at, hints)])


@step("Lemma 4", twin="k may be any rational")
def cover(wrong: bool) -> Iterator[Formula]:
    """For i and j in 1..w, ρ(i, j) says that occurrences within i..j cover each position of it."""
    real = equations(
        readings.RationalCover if wrong else Repaired, psi_between=_between, whole=whole
    )
    i, j, k = integers("i j k")
    body: Any
    (body,) = real.rho(i, j).children  # under ∀k
    yield is_whole(Variable("k")) | body
    meant = within(i, k, j).implies(_within_one(i, k, j))
    yield given(i >= 1, j <= W, substitute(body, {"k": k}).iff(meant))


@step("Lemma 4", twin="occurrences may overlap")
def tiling(wrong: bool) -> Iterator[Formula]:
    """By induction on j - i, that is σ_{i:j} ∈ N*: a prefix, and then nothing or another cover."""
    i, j, k, m = integers("i j k m")
    first = occurs(i, m) & within(i, m, j)
    yield given(i <= j, covered(i, j, i), some(i, j, lambda m: occurs(i, m)))
    yield given(
        _only((1, 2), (2, 3)) if wrong else APART,
        first & covered(i, j, k) & within(m + 1, k, j),
        _within_one(m + 1, k, j),
    )
    yield given(first, covered(m + 1, j, k), within(i, k, j), _within_one(i, k, j))


_covers = Function("covers", "Int Int", "Bool")  # `covered`, where its definition is not needed


def _spans(reading: type[Repaired] = Repaired, **known: Any) -> Repaired:
    """The equations, with ρ on whole numbers from 1 to w as Lemma 4 shows it."""
    other = Function("other", "Real Real", "Bool")

    def rho(i: Term, j: Term) -> Formula:
        shown = whole(i) & whole(j)
        return (shown & _covers(floor(i), floor(j))) | (~shown & other(i, j))

    return equations(reading, rho=rho, whole=whole, **known)


@step("Lemma 5", twin="a prefix may start at position 2")
def no_span(wrong: bool) -> Iterator[Formula]:
    """If no prefix occurs from position 2 on, then no i and j are a span."""
    none = for_all(lambda a, b: occurs(a, b).implies(a <= 1), 2)
    i, j = integers("i j")
    yield given(_only((2, 2)) if wrong else none, within(2, i, j), ~covered(i, j, i))
    uncovered = for_all(lambda i, j: given(within(2, i, j), ~_covers(i, j)), 2)
    yield given(uncovered, ~exists("i j", _spans().span(I, J)))


PHI = Classifier(*map(fact, LABEL_SYMBOLS))  # what T says of PH


def _assembled(**known: Any) -> Repaired:
    """The equations on PηH, with span, the count of prefixes, A and A′ as the lemmas show them."""
    other = Function("other", "Bool Real Real", "Bool")

    def is_run(i: Term, j: Term) -> Formula:
        return all_of([PREFIXES > 0, i.equals(FIRST), j.equals(LAST)])

    def only_if(condition: Formula, i: Term, j: Term) -> Callable[[Formula], Formula]:
        return lambda verdict: (condition & verdict) | (~condition & other(verdict, i, j))

    shown: dict[str, Any] = {
        "span": is_run,
        "modc": lambda *parts: trying(equations().modc(*parts), quotient(PREFIXES, 2)),
        "exactly": lambda n, _: n.equals(PREFIXES),
        "q": only_if(PREFIXES.equals(0), N, N),
        "beta": lambda i, j: only_if(is_run(i, j), i, j),
        "a": lambda sentence, read: read(sentence),
    }
    return equations(**shown | known)


def _flipped(x: int) -> Formula:
    """T says Gⁿ(x) of PH, for a run of n prefixes."""
    odd = (PREFIXES % 2).equals(1)
    return (odd & PHI[2 - x]) | (~odd & PHI[x])


@step("Lemma 5", twin="there may be a run")
def first_case(wrong: bool) -> Iterator[Formula]:
    """So by Lemma 3, F_1(x) agrees with φ_x."""
    agrees = all_of(_assembled().f1(PHI, x).iff(PHI[x]) for x in range(3))
    yield given(within(0, PREFIXES, int(wrong)), agrees)


SIZE = LAST - FIRST + 1


def _plain(p: Term) -> Term:
    """(PH)_p, where σ is PηH."""
    return if_then_else(p < FIRST, SIGMA(p), SIGMA(p + SIZE))


@step("Lemma 6", twin="β does not shift V")
def shift(wrong: bool) -> Iterator[Formula]:
    """For p in 1..w, β(Q′)(p) on PηH is Q′(p) on PH, and so α(φ) under β is α(φ) on PH."""
    (p,), phi = integers("p"), Function("phi", "Bool Bool", "Bool")(ATOM, mod(3, 2))
    real = equations(readings.InsideUnshifted if wrong else Repaired, q=reader())
    shifted, plain = real.beta(FIRST, LAST), reader(_plain, N - SIZE)
    yield given(
        FITS & RUN & unreserved() & within(1, p, W),
        shifted(ATOM, p).iff(plain(ATOM, p))
        & real.alpha(phi, p, shifted).iff(equations().alpha(phi, p, plain)),
    )


@step("Lemma 7", twin="(D) speaks of H alone")
def nothing_else(wrong: bool) -> Iterator[Formula]:
    """Under (D), an occurrence in PηH from position 2 on shares a position with η."""
    eta, (a,) = Word("eta"), integers("a")
    least = FIRST if wrong else 2
    in_plain = any_of((p >= least) & _spelled(eta, p, _plain, N - SIZE) for p in (a, a - SIZE))
    yield given(
        FITS & RUN & (eta.length >= 1) & ~in_plain,
        (a >= 2) & _spelled(eta, a),
        (a <= LAST) & (a + eta.length > FIRST),
    )


def _only_span(real: Repaired) -> Formula:
    """The run, unless it is empty, is a span, and no other pair of rationals is."""
    is_run = all_of([FIRST <= LAST, I.equals(FIRST), J.equals(LAST)])
    return real.span(FIRST, LAST).iff(FIRST <= LAST) & ~exists("i j", real.span(I, J) & ~is_run)


@step("Lemma 7", twin="j > i")
def only_span(wrong: bool) -> Iterator[Formula]:
    """So the one rational pair i, j that is a span is that of η."""
    meets = for_all(lambda a, b: given(occurs(a, b), a >= 2, (a <= LAST) & (b >= FIRST)), 2)
    i, j = integers("i j")
    yield given(
        all_of([RUN, APART, meets, covered(FIRST, LAST, FIRST, LAST)]),
        within(2, i, j) & covered(i, j, i, j),
        (i >= FIRST) & (j <= LAST),
    )
    yield given(
        FITS & RUN & _covers(FIRST, LAST),
        for_all(lambda i, j: given(_covers(i, j), within(2, i, j), (i >= FIRST) & (j <= LAST)), 2),
        _only_span(_spans(readings.StrictSpan if wrong else Repaired)),
    )


@step("Lemma 7", twin="occurrences may overlap")
def starts(wrong: bool) -> Iterator[Formula]:
    """Eq. 15c holds where each prefix of η starts and nowhere else, so n is their number."""
    (a, b, k), seen = integers("a b k"), []

    def exactly(n: Term, holds: Callable[[Term], Formula]) -> Formula:
        seen.append(holds(k))
        return TRUE

    real = _assembled(exactly=exactly, psi=lambda k: some(k, N, lambda b: occurs(k, b)))
    real.gamma(PHI, 0, FIRST, LAST)
    one = all_of([occurs(a, b), a >= FIRST, b <= LAST, within(a, k, b)])
    yield given(
        FITS & RUN & (TRUE if wrong else APART),
        one.implies(seen[0].iff(k.equals(a))) & seen[0].implies(within(FIRST, k, LAST)),
    )


@step("Lemma 7", twin="the label is never flipped")
def second_case(wrong: bool) -> Iterator[Formula]:
    """So by Lemma 6, F_2(x) agrees with φ_x if n is even, and with φ_G(x) if n is odd."""
    for x in range(3):
        meant = PHI[x] if wrong else _flipped(x)
        yield given(within(1, PREFIXES, W), _assembled().f2(PHI, x).iff(meant))


@step("Lemma 8", twin="φ_x counts the label")
def label_unseen(wrong: bool) -> Iterator[Formula]:
    """Eq. 1 counts each position of σ as φ_x does, and never the label."""
    (symbol,) = integers("symbol")
    real = equations(readings.LabelCounted if wrong else Repaired)
    body = counted(real.without_label(count(ATOM, "p'").equals(0)))
    is_label = any_of(symbol.equals(code(x)) for x in LABEL_SYMBOLS)
    yield of_symbol(body, symbol).iff(of_symbol(ATOM, symbol) & ~is_label)


@step("Lemma 8", twin="the label is never flipped")
def sentences(wrong: bool) -> Iterator[Formula]:
    """For n ≥ 0 prefixes, S_T′ holds of f(PηH) Gⁿ(L) just if S_T holds of PH L."""
    (label,), real = integers("label"), _assembled()

    def labelled(sentence: Formula, label: Term) -> Formula:
        return with_counts(sentence, lambda count: one_if(of_symbol(count.body, label)))

    odd = FALSE if wrong else (PREFIXES % 2).equals(1)
    yield given(
        *(code(symbol).equals(x) for x, symbol in enumerate(LABEL_SYMBOLS)),
        within(0, PREFIXES, W) & within(0, label, 2),
        labelled(real.s_prime(PHI), if_then_else(odd, 2 - label, label)).iff(
            labelled(real.s(PHI), label)
        ),
    )


@step("Theorem 1", twin="H may start with a prefix")
def separated(wrong: bool) -> Iterator[Formula]:
    """With one separator in place of (D), the span is that of η, or none if η is empty."""
    (i, j), at = integers("i j"), FIRST - 1

    def limits(i: Term, j: Term) -> Formula:
        """A cover neither includes the separator, nor goes on past η."""
        return ~within(i, at, j) & i.equals(FIRST).implies(j <= LAST)

    yield given(
        APART & (at <= LAST) & covered(FIRST, LAST, LAST),
        for_all(lambda a, b: given(occurs(a, b), ~within(a, at, b)), 2),
        _only((2, 2)) if wrong else for_all(lambda b: ~occurs(LAST + 1, b)),
        covered(i, j, at, LAST + 1),
        limits(i, j),
    )
    yield given(
        FITS & within(1, at, LAST) & (LAST <= N) & _covers(FIRST, LAST),
        every(1, N, lambda p: SIGMA(p).equals(code("|")).iff(p.equals(at))),
        for_all(lambda i, j: given(_covers(i, j), limits(i, j)), 2),
        _only_span(_spans(separator="|", q=reader())),
    )


@step("Theorem 1", twin="the label is never flipped")
def theorem(wrong: bool) -> Iterator[Formula]:
    """For n ≥ 0 prefixes, F(x) holds of PηH just if T says Gⁿ(x) of PH."""
    for x in range(3):
        meant = PHI[x] if wrong else _flipped(x)
        yield given(within(0, PREFIXES, W), _assembled().f(PHI, x).iff(meant))
