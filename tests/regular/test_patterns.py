"""Patterns and their automata, against Python's own matching."""

import random
import re

import pytest

from fologic import FologicError, LimitError, evaluate, evaluate_prefixes, parse, regex, witness
from fologic.regular.threads import automaton_of
from tests.generators import all_strings, random_pattern


@pytest.mark.parametrize("seed", range(3))
def test_random_patterns_match_as_in_python_and_are_minimal(seed):
    rng, strings = random.Random(seed), all_strings("abC\n", 4)
    for _ in range(100):
        text = rng.choice(["", "", "(?i)", "(?s)"]) + random_pattern(rng, 4, fancy=True)
        automaton = automaton_of(regex(text), tuple("abC\n"))
        assert [*filter(automaton.accepts, strings)] == [
            *filter(re.compile(text).fullmatch, strings)
        ], text
        for state in range(1, len(automaton)):
            end = automaton.difference(other := rng.randrange(state), state)
            assert len({automaton.accepting[automaton.after(end, s)] for s in (other, state)}) == 2


def test_a_pattern_is_a_sentence():
    language = regex('(a")*')
    assert parse('re:(a")*') is language is parse(str(language))
    assert evaluate(language, 'a"') and not evaluate(language, 'a"c')
    mixed = regex(".*b") & "#a > 1"
    assert evaluate_prefixes(mixed, "abab") == [False, False, False, False, True]
    assert not evaluate(mixed, "aacb") and parse(str(mixed)) is mixed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"(a*)b\1", "not regular"),
        ("(?<=a)b", "look-behind"),
        (r"a\b", r"\\b is not taken"),
        ("a*+", "possessive"),
        ("(?m)^a", "whole string"),
        ("(ab", "missing \\).*column 1"),
        ("(?Lu)a", "not a pattern"),
        (".*", "needs an alphabet"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(FologicError, match=cause):
        evaluate(regex(text), "a")


@pytest.mark.parametrize(
    "text",
    [
        "[ab]*a[ab]{30}",
        "((a{999}){999}){999}",
        "(" * 5000 + "a" + ")" * 5000,
        "(?=" * 400 + "a" + ")" * 400 + "a",
        "a{99999999999}",
        "[\0-\U0010ffff]",
    ],
    ids=["states", "repeats", "nesting", "look-aheads", "number", "range"],
)
def test_an_explosion_is_refused(text):
    with pytest.raises(LimitError):
        evaluate(regex(text), "a")


def test_a_wildcard_ranges_over_words_too(cli):
    words = ["--words", "--alphabet", "not so a"]
    verdicts = cli("eval", "re:.[^a]", "not so", "not a", "not else", *words).stdout
    assert verdicts == "true\nfalse\nfalse\n"
    assert witness(regex("[^a]a"), alphabet=["a", "not"]).tokens() == ["not", "a"]


def test_eval(cli):
    assert cli("eval", "re:(ab)*", "abab", "abc", "").stdout == "true\nfalse\ntrue\n"
    result = cli("eval", "re:.*ab", "cab")
    assert result.stdout == "false\n" and "--alphabet" in result.stderr
    assert cli("eval", "re:.*ab", "cab", "dab", "--alphabet", "abc").output == "true\nfalse\n"
