"""Each erratum, on the literal formulas and by the reference evaluator, with no search."""

import re
from itertools import product

import pytest
import z3

from fologic import Classifier, FologicError, parse, reference
from fologic.compiler.negation.equations import Equations
from fologic.logic.builders import count, mod, symbol_at
from fologic.logic.syntax import FALSE, TRUE, term
from fologic.nli.prefixes import check_prefixes
from fologic.proofs.lemmas import claims, datasets, readings
from fologic.proofs.lemmas.readings import OverIntegers, Printed, Repaired, Setting
from fologic.proofs.lemmas.search import ByCases, search
from tests.compiler.negation.specification import f
from tests.generators import all_strings

ALWAYS_E = Classifier(TRUE, FALSE, FALSE)
SOME_A = parse("∃z. ∃^{=z}p.Q_a(p) ∧ z > 0")
ONE_OTHER = parse("∃z. ∃^{=z}p.¬Q_a(p) ∧ z = 1")
A = symbol_at("a", "p'")


def at(reading, w, *prefixes):
    return reading(Setting(prefixes, w, separator=None))


def holds(equations, formula, string, label=""):
    return reference.evaluate(formula, f(string, equations.w) + label)


def labels(equations, method, string):
    verdicts = [holds(equations, method(equations, ALWAYS_E, x), string) for x in range(3)]
    return "".join(x for x, verdict in zip("ENC", verdicts, strict=True) if verdict)


def test_q_prime_holds_of_zero():
    equations = at(Printed, 1)
    assert all(holds(equations, equations.q(A, term(0)), s) for s in "ab")


@pytest.mark.parametrize(
    ("reading", "counts"),
    [(Printed, [2, 4, 3, 2, 4]), (OverIntegers, [1, 3, 2, 2, 4]), (Repaired, [1, 1, 1, 1, 2])],
)
def test_what_a_counts_on_ab(reading, counts):
    equations = at(type("Quick", (ByCases, reading), {}), 4)
    predicates = [symbol_at("a"), ~symbol_at("a"), mod(0, 2), mod(1, 2), TRUE]
    for predicate, z in zip(predicates, counts, strict=True):
        assert equations.a(count(predicate).equals(z), equations.q).decide(f("ab", 4))


@pytest.mark.parametrize(
    ("reading", "sentence", "string", "got"),
    [
        (Printed, SOME_A, "b", True),
        (OverIntegers, ONE_OTHER, "a", True),
        (OverIntegers, SOME_A, "b", False),
    ],
)
def test_lemma_3(reading, sentence, string, got):
    wrong, right = at(reading, 2), at(Repaired, 2)
    assert holds(wrong, wrong.a(sentence, wrong.q), string) is got
    assert holds(right, right.a(sentence, right.q), string) is False


def test_equation_3():
    verdicts = [holds(e, e.modc(2, 3, term(1)), "a") for e in (at(Printed, 2), at(Repaired, 2))]
    assert verdicts == [False, True]


@pytest.mark.parametrize(
    ("reading", "prefixes", "string", "got"),
    [
        (readings.IndexFromZero, ["ab"], "ab", False),
        (Printed, ["ab"], "ab", True),
        (Printed, ["ab"], "abab", False),
        (OverIntegers, ["ab"], "abab", True),
        (OverIntegers, ["aa"], "aaa", True),
        (OverIntegers, ["ab", "bc"], "abc", True),
    ],
)
def test_lemma_4(reading, prefixes, string, got):
    equations = at(reading, len(string), *prefixes)
    assert holds(equations, equations.rho(term(1), term(len(string))), string) is got


def test_lemma_7_with_a_prefix_of_one_token():
    assert labels(at(OverIntegers, 3, "b"), Equations.f2, "aba") == ""
    assert labels(at(Printed, 3, "b"), Equations.f2, "aba") == ""
    assert labels(at(Repaired, 3, "b"), Equations.f2, "aba") == "C"


def test_as_printed_two_prefixes_do_not_cancel():
    equations = at(type("Quick", (ByCases, Printed), {}), 6, "ab")
    contradiction = equations.f(ALWAYS_E, 2)
    verdicts = [contradiction.decide(f(s, 6)) for s in ("cc", "cabc", "cababc", "aababa")]
    assert verdicts == [False, True, True, True]


