"""Formulas from LaTeX and from PDFs, and ranges of integers."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fologic import FologicError, LimitError, count, evaluate, parse, regex
from fologic.export import textbook_form, to_latex
from tests.generators import random_ordered, random_sentence


@pytest.mark.parametrize(
    ("copied", "plain"),
    [
        (
            r"$\exists x \left[ \exists^{=x} p.\, Q_a(p) \wedge x \ge \frac{1}{2} \right]$",
            "∃x[#p[Q_a(p)] = x ∧ x ≥ 1/2]",
        ),
        (
            r"\[ \forall p \colon \mathsf{MOD}_{2}^{0}(p) \implies \neg Q_{\text{not}}(p). \]",
            '∀p. MOD^0_2(p) → ¬Q_"not"(p)',
        ),
        (
            "\\begin{equation} % more\n \\#a > \\tfrac12 \\cdot \\#b \\tag{3}\\end{equation}",
            "#a > #b/2",
        ),
        (
            r"\exists p^{\prime} : Q_{(}(p') \land \#_{q \le p'}[\top] \neq 2 \qquad (4)",
            """∃p'. Q_"("(p') ∧ #q<=p'[⊤] ≠ 2""",
        ),
        (r"\exists \lambda. \#\{a, b\} = 2\lambda", "∃λ. #{a, b} = 2λ"),
        ("#𝑎 ⩾ 2 ⇒ #𝑏 ̸= 1", "#a >= 2 -> #b != 1"),
        ("∃𝑥.(∃=𝑥𝑝.𝑄𝑎(𝑝) ∧ ∃=𝑥 𝑝.𝑄𝑏 (𝑝))", "∃x.(∃^{=x}p.Q_a(p) ∧ ∃^{=x}p.Q_b(p))"),
        (
            "∀p.(MOD0\n2(p) → Qb(p)) ∧ (MOD12(p) → Qa(p))",
            "∀p.(MOD^0_2(p) → Q_b(p)) ∧ (MOD^1_2(p) → Q_a(p))",
        ),
        (
            "∃z₁. ∃⁼²p. (Qₐ(p) ∧ MOD⁰₂(p)) ∧ z₁ – 1 > 0",
            "∃z_1. ∃^{=2}p. (Q_a(p) ∧ MOD^0_2(p)) ∧ z_1 - 1 > 0",
        ),
        ("#“not” >\u200b 0", '#"not" > 0'),
        (
            "and_{i=1}^{3} #p[MOD^i_3(p)] > i",
            "#p[MOD^1_3(p)] > 1 ∧ #p[MOD^2_3(p)] > 2 ∧ #p[MOD^3_3(p)] > 3",
        ),
        ("(⋁_{i=1}^{0} ⊤) ∨ ⋀_{i=2}^1 ⊥", "⊥ ∨ ⊤"),
        ("let w := 2; ∃p. MOD^1_w(p)", "∃p. MOD^1_2(p)"),
        ("let f(x) := ⋁_{i=1}^2 x = i; let x := 5; f(#a)", "#a = 1 ∨ #a = 2"),
        ("⋁_{i=1}^1 ∃m_i. ∃q<m_i. Q_a(q)", "∃m_1. ∃q<m_1. Q_a(q)"),
        # The paper's Equations 3 to 6.
        (
            r"w := 2; MODC(b, a, x) := \bigvee_{y=0}^{w} yb + a = x; MODC(3, 1, \#a)",
            "1 = #a ∨ 4 = #a ∨ 7 = #a",
        ),
        (
            r"k := 2; \exists z_1 \dots \exists z_k "
            r"[\bigwedge_{i=1}^k \exists^{=z_i} p. MOD^i_k(p)]",
            "∃z_1, z_2[#p[MOD^1_2(p)] = z_1 ∧ #p[MOD^2_2(p)] = z_2]",
        ),
        (
            r"w := 2; \exists p. \exists^{=p} p'[Q_{a}(p') \land "
            r"\bigvee_{i=1}^{w} (MOD^{i}_{w}(p') \land p = i)]",
            "∃p. #p'[Q_a(p') ∧ (MOD^1_2(p') ∧ p = 1 ∨ MOD^2_2(p') ∧ p = 2)] = p",
        ),
        (
            r"E(i) := \exists m_1, \ldots, m_i. "
            r"\bigwedge_{a=1}^{i-1} \bigwedge_{b=a+1}^{i} m_{a} \neq m_b; \bigvee_{i=0}^{3} E(i)",
            "⊤ ∨ (∃m_1. ⊤) ∨ (∃m_1, m_2. m_1 ≠ m_2) "
            "∨ ∃m_1, m_2, m_3. (m_1 ≠ m_2 ∧ m_1 ≠ m_3) ∧ m_2 ≠ m_3",
        ),
    ],
)
def test_the_same_formula(copied, plain):
    assert parse(copied) is parse(plain)


