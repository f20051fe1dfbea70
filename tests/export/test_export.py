import json
import re

import pytest
import z3

import fologic
from fologic import LimitError, parse, reference
from fologic.export import textbook, textbook_form, to_latex, to_paper_text, to_smtlib
from fologic.logic import syntax
from fologic.logic.dag import walk
from tests.known import DECISIONS, RANDOM

NASTY = "\\end{x}$ %#&_^~\n(assert false) <b>`é"


def kinds(formula):
    return {type(node) for node in walk([formula])}


def test_the_textbook_form_has_the_shape_of_equation_4_and_the_same_meaning():
    connectives = {syntax.Truth, syntax.Not, syntax.And, syntax.Or, syntax.Iff}
    for case in RANDOM[:150]:
        form = textbook_form(parse(case["formula"]))
        *counts, condition = form.body.operands
        assert form.variables == tuple(count.right.name for count in counts) != ()
        for count in counts:
            assert count.relation == "=" and count.left.weights is syntax.ONES
            assert kinds(count.left.body) <= connectives | {syntax.Symbol, syntax.Mod}
        assert kinds(condition) <= connectives | {syntax.Compare, syntax.Sum, syntax.Variable}
        assert parse(to_paper_text(form)) is form
        assert all(map(form.decide, case["accepts"]))
        assert not any(map(form.decide, case["rejects"]))


def test_the_textbook_form_by_the_reference_evaluator():
    form = textbook_form(parse("#p[Q_a(p) <-> #b > 1] = 2"))
    assert [reference.evaluate(form, s) for s in ["aabb", "cb", "aab", "bb"]] == [1, 1, 0, 0]


def test_a_textbook_form_that_explodes_is_refused(monkeypatch):
    monkeypatch.setattr(textbook, "BUDGET", 5000)
    terms = " + ".join(f"if(#a > {i}, {2**i}#b, 0)" for i in range(30))
    with pytest.raises(LimitError, match="textbook"):
        textbook_form(parse(f"{terms} = 12345"))


def satisfiable(script):
    solver = z3.Solver()
    solver.from_string(script)
    return solver.check() == z3.sat


def test_smtlib_scripts_stand_alone():
    for case in DECISIONS[4:]:
        script = to_smtlib(parse(case["formula"]), case["alphabet"])
        assert satisfiable(script) == (case["shortest_accepted"] is not None)


def test_symbols_stay_text_in_smtlib():
    assert satisfiable(to_smtlib(fologic.count(NASTY) > 0))


def test_latex():
    sentence = parse("forall x'_1. not (exists p. Q_a(p) and MOD^1_12(p)) -> #b/2 <= x'_1")
    assert to_latex(sentence) == (
        r"\forall x'_{1}[\lnot \exists p[Q_{a}(p) \land \mathrm{MOD}^{1}_{12}(p)] "
        r"\rightarrow \tfrac{1}{2}\#b \leq x'_{1}]"
    )


def test_symbols_stay_text_in_latex():
    latex = to_latex(fologic.count(NASTY) > 0)
    bare = re.sub(r"\\(texttt|backslash|sim|hat|grave|[#$%&_{} ])", "", latex)
    assert not set(bare) & set("\\#$%&_^~\n`") and "<b" not in bare
    assert bare.count("{") == bare.count("}")


def test_greek_letters_and_signs_become_commands():
    sentence = parse('∃λ_1, xγ. #α + #"Ω≤ς" > λ_1 > xγ')
    latex = to_latex(sentence)
    assert latex.isascii() and r"{\lambda}_{1}" in latex and parse(latex) is sentence


def test_notebooks_typeset_small_formulas_only():
    assert parse("#a > #b")._repr_latex_() == r"$\displaystyle \#a > \#b$"
    shared = parse("#a > #b")
    for _ in range(200):
        shared = shared & ~shared
    assert shared._repr_latex_().startswith(r"$\displaystyle \begin{aligned}")
    assert len(shared._repr_latex_()) < 20_000
    huge = fologic.count({f"w{i}": i for i in range(5000)}) > 0
    assert "too many" in huge._repr_latex_()


def test_the_command(cli):
    formula = "exists x. #a < x < #b"
    assert cli("normalize", formula).stdout.strip() == str(fologic.normalize(parse(formula)))
    assert "∃^{=z_1}p[" in cli("normalize", formula, "--textbook").stdout
    assert r"\#a" in cli("normalize", formula, "--format", "latex").stdout
    closed = cli("normalize", formula, "--format", "smtlib", "--alphabet", "a", "--json")
    assert not satisfiable(json.loads(closed.stdout)["normal_form"])
    assert cli("normalize", formula, "--alphabet", "ab").exit_code == 2