@pytest.mark.parametrize("plain", ["aaba", "aab"], ids=["in the premise", "across the join"])
def test_lemma_8_needs_condition_d(plain):
    equations = at(OverIntegers, len(plain) + 1, "ab")  # the theorem asks for w > |PH|
    assert reference.evaluate(equations.s(ALWAYS_E), plain + "E")
    assert not holds(equations, equations.s_prime(ALWAYS_E), plain, "E")


def test_equation_1_counts_the_label():
    phi = Classifier(ONE_OTHER, ~ONE_OTHER, FALSE)
    assert not reference.evaluate(ONE_OTHER, "aa")
    assert reference.evaluate(at(Printed, 3).s(phi), "aaE")
    assert not reference.evaluate(at(Repaired, 3).s(phi), "aaE")


@pytest.mark.parametrize("claim", [claims.lemma_3, claims.lemma_5, claims.lemma_6])
def test_integers_v_and_a_mod_b_are_all_that_lemmas_3_5_and_6_need(claim):
    mended = (readings.ResidueUnreduced, readings.PaddingCounted)
    others = [s for s in readings.SLIPS if issubclass(OverIntegers, s) and s not in mended]
    assert isinstance(search(claim, readings.with_slips(*others), 4), int)


@pytest.mark.parametrize("claim", [claims.lemma_5, claims.lemma_6])
def test_lemmas_5_and_6_fail_only_through_lemma_3(claim):
    lemma_3 = (readings.ResidueUnreduced, readings.PaddingCounted, readings.RationalValues)
    others = tuple(s for s in readings.SLIPS if issubclass(Printed, s) and s not in lemma_3)
    assert isinstance(search(claim, readings.with_slips(*others), 3), int)


def test_zero_below_p_can_stand_in_for_the_guard_of_equation_6():
    class Positive(readings.RationalValues):
        def q(self, atom, p):
            return (p > 0) & super().q(atom, p)

    assert isinstance(search(claims.lemma_8, Positive, 3), int)


@pytest.mark.parametrize("prefixes", readings.OverlapAllowed.prefix_sets)
def test_the_prefixes_meet_footnote_9_and_only_the_repaired_ones_meet_n(prefixes):
    for eta in prefixes:
        others = [p for p in prefixes if p != eta]
        runs = ["".join(run) for k in range(4) for run in product(others, repeat=k)]
        assert not any(eta in run for run in runs)
    if prefixes in Repaired.prefix_sets:
        check_prefixes(prefixes)
    else:
        with pytest.raises(FologicError, match="overlap"):
            check_prefixes(prefixes)


def test_lemma_4_needs_its_span_inside_the_string():
    equations = at(Repaired, 2, "a")  # the paper's σ_{1:2} is `a`, which is a run
    assert not holds(equations, equations.rho(term(1), term(2)), "a")


def test_f_is_equation_2():
    assert all(claims.f(s, w) == f(s, w) for w in (3, 4) for s in all_strings("ab", w))


def by_z3(data, w):
    """Whether some T′ has the accuracy of T, which says E, on every D′ that fits."""
    solver, t_prime = z3.Solver(), z3.Function("t", z3.IntSort(), z3.IntSort())
    solver.add([z3.And(t_prime(d) >= 0, t_prime(d) <= 2) for d in range(w)])
    for k in range(w):
        if all(len("p" + "n" * (k + d) + "h") <= w for d in data):
            right = [t_prime(k + d) == (2 - x if k % 2 else x) for d, x in data.items()]
            solver.add(z3.Sum([z3.If(r, 1, 0) for r in right]) == [*data.values()].count(0))
    return solver.check() == z3.sat


@pytest.mark.parametrize(
    ("consistent", "data", "w"), [(False, {0: 0, 1: 0}, 4), (True, {0: 0, 1: 2, 3: 2}, 11)]
)
def test_the_data_sets_with_no_t_prime(consistent, data, w):
    found = datasets.smallest(consistent=consistent)
    assert found == (w, data)
    assert re.search(rf"w = {w};.*\(p, nh, [EC]\)", str(found))
    for width in range(max(data) + 3, 14):
        assert datasets.t_prime_exists(data, width) == by_z3(data, width) == (width < w)
