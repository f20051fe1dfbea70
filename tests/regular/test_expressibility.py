"""Each yes has a sentence that agrees with Python's matching, and each no has its strings."""

import json
import random
import re

import pytest

from fologic import FologicError, expressible, parse, regex
from fologic.circuit import to_circuit
from fologic.circuit.nodes import Last, Residue, Shift
from fologic.circuit.stages import has_order
from fologic.circuit.sweeps import is_causal
from fologic.deadline import Budget
from fologic.logic.dag import walk
from fologic.regular import periods
from tests.generators import all_strings, random_pattern

STRINGS = [*all_strings("ab", 9), *all_strings("abz", 3)]


def check(text):
    answer, matches = expressible(regex(text)), re.compile(text).fullmatch
    expected = list(filter(matches, STRINGS))
    for sentence in {answer.foc_sentence, answer.c_rasp_sentence, answer.any_sentence} - {None}:
        assert parse(str(sentence)) is sentence
        assert list(filter(sentence.decide, STRINGS)) == expected, (text, sentence)
    if answer.foc:
        assert not has_order([to_circuit(answer.foc_sentence)])
    if answer.c_rasp:
        circuit = [to_circuit(answer.c_rasp_sentence)]
        assert is_causal(circuit) and not {Last, Residue, Shift} & set(map(type, walk(circuit)))
    for holds, why in ((answer.foc, answer.foc_obstacle), (answer.c_rasp, answer.c_rasp_obstacle)):
        assert (why is None) == holds
        assert holds or (matches(why.accepted) and not matches(why.rejected))
    assert (answer.sentence is not None) == (answer.foc or answer.c_rasp)
    return answer


@pytest.mark.parametrize(
    ("text", "foc", "c_rasp", "somehow"),
    [
        ("(ab)*", True, True, True),
        ("(aa)*", True, False, True),
        ("([ab]b)*", True, False, True),
        ("(?=.*a.*a)(?=.*b)[ab]*", True, True, True),
        ("abbab|ba", True, True, True),
        ("(?!a)a", True, True, True),
        ("(.{40}a)*", True, False, True),
        ("a*b*", False, True, True),
        ("a+b+a+b+a+", False, True, True),
        ("(a(a(ab)*b)*b)*", False, True, True),
        ("[ab]*ab[ab]*", False, True, True),
        ("[ab]*b", False, False, True),
        ("[ab]*aa[ab]*", False, False, True),
        ("b*(ab*ab*)*", False, False, False),
    ],
)
def test_known_languages(text, foc, c_rasp, somehow):
    answer = check(text)
    assert (answer.foc, answer.c_rasp, answer.any_sentence is not None) == (foc, c_rasp, somehow)


def test_random_patterns():
    rng = random.Random(0)
    answers = [check(random_pattern(rng, rng.randint(2, 6))) for _ in range(100)]
    assert len({(answer.foc, answer.c_rasp) for answer in answers}) == 4


@pytest.mark.parametrize("text", ["b*(ab*ab*)*", "((b*a){3})*b*", "(b.|a.(b.)*a.(b.)*a.)*"])
def test_a_word_that_changes_the_verdict_for_ever(text):
    automaton = expressible(regex(text), "ab").automaton
    start, repeated, end = map(automaton.spell, periods.modulus(automaton, Budget(10_000)))
    verdicts = {bool(re.fullmatch(text, start + repeated * n + end)) for n in range(20, 30)}
    assert verdicts == {True, False}


@pytest.mark.parametrize(("text", "count"), [("a{5000}", 5000), ("(b*a){1500}b*", 1500)])
def test_large_counts(text, count):
    sentence, strings = expressible(text, "ab").sentence, ["a" * count, "ab" * count, "a" * 4999]
    assert [*map(sentence.decide, strings)] == [bool(re.fullmatch(text, s)) for s in strings]


def test_an_alphabet_is_taken_for_granted():
    assert str(expressible(".*a.*", "abc").sentence) == "#a ≥ 1"
    with pytest.raises(FologicError, match="expected a pattern"):
        expressible(parse("#a > #b"))


def test_the_command(cli):
    report = json.loads(cli("expressible", "re:a*b*", "--json").stdout)
    assert report["alphabet"] == ["a", "b"]
    assert (report["foc"], report["c_rasp"], report["holds"]) == (False, True, True)
    assert cli("eval", report["sentence"], "aab", "aba", "c").stdout == "true\nfalse\nfalse\n"
    assert cli("expressible", "re:b*(ab*ab*)*").exit_code == 1
    assert cli("expressible", "(ab)*").exit_code == 2
