"""Steps for Lemmas 1 to 3, with w unknown: how f(σ) is read, and how A counts.

Z3 checks each step. Each induction, and the instances of its hypothesis, are not checked.
"""

from collections.abc import Callable, Iterator
from typing import Any

from fologic.compiler.negation import OMEGA
from fologic.logic.builders import count, exists, if_then_else, mod, symbol_at
from fologic.logic.syntax import TRUE, Formula, Term, Variable, all_of, term
from fologic.proofs.lemmas import readings
from fologic.proofs.lemmas.obligations import Steps
from fologic.proofs.lemmas.readings import Repaired
from fologic.proofs.lemmas.strings import (
    ATOM,
    FITS,
    PADDED,
    SIGMA,
    N,
    code,
    counted,
    in_set,
    of_symbol,
    one_if,
    reader,
    stands,
    unreserved,
    with_counts,
)
from fologic.proofs.lemmas.unknowns import (
    POSITION,
    Function,
    W,
    equations,
    floor,
    for_all,
    given,
    integers,
    is_whole,
    quotient,
    trying,
    within,
)

step = Steps()

SIZE = Function("size")()  # how many values a predicate holds of
_holds = Function("holds", "Real", "Bool")


def multiples(d: Term, b: Term) -> Formula:
    """A multiple of b is 0 or at least b away from it. Z3 needs to be shown where this matters."""
    return given(b >= 1, (d >= 1).implies(b * d >= b) & (d <= -1).implies(b * d <= -b))


def _cell(row: Term, column: Term) -> Term:
    """Equation 2: the symbol at a column of Ω^{row-1} σ_{row:} Ω^{w-n}."""
    in_sigma = within(1, column - (row - 1), N - row + 1)
    return if_then_else(in_sigma, SIGMA(column), code(OMEGA))


@step("Lemma 1", twin="MOD picks the next column")
def column(wrong: bool) -> Iterator[Formula]:
    """In any row of f(σ), Eq. 5 counts column p if the symbol there fits, and nothing else."""
    rows, column, i, symbol = integers("rows column i symbol")
    apart = rows - quotient(POSITION - i, W)
    yield multiples(apart, W)
    yield given(
        multiples(apart, W) & POSITION.equals(rows * W + column),
        within(1, column, W) & within(1, i, W),
        equations().mod(i, W).iff(i.equals(column + wrong)),
    )
    p = Variable("p")
    body = counted(equations(mod=lambda i, _: i.equals(column)).q(ATOM, p))
    meant = in_set(symbol) & p.equals(column)
    yield given(within(1, column, W), trying(of_symbol(body, symbol), column).iff(meant))


@step("Lemma 1", twin="column p holds σ_p in every row")
def running_count(wrong: bool) -> Iterator[Formula]:
    """By induction over the cells, that count is p if σ_p fits, and else 0; without f, 1 or 0."""
    row, column, p = integers("row column p")  # by the last step, another p counts nothing

    def so_far(row: Any, column: Any) -> Term:
        passed = row - one_if(p > column)
        copies = passed if wrong else if_then_else(passed < p, passed, p)
        return if_then_else(stands(ATOM, p), copies, 0)

    here = in_set(_cell(row, column)) & p.equals(column)
    yield given(
        FITS & ~in_set(code(OMEGA)),
        within(1, row, N + 1) & within(1, column, W),
        all_of(
            [
                so_far(1, 0).equals(0),
                so_far(row, column).equals(so_far(row, column - 1) + one_if(here)),
                so_far(row + 1, 0).equals(so_far(row, W)),
                so_far(1, N).equals(one_if(stands(ATOM, p))),
                so_far(N + 1, W).equals(if_then_else(stands(ATOM, p), p, 0)),
            ]
        ),
    )


@step("Lemma 1", twin="Q′(0) is false")
def reading(wrong: bool) -> Iterator[Formula]:
    """So Q′_a(p) holds just if σ_p = a, or with f, if p = 0."""
    p = Variable("p")
    copies = if_then_else(stands(ATOM, p), if_then_else(PADDED, p, 1), 0)
    with_f, without = (equations(padded=padded).q(ATOM, p) for padded in (True, False))
    real = with_counts((PADDED & with_f) | (~PADDED & without), lambda _: copies)
    yield real.iff(stands(ATOM, p) if wrong else reader()(ATOM, p))


@step("Lemma 2", twin="Eq. 7b has y ≥ z")
def vacuous(wrong: bool) -> Iterator[Formula]:
    """By induction on w, some z satisfies Eq. 7, whatever E_3 is, given that E_3⁰ is ⊤."""
    e3, (z,) = Function("e3", "Int", "Bool"), integers("z")

    def exactly(w: Any, z: Term) -> Formula:
        def e(y: Term, _: Any) -> Formula:
            return is_whole(y) & within(0, y, w) & e3(floor(y))

        return equations(e=e).exactly(z, _holds) & (~e3(z) if wrong else TRUE)

    yield given(e3(0), exactly(0, term(0)))
    yield given(W >= 0, exactly(W, z), exactly(W + 1, z) | exactly(W + 1, W + 1))
    # That is Eq. 6f: it is false unless z is whole, and at a whole z it is E_3^z.
    real, y = equations(e3=lambda i, _: e3(i)), Variable("y")
    yield given(for_all(y.differs), ~real.e(y, _holds))
    yield trying(real.e(z, _holds), z).iff(within(0, z, W) & e3(z))


