import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import fologic
from benchmarks.faults import DESIGNED_ON, DYCK, MAJORITY, PARITY, is_dyck, lead
from fologic import FologicError, LimitError, audit, reference
from fologic.regular.threads import automaton_of
from fologic.sampling.audit.shapes import swapped
from fologic.sampling.audit.strategies import windows

EXAMPLES = Path(__file__).parents[3] / "examples"


def each(decide):
    return lambda strings: [decide(string) for string in strings]


class Recorder:
    def __init__(self, decide):
        self.decide, self.batches = decide, []

    def __call__(self, strings):
        self.batches.append(strings[:])
        return [self.decide(string) for string in strings]

    @property
    def asked(self):
        return [string for batch in self.batches for string in batch]


def drifting(string):
    return string.count("a") > 1.02 * string.count("b")


# Worked out from each fault's definition.
SHORTEST = {
    "counts saturate at 127": 255,
    "the ratio drifts by 0.6%": 335,
    "a run of 24 flips the verdict": 24,
    "position 137 is not seen": 137,
    "150 b's drown an a": 151,
    "depth is limited to 32": 66,
    "order is ignored past position 64": 66,
    "the count sticks at 255": 256,
    "a match fades after 200": 201,
}


@pytest.mark.parametrize(
    "fault", [f for f in DESIGNED_ON if f.name in SHORTEST], ids=lambda f: f[0]
)
def test_a_planted_fault_is_found_and_shrunk(fault):
    found = audit(fault.model, fault.language, fault.alphabet, budget=5000)
    assert len(found.failure) == found.length == SHORTEST[fault.name]
    if fault.language.startswith("re:"):
        truth = re.fullmatch(fault.language[3:], found.failure) is not None
    else:
        truth = reference.evaluate(fologic.parse(fault.language), found.failure)
    assert (found.expected, found.given) == (truth, not truth)
    assert fault.model([found.failure]) == [not truth]


@pytest.mark.parametrize(
    ("language", "alphabet", "decide"),
    [
        (MAJORITY, "abc", lambda s: lead(s) > 0),
        (fologic.load(EXAMPLES / "dyck.cr"), "()", None),
        (DYCK, "ab", is_dyck),
        (PARITY, "ab", lambda s: s.count("b") % 2 == 0),
        (fologic.regex("a.*"), "abc", lambda s: s.startswith("a")),
        ("re:[ab]{30}", "ab", lambda s: len(s) == 30),
        ("false", "ab", lambda s: False),
        ("#a >= 0", "a", lambda s: True),
    ],
)
def test_a_right_model_is_never_blamed(language, alphabet, decide):
    decide = decide or (lambda string: reference.evaluate(language, string))
    found = audit(each(decide), language, alphabet, max_length=40, budget=300)
    assert (found.failure, found.first_failure_at, found.is_shortest) == (None, None, False)
    assert found.queries == min(300, sum(len(alphabet) ** n for n in range(41)))


@pytest.mark.parametrize("budget", [1, 2, 17, 300, 1500])
def test_the_budget_the_batches_and_the_lengths_are_kept(budget):
    model = Recorder(drifting)
    options = {"min_length": 5, "max_length": 150, "budget": budget, "batch_size": 7}
    found = audit(model, MAJORITY, "ab", **options)
    assert len(set(model.asked)) == len(model.asked) == found.queries <= budget
    assert all(1 <= len(batch) <= 7 for batch in model.batches)
    assert all(5 <= len(string) <= 150 for string in model.asked)
    wrong = [string for string in model.asked if drifting(string) != (lead(string) > 0)]
    assert found.length == min(map(len, wrong), default=None)
    assert found.first_failure_at == (model.asked.index(wrong[0]) + 1 if wrong else None)
    assert found.classes["accepted"] == sum(lead(string) > 0 for string in model.asked)
    surveyed = model.asked[: sum(band.strings for band in found.by_length)]
    for band in found.by_length:
        inside = [s for s in surveyed if band.shortest <= len(s) <= band.longest]
        assert (band.strings, band.errors) == (len(inside), len({*inside} & {*wrong}))


def test_the_seed_decides_the_queries():
    def asked(seed):
        audit(model := Recorder(drifting), MAJORITY, "ab", budget=200, seed=seed)
        return model.asked

    assert asked(1) == asked(1) != asked(2)


def test_a_failure_is_called_shortest_only_if_every_shorter_string_was_asked():
    model = Recorder(lambda s: (lead(s) > 0) != ("abbaba" in s))
    found = audit(model, MAJORITY, "ab", budget=1000)
    assert (found.failure, found.is_shortest) == ("abbaba", True)
    assert {"".join(s) for n in range(6) for s in product("ab", repeat=n)} <= {*model.asked}
    assert not audit(each(drifting), MAJORITY, "ab", budget=1000).is_shortest


def test_few_strings_are_all_asked():
    found = audit(each(lambda s: lead(s) >= 0), MAJORITY, "ab", max_length=5)
    assert (found.failure, found.queries, found.exhaustive_to) == ("", 63, 5)


