import pickle
import random
import subprocess
import sys
from fractions import Fraction

import pytest

import fologic
from fologic import Classifier, FologicError, LimitError, Variable, count, evaluate, parse
from tests.generators import random_sentence
from tests.known import EXAMPLES, RANDOM, REFUSALS

CAUSES = [
    "p is not bound",
    "brackets",
    "a modulus is at least 1",
    "terms are linear",
    "terms are linear",
    "positions cannot be compared",
    "x is used as a position and as a count",
    "a term is missing at the end",
    "bracket is not closed",
    "division by zero",
    "x is not bound",
    "there is no formula",
]


@pytest.mark.parametrize(("case", "cause"), [*zip(REFUSALS, CAUSES, strict=True)])
def test_known_refusals_have_a_cause_and_a_caret(cli, case, cause):
    result = cli("eval", case["formula"], "a")
    assert result.exit_code == 2
    assert cause in result.stderr and result.stderr.rstrip().endswith("^")


@pytest.mark.parametrize(
    ("text", "cause", "column"),
    [
        ("#ab > 1", 'use quotes: "ab"', 2),
        ("exists p. Q_ab(p)", 'use quotes: "ab"', 13),
        ("#a > 1e3", "exponent", 6),
        ("#a > 1.", "both sides", 7),
        ("#a > .5", "both sides", 6),
        ('#"a > 1', "quote is not closed", 2),
        ("#‹a› > 1", "straight quotes", 2),
        ("#a > 1)", "closes nothing", 7),
        ("#a + 1", "not a formula", 7),
        ("#a and #b", "expected a formula", 4),
        ("#a % 2 = 0", "no remainder", 4),
        ("forall p Q_a(p)", "needs a dot", 10),
        ("forall p. MOD^r_2(p)", "MOD^r_m(p)", 11),
        ("let x = 1; x > 0", "let name :=", 7),
        ("let x := true let y := x; y", "semicolon", 15),
        ("let x := 1; let x := 2; true", "defined twice", 17),
        ("let x := 1; exists x. x > 0", "already defined", 13),
        ("let f(x) := x > y; f(1)", "y is not bound", 17),
        ("let f(x) := x > 0; f(1, 2)", "takes 1 argument", 20),
        ("let f(p) := Q_a(p); f(1)", "p is a position", 21),
        ("g(1)", "not defined", 1),
        ("#{a: 1/2} > 0", "integers", 3),
    ],
)
def test_errors_name_the_cause_and_the_place(text, cause, column):
    with pytest.raises(FologicError) as error:
        parse(text)
    assert cause in str(error.value) and f"column {column})" in str(error.value)


@pytest.mark.parametrize(
    ("text", "explicit"),
    [
        ("¬∃x. x > 1 ∧ x < 0", "not (exists x. (x > 1 and x < 0))"),
        ("∃^{=2}p.Q_a(p) ∧ ⊤", "(#p[Q_a(p)] = 2) & true"),
        ("∃z_1∃z_{2}[z_1 = z_{2}] ∨ ⊥", "(exists z_1. exists z_{2}. z_1 = z_{2}) | false"),
        ("∃x∃^{=x}p'[Q_{a}(p')]", "exists x. #p'[Q_a(p')] = x"),
        ("⊤ → ⊥ → ⊤ ↔ ⊥", "(true -> (false -> true)) <-> false"),
        ("1 < #a ≤ 3", "1 < #a and #a <= 3"),
        ("1/2#a − 1 ≠ 2(#b + 1)", "0.5*#a - 1 != (#b + 1) * 2 // a comment"),
        ("#a<-1", "#a < (-1)"),
        ("NOT #a > 1 And True", "(!(#a > 1)) and true"),
        ("let more(x, y) := x > y;\r\nmore(#a, #b);", "#a > #b"),
        ("let more(x, y) := x > y; ∃x, y. more(y, x)", "∃x, y. y > x"),
        ("let a(p) := Q_a(p); #q[a(q)] > 0", "#q[Q_a(q)] > 0"),
    ],
)
def test_spellings(text, explicit):
    assert parse(text) is parse(explicit)