@step("Lemma 2, z free", twin="a is not reduced")
def congruence(wrong: bool) -> Iterator[Formula]:
    """For p in 1..w, MODC_b(a, p) holds just if MOD^a_b(p) does."""
    a, b, p = integers("a b p")
    reading, (y,) = readings.ResidueUnreduced if wrong else Repaired, integers("y")

    def disjunct(y: Term) -> Formula:
        real = equations(reading, some=lambda first, last, body: within(first, y, last) & body(y))
        return real.modc(b, a, p)

    known, congruent = all_of([a >= 0, b >= 1, within(1, p, W)]), (p % b).equals(a % b)
    yield given(known, congruent, disjunct(quotient(p, b)))
    yield multiples(y - quotient(p, b), b)
    yield given(known, multiples(y - quotient(p, b), b), disjunct(y), congruent)


@step("Lemma 2, z free", twin="α has no V")
def alpha(wrong: bool) -> Iterator[Formula]:
    """For p in 1..w, α(φ) holds just if p ≤ |σ| and φ holds; φ is any function of two atoms."""
    (p,), phi = integers("p"), Function("phi", "Bool Bool", "Bool")
    real = equations(readings.PaddingCounted if wrong else Repaired)
    yield given(
        FITS & unreserved() & within(1, p, W),
        real.alpha(phi(ATOM, mod(3, 2)), p, reader()).iff(
            (p <= N) & phi(in_set(SIGMA(p)), (p % 2).equals(1))
        ),
    )


@step("Lemma 2, z free", twin="0 is one of them")
def guard(wrong: bool) -> Iterator[Formula]:
    """I(x) holds just if x is a whole number from 1 to w."""
    x, (i,) = Variable("x"), integers("i")
    yield given(for_all(x.differs), ~equations().whole(x))
    yield trying(equations().whole(i), i).iff(within(0 if wrong else 1, i, W))


def _listed(
    m: Callable[[Any], Term], i: Term, w: Any, reading: type[Repaired] = Repaired
) -> Formula:
    """E_3^i at width w, with m for its m_1 … m_i, which by the last step are whole."""
    return equations(reading, w=w, m=m, whole=lambda x: within(1, x, w)).e3(i, _holds)


@step("Lemma 2, z free", twin="m_j may be 0 or less")
def pigeonhole(wrong: bool) -> Iterator[Formula]:
    """By induction on w, E_3^i(φ) implies that φ holds of at least i of 1..w."""
    (i,), m = integers("i"), Function("m", "Int")
    reading = readings.RationalValues if wrong else Repaired

    def moved(j: Term) -> Term:
        """m, with its last value in place of w + 1."""
        return if_then_else(m(j).equals(W + 1), m(i), m(j))

    yield _listed(m, i, 0, reading).implies(i <= 0)
    yield given(
        W >= 0,
        _listed(m, i, W, reading).implies(i <= SIZE),
        _listed(moved, i - 1, W, reading).implies(i - 1 <= SIZE),
        _listed(m, i, W + 1, reading).implies(i <= SIZE + one_if(_holds(W + 1))),
    )


@step("Lemma 2, z free", twin="w + 1 always counts")
def enumeration(wrong: bool) -> Iterator[Formula]:
    """By induction on w, the converse."""
    (i,), m, fewer = integers("i"), Function("m", "Int"), Function("fewer", "Int")

    def extended(j: Term) -> Term:
        return if_then_else(j.equals(i), W + 1, fewer(j))

    yield given(i <= 0, _listed(m, i, 0))
    yield given(
        W >= 0,
        (i <= SIZE).implies(_listed(m, i, W)),
        (i - 1 <= SIZE).implies(_listed(fewer, i - 1, W)),
        i <= SIZE + one_if(TRUE if wrong else _holds(W + 1)),
        _listed(m, i, W + 1) | _listed(extended, i, W + 1),
    )


@step("Lemma 2, z free", twin="Eq. 7b is left out")
def maximum(wrong: bool) -> Iterator[Formula]:
    """So Eq. 7 holds of one rational z: the number of values in 1..w that satisfy φ."""
    real, z = equations(e3=lambda i, _: i <= SIZE), Variable("z")
    formula = (real.e if wrong else real.exactly)(z, _holds)
    yield given(within(0, SIZE, W), trying(formula, SIZE).iff(z.equals(SIZE)))


@step("Lemma 2, z free", twin="positions past |σ| count")
def same_count(wrong: bool) -> Iterator[Formula]:
    """By induction on p, that number for α(φ) is the count of φ in σ."""
    (p,), up_to = integers("p"), Function("up_to", "Int")

    def capped(p: Term) -> Term:
        return up_to(if_then_else(p <= N, p, N))

    here = _holds(p) if wrong else _holds(p) & (p <= N)
    yield given(
        up_to(p).equals(up_to(p - 1) + one_if(_holds(p))),
        capped(p).equals(capped(p - 1) + one_if(here)),
    )


@step("Lemma 3", twin="A says “at least z”")
def one_more_count(wrong: bool) -> Iterator[Formula]:
    """By induction on k, Eq. 8 agrees with Eq. 4: one more count keeps this, whatever χ is."""
    z, chi = Variable("z"), Function("chi", "Real", "Bool")
    phi = exists("z", count(symbol_at("a")).equals(z) & chi(z))
    real = equations(exactly=lambda z, _: z <= SIZE if wrong else z.equals(SIZE))
    yield real.a(phi, reader()).iff(with_counts(phi, lambda _: SIZE))