def test_every_vector_of_counts_comes_while_the_budget_lasts():
    model = Recorder(lambda s: lead(s) > 0)
    audit(model, MAJORITY, "ab", budget=3000)
    vectors = {(s.count("a"), s.count("b")) for s in model.asked}
    assert {(a, b) for a in range(20) for b in range(20 - a)} <= vectors


def test_every_edge_of_the_automaton_is_taken():
    pattern = fologic.regex("abcabcabcabc(cab|bb)*a")
    model = Recorder(pattern.decide)
    audit(model, pattern, budget=1500, max_length=60)
    automaton, taken = automaton_of(pattern, ("a", "b", "c"), open=False), set()
    for string in model.asked:
        state = 0
        for symbol in string:
            taken.add((state, symbol))
            state = automaton.moves[state][automaton.class_of[symbol]]
    assert len(taken) == 3 * len(automaton)


@pytest.mark.parametrize(("letters", "length"), [("a", 4), ("ab", 6), ("abc", 5), ("ab", 1)])
def test_windows_leave_none_out(letters, length):
    strings = list(windows(letters, length))
    assert set(strings) == {"".join(s) for s in product(letters, repeat=length)}


def test_a_swap_keeps_the_counts_and_changes_the_position():
    for code in map("".join, product("abc", repeat=5)):
        for place in range(5):
            assert sorted(swapped(code, place)) == sorted(code)
            assert (swapped(code, place)[place] != code[place]) == (len(set(code)) > 1)


def test_words_are_joined_by_spaces():
    model = each(lambda s: s.split()[:20].count("not") > 0)
    found = audit(model, '#"not" > 0', ["not", "so"], budget=600)
    assert (found.failure, found.length) == ("so " * 20 + "not", 21)


def test_a_pattern_has_no_words():
    with pytest.raises(FologicError, match="reads characters"):
        audit(each(bool), "re:.*", ["not", "so"])


def test_the_heaviest_of_many_words_is_tried():
    weights = {f"w{n}": n % 7 - 3 for n in range(2000)} | {"w1234": 900}
    model = each(lambda s: 0 < sum(map(weights.get, s.split())) < 2**15)
    found = audit(model, fologic.count(weights) > 0, list(weights), max_length=60, budget=400)
    assert found.failure.split().count("w1234") >= 37


def test_a_classifier():
    classifier = fologic.Classifier("#a > #b", "#a = #b", "#a < #b")
    model = each(lambda s: "neutral" if abs(lead(s)) <= len(s) // 51 else 2 * (lead(s) < 0))
    found = audit(model, classifier, "ab", budget=1000)
    assert (found.length, found.given) == (51, "neutral")


@pytest.mark.parametrize(
    "convert",
    [list, tuple, iter, np.array, lambda v: np.array(v, float)[:, None], lambda v: map(int, v)],
)
def test_verdicts_of_many_types(convert):
    model = each(lambda s: lead(s[:3]) > 0)
    assert audit(lambda s: convert(model(s)), MAJORITY, "ab", max_length=6).length == 4


def test_scores_need_a_threshold():
    scores = each(lambda s: lead(s) - 0.5)
    assert audit(scores, MAJORITY, "ab", max_length=6, threshold=0).failure is None
    with pytest.raises(FologicError, match="give a threshold"):
        audit(scores, MAJORITY, "ab", max_length=6)


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (lambda s: True, {}, "a verdict for each"),
        (lambda s: None, {}, "a verdict for each"),
        (lambda s: dict.fromkeys(s, True), {}, "a verdict for each"),
        (lambda s: [True], {}, "7 strings, but returned 1 verdicts"),
        (each(lambda s: -1), {}, "give a threshold"),
        (each(lambda s: "false"), {}, "a verdict is True"),
        (each(lambda s: None), {}, "a verdict is True"),
        (each(lambda s: [0.2, 0.8]), {}, "argmax"),
        (each(lambda s: float("nan")), {"threshold": 0}, "one score"),
        (each(bool), {"threshold": "0"}, "finite number"),
        (each(bool), {"budget": 0}, "for budget, not 0"),
        (each(bool), {"min_length": 3}, "from 3 for max_length, not 2"),
        (each(bool), {"seed": 1.5}, "for seed, not 1.5"),
        (each(bool), {"label_order": ["accepted", "rejected"]}, "one output for each class"),
        (fologic.parse(MAJORITY), {}, "the model comes first"),
    ],
)
def test_bad_input(model, options, cause):
    with pytest.raises(FologicError, match=cause):
        audit(model, MAJORITY, "ab", max_length=2, **options)


@pytest.mark.parametrize(
    "options", [{"max_length": 10**6}, {"budget": 10**8}, {"max_length": 10**5, "budget": 10**5}]
)
def test_limits(options):
    with pytest.raises(LimitError, match="at most"):
        audit(each(bool), MAJORITY, "ab", **options)


def test_the_models_own_error_passes_through():
    with pytest.raises(ZeroDivisionError):
        audit(each(lambda s: 1 / len(s) > 1), MAJORITY, "ab", max_length=3)


def test_a_function_needs_no_torch():
    script = (
        "import sys, fologic; fologic.audit(lambda s: [0] * len(s), '#a = 9', budget=50);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