def test_our_own_latex_reads_back():
    rng = random.Random(0)
    for _ in range(100):
        plain = random_sentence(rng)
        for sentence in (plain, random_ordered(rng), textbook_form(plain)):
            assert parse(to_latex(sentence)) is sentence, to_latex(sentence)
    for sentence in (parse("∃my_long, x'. my_long > 2x' + #{a: 2, *: -1}"), regex(r"a|\d{2}$")):
        assert parse(to_latex(sentence)) is sentence


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text('ab"\\{}%$#_^~ <`&é𝑎²\n“…', max_size=5) | st.text(max_size=3))
def test_any_symbol_reads_back(symbol):
    sentence = count({symbol: 2, "x": 1}) > count(symbol)
    assert parse(to_latex(sentence)) is sentence is parse(str(sentence))


def test_a_saved_table_keeps_its_symbols():
    assert evaluate("#{²: 1, 𝑎: 1} = 2 ∧ #ª = 0", "²𝑎a")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2#a > n", r"#p\[true\]"),
        ("2#a > |w|", r"#p\[true\]"),
        ("|w| > 2", r"#p\[true\]"),
        ("#_a > #_b", "write #a"),
        (r"\#_{a} > 0", "write #a"),
        (r"\sum_i \#a > 0", r"\\sum has no meaning"),
        (r"\frac{1}{2 < \#a", "brace is missing"),
        ("⋁_{i=1}^{w} #a = i", "let w := 4"),
        ("∃p. MOD^i_3(p)", "i must be a number"),
        ("⋁_{i=1}^{2} (∃x. x > i) ∧ x > 0", "x is not bound"),
        ("let f(k) := ⋁_{i=1}^k f(i); f(2)", "f is not defined"),
        ("let f(k) := ⋁_{i=1}^k x = i; ∃x. f(2)", "x is not bound"),
        ("let k := 2; let f(k) := ⋁_{i=1}^2 k = i; f(#a)", "k is already defined"),
        ("let f(k) := ⋁_{i=1}^k ⊤; let f(k) := ⋁_{i=1}^k ⊥; f(2)", "defined twice"),
        ("let f(k) := ⋁_{i=k}^w ⊤; let w := 2; f(1)", "runs between whole numbers"),
        ("let f(k) := ⋁_{i=1}^k ⊤; f(1, 2)", "takes 1 argument"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(FologicError, match=cause):
        parse(text)


@pytest.mark.parametrize(
    "text",
    [
        "⋁_{i=1}^{10000000000000000000000} #a = i",
        "⋁_{i=1}^{999} ⋁_{j=1}^{999} i = j",
        "∃z_1…z_99999999999999999999. ⊤",
        "⋁_{i=1}^1 " + "¬" * 5000 + "⊤",
    ],
    ids=["range", "square", "run", "depth"],
)
def test_an_explosion_is_refused(text):
    with pytest.raises(LimitError):
        parse(text)


def test_typeset(cli):
    assert cli("typeset", "exists x. x > #a").stdout == "\\exists x[x > \\#a]\n"