def test_an_argument_is_not_captured():
    assert evaluate(parse("let above(x) := exists y. y > x; forall y. above(y)"), "")
    alike = parse("let alike(p) := #q[Q_a(p) <-> Q_a(q)]; exists q. alike(q) = 1")
    assert [evaluate(alike, s) for s in ("abb", "aabb")] == [True, False]


def test_printing_and_pickling_give_the_same_formula():
    known = [parse(case["formula"]) for case in EXAMPLES + RANDOM]
    odd_symbols = count({'"\\\n\x1b\ud800': 2, "": 1, "]; let": 3, "_": 4}) > 0
    exponent = fologic.exists("e3", 2 * Variable("e3") > 0)
    sentences = [random_sentence(random.Random(seed), 4) for seed in range(200)]
    for sentence in [*known, odd_symbols, exponent, *sentences]:
        assert parse(str(sentence)) is sentence
    assert pickle.loads(pickle.dumps(sentences)) == sentences


def test_python_builds_what_the_parser_does():
    x = Variable("x")
    built = fologic.exists("x", (x / 2).equals(count("a")) & ~(0.1 * x < 3))
    assert built is parse("exists x. x/2 = #a and not 1/10x < 3")
    assert count("a") * True is count("a") * Fraction(1) is count("a")
    with pytest.raises(TypeError):
        bool(built)


def test_shared_parts_are_named_not_repeated():
    sentence = count("a") > Variable("x")
    for k in range(1000):
        sentence = (sentence & (count("b") > k)) | (~sentence & (count("c") > k))
    sentence = fologic.forall("x", sentence)
    assert len(str(sentence)) < 100_000 and parse(str(sentence)) is sentence


def test_definitions_that_double_are_refused():
    steps = "".join(f"let f{k + 1}(x) := f{k}(2x + 1) and f{k}(3x);" for k in range(60))
    with pytest.raises(LimitError, match="expand"):
        parse(f"let f0(x) := x > #a; {steps} f60(1)")


def test_a_classifier_names_what_is_missing():
    with pytest.raises(FologicError, match="neutral or contradiction"):
        Classifier.parse("let entailment := true;")


def test_the_logic_loads_no_heavy_library():
    code = """import sys, fologic
assert fologic.evaluate(fologic.normalize(fologic.parse("exists x. x = #a")), "a")
print({"torch", "z3", "sympy", "numpy"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: count(["a", "b"]), "count takes"),
        (lambda: count({1: 2}), "a symbol is a str"),
        (lambda: fologic.symbol_at(1), "a symbol is a str"),
        (lambda: fologic.symbol_at("a", "if"), "cannot name a variable"),
        (lambda: fologic.mod(0.5, 2), "integers"),
        (lambda: fologic.mod(0, 10**5000), "bits"),
        (lambda: fologic.exists("", fologic.TRUE), "names of variables"),
        (lambda: fologic.exists(["x"], fologic.TRUE), "names of variables"),
        (lambda: fologic.forall("x not", fologic.TRUE), "cannot name a variable"),
        (lambda: fologic.all_of([3]), "expected a formula"),
        (lambda: count("a") == 3, r"write t.equals\(3\)"),
        (lambda: fologic.TRUE & (count("a") == count("b")), "not t == u"),
        (lambda: fologic.any_of(fologic.TRUE), "a list of formulas"),
        (lambda: count("a") > "1e999999999", "expected a number"),
        (lambda: Classifier.load(3), "the name of a file"),
        (lambda: parse("∃^{>=2}p.Q_a(p)"), "counting quantifier"),
        (lambda: parse("true => false"), "implication"),
        (lambda: parse("∃p.Q_a(p + 1)"), "positions cannot be added"),
    ],
)
def test_mistakes_in_building_name_their_cause(build, cause):
    with pytest.raises(FologicError, match=cause):
        build()


def test_an_empty_list_of_symbols_holds_nowhere():
    assert evaluate(parse("#p[Q_{}(p)] = 0 ∧ #p[¬Q_{}(p)] = 2"), "ab")


def test_a_renamed_variable_parses_again():
    sentence = parse("let f(x) := ∃Qs. x < Qs; ∀Qs. f(Qs)")
    assert parse(str(sentence)) is sentence
