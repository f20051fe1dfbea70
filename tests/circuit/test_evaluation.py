import json
import random

import pytest

from fologic import FologicError, LimitError, count, evaluate, normalize, parse, reference
from fologic.circuit import to_circuit
from fologic.circuit.bounds import bounds
from fologic.circuit.stages import totals_of
from fologic.logic.dag import walk
from fologic.logic.syntax import Quantifier, Variable
from tests.generators import random_sentence, random_string
from tests.known import EXAMPLES, RANDOM


@pytest.mark.parametrize("evaluator", [evaluate, reference.evaluate])
def test_known_answers(evaluator):
    for case in EXAMPLES + RANDOM:
        sentence = parse(case["formula"])
        assert all(evaluator(sentence, s) is True for s in case["accepts"]), case["formula"]
        assert all(evaluator(sentence, s) is False for s in case["rejects"]), case["formula"]


def test_the_normal_form_agrees_with_the_reference():
    contingent = 0
    for seed in range(600):
        rng = random.Random(seed)
        sentence = random_sentence(rng, rng.randint(2, 4))
        normal = parse(str(normalize(sentence)))
        assert not any(isinstance(node, Quantifier | Variable) for node in walk([normal]))
        strings = [random_string(rng, longest=6) for _ in range(5)]
        expected = [reference.evaluate(sentence, string) for string in strings]
        assert [evaluate(sentence, string) for string in strings] == expected, seed
        assert [evaluate(normal, list(string)) for string in strings] == expected, seed
        contingent += len(set(expected)) == 2
    assert contingent > 200


@pytest.mark.parametrize(
    ("text", "accepted", "rejected"),
    [
        ("exists x. #a < x < #b", "abb", "ab"),
        ("forall x. exists y. x < #a -> x < y < #b", "ab", "aab"),
        ("forall x. if(x > 0, x, -x) + #a > 1", "aa", "a"),
        ("exists x. x < 0 and if(x > -2, if(x < -1, 3x, 0), x/9) < -#a - 5", "a", None),
        ("exists x. #p[Q_a(p) and x > 1 or Q_b(p) and x < 1] = x > 0", "aa", "a"),
        ("exists p. Q_a(p) or not Q_a(p)", "b", ""),
        ("exists p. true", "", None),
        ("#p[MOD^1_2(p) or MOD^0_3(p) or #b > 0] = 3", "bbb", "aaa"),
        ("#p[MOD^0_2(p) : {a: 2, *: -1}] = 1", "xaxb", "xaxa"),
        ("#p[MOD^2_99999999999999999999999(p) or MOD^3_7(p)] = 2", "aaa", "aa"),
    ],
)
def test_quantifiers_and_counts(text, accepted, rejected):
    for evaluator in (evaluate, reference.evaluate):
        assert evaluator(parse(text), accepted)
        assert rejected is None or not evaluator(parse(text), rejected)


def test_a_word_is_a_token_and_never_a_substring():
    sentence = parse('#"not" = 1')
    assert evaluate(sentence, ["not", "nothing"]) and not evaluate(sentence, "not")
    for string in (b"not", [1, 2], None):
        with pytest.raises(FologicError, match="list of str"):
            evaluate(sentence, string)


def test_a_vocabulary_is_one_count():
    words = [f"w{k}" for k in range(5000)]
    linear = sum(k * count(word) for k, word in enumerate(words)) > 4999
    listed = parse("exists p. " + " or ".join(f'Q_"{word}"(p)' for word in words))
    assert [len(totals_of([to_circuit(s)])) for s in (linear, listed)] == [1, 1]
    assert evaluate(linear, ["w4999", "w1"]) and not evaluate(linear, ["w4999", "w0", "x"])


@pytest.mark.parametrize(
    "text",
    [
        "(" * 10_000 + "#a > 0" + ")" * 10_000,
        "not " * 10_000 + "#a > 0",
        "".join(f"(#b < {k + 1} and " for k in range(10_000)) + "#a > 0" + ")" * 10_000,
        "(#b + " * 10_000 + "#a" + ")" * 10_000 + " > 0",
        "exists x. x = #a and " * 10_000 + "x > 0",
        "#p[" * 10_000 + "Q_a(p)" + "] > 0" * 10_000,
    ],
    ids=["brackets", "negations", "conjunctions", "sums", "quantifiers", "counts"],
)
def test_ten_thousand_levels(text):
    sentence = parse(text)
    assert parse(str(sentence)) is sentence
    assert evaluate(sentence, "a") and not evaluate(sentence, "c")
    assert reference.evaluate(sentence, "a")


def test_a_normal_form_that_explodes_is_refused():
    bits = range(40)
    guards = " and ".join(f"(x{k} = 0 or x{k} = {2**k})" for k in bits)
    total = " + ".join(f"x{k}" for k in bits)
    subset_sum = parse(f"exists {', '.join(f'x{k}' for k in bits)}. {guards} and #a = {total}")
    with pytest.raises(LimitError, match="too large"):
        to_circuit(subset_sum, budget=50_000)


def test_bounds_hold_and_are_reached():
    circuit = to_circuit(parse("#p[MOD^2_3(p) : {a: 2, b: -1}] + 3if(#b > 1, #a, -1) > 4"))
    assert bounds([circuit], 5)[circuit.operand] == (-2 - 3 - 4, 4 + 15 - 4)


def test_eval_reads_arguments_files_and_standard_input(cli, tmp_path):
    path = tmp_path / "strings.txt"
    path.write_bytes(b"\xef\xbb\xbfaab\r\n\r\nb")
    assert cli("eval", "#p[true] != 1", "a", "--file", path).stdout.split() == [
        *("false", "true", "true", "false")
    ]
    assert cli("eval", "-#a < 0", "--file", "-", stdin="a\r\n\n").stdout == "true\nfalse\n"
    assert cli("eval", '#"a" = 1', "--words", "a aa", "aa").stdout == "true\nfalse\n"
    (tmp_path / "f.foc").write_text("// more\nlet m := #a >\n;")
    assert "f.foc, line 3" in cli("eval", f"@{tmp_path / 'f.foc'}", "a").stderr


def test_eval_explains(cli):
    result = cli("eval", "exists x. x = 2#a and x > #b", "aab", "--explain", "--json")
    [explanation] = json.loads(result.stdout)["explanations"]
    assert explanation["counts"] == [{"count": "#a", "value": 2}, {"count": "#b", "value": 1}]
    assert explanation["comparisons"] == [
        {"comparison": "2#a > #b", "left": 4, "relation": ">", "right": 1, "holds": True}
    ]
    assert cli("eval", "true", "a", "--explain").stdout == "true\n"
