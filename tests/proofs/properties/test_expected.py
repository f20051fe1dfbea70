"""The expected side: the specification, the automaton, and the strings that they are given."""

import random
from collections import Counter
from dataclasses import replace
from itertools import product

import pytest
import torch

from fologic import Classifier, LimitError, parse
from fologic.compiler.negation import Construction
from fologic.logic import syntax
from fologic.logic.dag import walk
from fologic.nli.tokens import SEPARATOR
from fologic.proofs.properties import enumeration
from fologic.proofs.properties.arguments import EXAMPLE
from fologic.proofs.properties.case import Case
from fologic.proofs.properties.enumeration import Enumeration
from fologic.proofs.properties.generation import Generator
from fologic.proofs.properties.specification import cancel, expect
from tests.compiler.negation import specification
from tests.generators import all_strings, random_sentence, random_string

PREFIX_SETS = [["a"], ["ab"], ["ab", "c"], ["aab"], ["ab", "ac"], ["abac"]]
GENERATOR = Generator(None, None, None, (), None, None, None, ["kernels"], None, 0)


@pytest.mark.parametrize("separator", ["s", None])
@pytest.mark.parametrize("prefixes", PREFIX_SETS)
def test_cancelling_is_the_regular_expression(prefixes, separator):
    construction = Construction(prefixes, 6, separator)
    for string in all_strings("abcs", 5):
        plain, negations = cancel(tuple(string), construction)
        assert ("".join(plain), negations) == specification.cancel(string, prefixes, separator)


@pytest.mark.parametrize("joint", ["s", ""])
@pytest.mark.parametrize("prefixes", PREFIX_SETS)
def test_under_the_conditions_of_the_theorem_a_row_reads_as_it_was_built(prefixes, joint):
    rng, checked = random.Random(0), 0
    for _ in range(300):
        premise, hypothesis = "x" + random_string(rng, "abcx", 3), random_string(rng, "abcx", 3)
        plain, run = premise + joint + hypothesis, rng.choices(prefixes, k=rng.randint(0, 4))
        if not any(hypothesis.startswith(p) if joint else p in plain[1:] for p in prefixes):
            row = tuple(premise + joint + "".join(run) + hypothesis)
            assert cancel(row, Construction(prefixes, 30, joint or None)) == (
                tuple(plain),
                len(run),
            )
            checked += 1
    assert checked > 30


@pytest.mark.parametrize("seed", range(12))
def test_blocks_hold_every_string_once_with_the_verdicts_of_the_specification(
    seed, device, monkeypatch
):
    rng = random.Random(seed)
    for name in ("_CPU_BLOCK", "_GPU_BLOCK"):
        monkeypatch.setattr(enumeration, name, rng.choice([800, 4816]))
    monkeypatch.setattr(enumeration, "_MOST_TAILS", rng.choice([1, 5, 30]))
    symbols, width = (("abcs", 5), ("abc", 6))[seed % 2]
    construction = Construction(PREFIX_SETS[seed // 2], width, ("s", None)[seed % 2])
    counted = parse("#p[MOD^1_3(p) and not Q_a(p)] > #p[MOD^0_2(p) and Q_b(p)]")
    classifier = Classifier(counted, random_sentence(rng, 1), ~counted | parse("#c = 1"))
    case = Case(classifier, construction, tuple(symbols), "kernels", None)
    strings = Enumeration(case, torch.device(device))
    wanted = [s for n in range(width + 1) for s in product(symbols, repeat=n)]
    assert [strings.string(number) for number in range(strings.total)] == wanted
    cut, found = rng.randrange(strings.total), []
    for numbers in (range(cut), range(cut, strings.total)):
        for number, tokens, totals in strings.blocks(numbers):
            assert number == len(found)
            verdicts = torch.stack(strings.automaton.verdicts(totals), 1).tolist()
            rows = [tuple(symbols[token] for token in row) for row in tokens.tolist()]
            found += zip(rows, zip(totals[0].tolist(), verdicts, strict=True), strict=True)
    assert found == [(string, expect(string, classifier, construction)) for string in wanted]


@pytest.mark.parametrize("engine", ["kernels", "sentence"])
def test_a_scan_neither_leaves_the_device_nor_waits_for_it(engine):
    construction = Construction([["not"]], 7)
    case = Case(EXAMPLE, construction, ("not", "way", SEPARATOR), engine, None)
    assert Enumeration(case, torch.device("meta")).scan(range(5, 3000)).is_meta


def test_the_last_of_very_many_strings_is_numbered_exactly():
    case = Case(EXAMPLE, Construction([["not"]], 58), ("not", SEPARATOR), "kernels", None)
    strings = Enumeration(case, torch.device("cpu"))
    numbers = range(strings.total - 300, strings.total)
    assert strings.string(numbers[-1]) == (SEPARATOR,) * 58
    one_by_one = replace(case, strings=[*map(strings.string, numbers)])
    assert strings.check(numbers) == (one_by_one.counts(), None)


@pytest.mark.parametrize(
    "text", [f"{2**61}#a > 3#b", f"{2**40}if(#a > 0, {2**40}, {2**40 + 1}) + #a > {2**80}"]
)
def test_counts_that_would_overflow_are_refused(text):
    big = parse(text)
    case = Case(
        Classifier(big, ~big, big), Construction(["a"], 4, "b"), ("a", "b"), "kernels", None
    )
    with pytest.raises(LimitError, match="64 bits"):
        Enumeration(case, torch.device("cpu"))


def test_random_cases_are_varied():
    seen = Counter()
    for trial in range(60):
        [case] = GENERATOR.cases(trial)
        construction, nodes = case.construction, walk(case.classifier)
        negated = {type(node.operand) for node in nodes if isinstance(node, syntax.Not)}
        runs = [cancel(string, construction)[1] for string in case.strings]
        features = {
            "f": construction.padded,
            "separator": construction.separator is not None,
            "open alphabet": case.alphabet is None,
            "several prefixes": len(construction.prefixes) > 1,
            "a long prefix": max(map(len, construction.prefixes)) > 1,
            "negated Q": syntax.Symbol in negated,
            "negated MOD": syntax.Mod in negated,
            "a deep run": max(runs) > 3,
            "three labels": len(set(map(case.classifier.label, case.strings))) == 3,
        }
        seen.update(features.items())
    assert all(seen[name, True] >= 10 and seen[name, False] for name in features), seen
    assert GENERATOR.cases(7) == GENERATOR.cases(7) != replace(GENERATOR, seed=1).cases(7)
