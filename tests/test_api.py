"""What holds of every public function: the formulas and alphabets it takes, and its errors."""

import pickle

import pytest

import fologic
from fologic import Classifier, FologicError, parse, reference
from fologic.batch import evaluate_lines, evaluate_many
from fologic.compiler import Alphabet, compile_formula, to_transformer
from fologic.export import textbook_form, to_latex, to_smtlib
from fologic.sampling import sample, score

TEXT = "#a > #b"
THREE_WAY = "let entailment := #a > #b; let neutral := #a = #b; let contradiction := #a < #b;"

WITH_ALPHABET = {
    "witness": lambda f, *a: fologic.witness(f, *a).tokens(),
    "equivalent": lambda f, *a: fologic.equivalent(f, "2#a > #p[true]", *a),
    "counterexample": lambda f, *a: fologic.counterexample("#a > 0", f, *a).counts(),
    "to_smtlib": to_smtlib,
    "sample": lambda f, *a: list(sample(f, *a, rows=4)),
    "compile_formula": lambda f, *a: compile_formula(f, *a).accepts(["aab", "b"]).tolist(),
    "to_transformer": lambda f, *a: to_transformer(f, *a, max_length=4).accepts(["a"]).tolist(),
}
WITH_FORMULA = WITH_ALPHABET | {
    "evaluate": lambda f: fologic.evaluate(f, "aab"),
    "reference": lambda f: reference.evaluate(f, "aab"),
    "normalize": fologic.normalize,
    "satisfies": lambda f: fologic.witness("#a = 2").satisfies(f),
    "evaluate_many": lambda f: evaluate_many(f, ["a", "b"]).tolist(),
    "evaluate_lines": lambda f: evaluate_lines(f, "a\nb").tolist(),
    "to_latex": to_latex,
    "textbook_form": textbook_form,
    "score": lambda f: score(f, [("aab", True), ("b", True)]).accuracy,
    "Classifier": lambda f: Classifier(f, "false", "#a <= #b"),
    "all_of": lambda f: fologic.all_of([f, f]),
    "exists": lambda f: fologic.exists("x", f),
    "implies": fologic.TRUE.implies,
    "and": lambda f: f & fologic.TRUE,
    "if_then_else": lambda f: fologic.if_then_else(f, 1, 0),
}


@pytest.mark.parametrize("name", WITH_FORMULA)
def test_text_is_taken_for_a_formula(name):
    assert WITH_FORMULA[name](TEXT) == WITH_FORMULA[name](parse(TEXT))


@pytest.mark.parametrize("name", WITH_FORMULA)
@pytest.mark.parametrize("wrong", [None, 3, b"#a > 0", [TEXT]])
def test_a_wrong_type_says_what_was_expected(name, wrong):
    with pytest.raises(FologicError, match="expected a formula"):
        WITH_FORMULA[name](wrong)


@pytest.mark.parametrize("name", WITH_ALPHABET)
def test_all_take_the_same_alphabets(name):
    call = WITH_ALPHABET[name]
    same = ["aab", ["a", "b", "a"], {"b", "a"}, {"b": 1, "a": 0}, iter("ab"), Alphabet("ab")]
    assert [call(TEXT, alphabet) for alphabet in same] == [call(TEXT, "ab")] * len(same)
    assert call(TEXT, Alphabet("ab", open=True)) == call(TEXT, None)
    for wrong in (3, "", [1, 2], b"ab", {"a": 0, "b": 2}):
        with pytest.raises(FologicError, match="alphabet"):
            call(TEXT, wrong)


def test_indices_into_a_list_with_repeats_are_refused():
    with pytest.raises(FologicError, match="more than once"):
        compile_formula(TEXT, ["a", "a", "b"])([[0, 1]])


def test_two_classifiers_are_compared():
    lenient = Classifier("#a > #b + 1", "#b <= #a <= #b + 1", "#a < #b")
    found = fologic.counterexample(THREE_WAY, lenient)
    assert found.tokens() == ["a"]
    assert (found.labels(THREE_WAY), found.labels(lenient)) == (["entailment"], ["neutral"])
    assert fologic.equivalent(THREE_WAY, Classifier("#a >= #b + 1", "#b = #a", "#b > #a"))
    with pytest.raises(FologicError, match="one of each"):
        fologic.equivalent(THREE_WAY, TEXT)
    assert pickle.loads(pickle.dumps(lenient)) == lenient


def test_equiv_compares_two_classifier_files(cli, tmp_path):
    (first := tmp_path / "first.foc").write_text(THREE_WAY)
    (second := tmp_path / "second.foc").write_text(THREE_WAY.replace("#a > #b", "#a > 2#b"))
    assert cli("equiv", f"@{first}", f"@{first}").stdout == "equivalent\n"
    result = cli("equiv", f"@{first}", f"@{second}")
    assert result.exit_code == 1 and "it entailment, and the second no label" in result.stdout
