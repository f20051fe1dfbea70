import json
import random
import re

import pytest

from fologic import LimitError, UndecidedError, counterexample, equivalent, parse, regex, witness
from fologic.checker.machines import flows
from fologic.checker.machines.search import MachineSearch
from tests.checker.machines.languages import ANBN, dyck
from tests.generators import all_strings, random_sentence

PARITY = "(b*ab*a)*b*"
PATTERNS = [PARITY, "a*b*c*", ".*a", "(ab|c)*", "(aa)*|(bbb)*c", "[^a]*(a[^b]c)+", "(?!.*bb).*c.."]
STRINGS = all_strings("abc", 6)


@pytest.fixture
def by_flows_alone(monkeypatch):
    for name in ("_breadth_first", "_sketches", "_beams", "_counts", "_invariants", "_unrolled"):
        monkeypatch.setattr(MachineSearch, name, lambda self: iter([]))


def check_difference(text, other, holds, min_length=0):
    def differs(string):
        return bool(re.fullmatch(text, string)) != holds(string)

    found = counterexample(regex(text), other, "abc", min_length=min_length)
    shortest = min((len(s) for s in STRINGS if len(s) >= min_length and differs(s)), default=None)
    if shortest is None:
        assert found is None or found.length > 6
    else:
        assert found.length == shortest and differs("".join(found.tokens()))


@pytest.mark.parametrize("min_length", [0, 4])
def test_patterns_against_patterns(min_length):
    for one in PATTERNS:
        for other in PATTERNS:
            holds = re.compile(other).fullmatch
            check_difference(one, regex(other), lambda s, f=holds: bool(f(s)), min_length)


def test_flows_agree_with_brute_force(by_flows_alone):
    rng = random.Random(0)
    for index in range(21):
        sentence = random_sentence(rng)
        check_difference(PATTERNS[index % 7], sentence, sentence.decide, index % 4)


def test_a_loop_that_is_never_entered_counts_for_nothing(by_flows_alone):
    assert witness('re"a*|c(bb)*" and #b > 0 and #c = 0') is None
    assert witness('re"(ab|ccd)*" and #a = 3#d + 1 and #c = 2000').length == 9002


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("(ab)*", "#a = #b and forall p. Q_a(p) <-> MOD^1_2(p)"),
        ("(a(ab)*b)*", dyck(deepest=2)),
        (".*b|a^", "exists p=last. Q_b(p)"),
        (PARITY, 're"b*(ab*ab*)*"'),
    ],
)
def test_proofs(text, sentence):
    assert equivalent(regex(text), sentence)


def test_languages_that_no_sentence_defines():
    assert witness(f're"{PARITY}" and #a = 2#b + 1') is None
    assert witness(f'not re"{PARITY}" and #a = 3#b > 700').length == 940
    assert counterexample(parse(ANBN), regex("a*b*")).length == 1
    assert witness(f'#p[Q_a(p) and re"{PARITY}"] > 2').tokens() == [*"aaaa"]


def test_a_pattern_of_thousands_of_states_beside_counts():
    text = "(ab|ba){0,1000}"
    assert witness(f're"{text}" and #a > #b') is None
    for weight in (1, 10**20):  # the second needs Python's own integers
        found = witness(f're"{text}" and {weight}#a + #b > {40 * (weight + 1)}')
        assert found.length == 82 and re.fullmatch(text, "".join(found.tokens()))


def test_long_strings():
    assert witness(regex("(a{101})+") & regex("(a{103})+")).length == 101 * 103
    assert witness(regex("(abc)*"), min_length=5000).length == 5001
    assert witness(regex("a{9}"), max_length=8) is None
    with pytest.raises(LimitError, match="the shortest has 2,000,000,000,000 symbols"):
        witness('re"(ab)*" and #a = 1000000000000')


def test_a_large_product_is_searched_only_as_far_as_is_asked():
    multiples = " and ".join(f're"(a{{{prime}}})+"' for prime in (101, 103, 107, 109))
    assert witness(multiples, max_length=50) is None
    with pytest.raises(UndecidedError, match="no such string of length 0 to"):
        witness(multiples, timeout=0.5)


def test_too_many_edges_for_flows_is_undecided(by_flows_alone, monkeypatch):
    question = 're"(ab)*" and #a = 7'  # three states, and two edges from each
    monkeypatch.setattr(flows, "_MOST_EDGES", 6)
    assert witness(question).length == 14
    monkeypatch.setattr(flows, "_MOST_EDGES", 5)
    with pytest.raises(UndecidedError, match="limits of memory"):
        witness(question)


def test_the_alphabet_is_that_of_the_whole_question(cli):
    found = witness('re".*a" and #b > 0')
    assert found.tokens() == ["b", "a"] and found.satisfies(regex(".*a"))
    result = cli("equiv", "re:.*a", "#a > 0 and #b = 0", "--json")
    report = json.loads(result.stdout)
    assert report["alphabet"] == ["a", "b"] and "the alphabet is 'ab'" in result.stderr
    assert report["counterexample"]["tokens"] == ["b", "a"]
    assert report["counterexample"]["accepted_by"] == "first"


@pytest.mark.parametrize("arguments", [["normalize", "re:a*"], ["eval", "re:a*", "a", "--explain"]])
def test_what_needs_a_sentence_says_so(cli, arguments):
    result = cli(*arguments)
    assert result.exit_code == 2 and "fologic expressible" in result.stderr
