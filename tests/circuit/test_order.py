"""Sentences with order, through both evaluators."""

import random

import pytest

from fologic import FologicError, evaluate, evaluate_prefixes, normalize, parse, reference
from fologic.circuit import to_circuit, to_formulas
from fologic.circuit.sweeps import is_causal
from fologic.export import textbook_form
from tests.generators import all_strings, random_ordered, random_string
from tests.known import ORDER


@pytest.mark.parametrize("evaluator", [evaluate, reference.evaluate])
def test_known_cases(evaluator):
    for case in ORDER:
        sentence = parse(case["formula"])
        assert all(evaluator(sentence, string) for string in case["accepts"]), case["formula"]
        assert not any(evaluator(sentence, string) for string in case["rejects"]), case["formula"]


def test_a_causal_sentence_takes_one_sweep():
    assert all(is_causal([to_circuit(case["formula"])]) for case in ORDER if case["causal"])
    assert not is_causal([to_circuit("exists p. 2#q<=p[Q_a(q)] = #a")])


@pytest.mark.parametrize("seed", range(3))
def test_random_sentences_agree_with_the_reference(seed):
    rng, verdicts = random.Random(seed), set()
    for _ in range(100):
        sentence, string = random_ordered(rng), random_string(rng, longest=7)
        expected = [reference.evaluate(sentence, string[:n]) for n in range(len(string) + 1)]
        assert evaluate_prefixes(sentence, list(string)) == expected, sentence
        assert evaluate(sentence, string) is expected[-1]
        for form in (sentence, normalize(sentence), *to_formulas([to_circuit(sentence)])):
            assert parse(str(form)) is form
            assert reference.evaluate(form, string) == expected[-1], sentence
        verdicts.add(tuple(set(expected)))
    assert len(verdicts) == 3


@pytest.mark.parametrize(
    "text",
    [
        "exists x. x = #a - 1 and forall p. #q<=p[Q_b(q)] <= x",
        "forall x. x = 1 or x = 3/2 -> exists p. #q<p[Q_b(q)] > x",
        "exists x. exists p. x = #q<=p[Q_a(q)] and 0 < x < #b",
        "exists x. x > 1 and exists p=last. x < #q<=p[Q_a(q)]",
        "exists x. forall p. x > 1 and Q_a(p-1) or x < 1 and Q_b(p)",
        "forall p. exists x. #q<=p[Q_b(q)] < x < #q<=p[Q_a(q)] + 1",
        "forall p. exists x. x < 1 and exists q<=p. x > #r<=q[Q_b(r)] + #r=q-1[true]",
        "forall p. exists q. Q_b(q-1) and #r<=p[Q_a(r)] > if(Q_a(q), 0, 1) + if(Q_a(p), 1, 0)",
        "exists p. #q[Q_b(q-1) or Q_a(p)] < #r<p[true]",
        "exists x. x = 1 and forall p. Q_a(p) or 2#q<=p[Q_b(q)] = x",
        "let f(r, x) := #p<=r[Q_a(p)] > x; forall q. exists p. f(p, 1) <-> f(q, #b)",
    ],
)
def test_other_variables_around_a_scan(text):
    strings = all_strings("ab", 4)
    expected = [reference.evaluate(text, string) for string in strings]
    assert [evaluate(text, string) for string in strings] == expected and len(set(expected)) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("exists x. x < 3 and forall p. #q<=p[Q_a(q)] < x", "over x cannot be eliminated"),
        ("forall p. exists x. x = #q<=p[true] and #p[#q<=p[true] < x] = 2", "cannot be eliminated"),
        ("exists p, q, x. x = #r<=p[Q_a(r)] and x < #r<=q[true]", "two different positions"),
    ],
)
def test_what_cannot_be_eliminated_is_refused(text, cause):
    with pytest.raises(FologicError, match=cause):
        evaluate(text, "ab")


def test_deep_nesting_and_long_strings():
    chain = "exists p. " + "exists q<p. Q_a(q) and exists p<q. Q_b(p) and " * 1500 + "true"
    assert evaluate(chain, "ba" * 1500 + "a") and not evaluate(chain, "ba" * 1500)
    assert evaluate("exists p=last. Q_b(p-1000)", "b" + "a" * 1000)


def test_the_textbook_form_is_refused():
    with pytest.raises(FologicError, match="the textbook form takes only"):
        textbook_form("exists p. Q_a(p-1)")


def test_explaining_a_sentence_whose_one_closed_part_is_a_count(cli):
    result = cli("eval", "exists p=last. #q<=p[Q_b(q)] > #a", "abb", "--explain")
    assert result.exit_code == 0 and result.stdout.startswith("true\n") and "#a" in result.stdout
