import random
import re

import pytest

from fologic.errors import FologicError
from fologic.logic.classifier import LABELS
from fologic.nli.prefixes import DEFAULT_PREFIXES
from fologic.nli.records import Row
from fologic.probes.loading import load_model
from fologic.probes.negation import NegationProof
from fologic.probes.negation.capitals import Capitals
from fologic.probes.negation.challenge import Pool
from fologic.probes.negation.probe import pairs_of


def always_entailment(pairs):
    return ["ENTAILMENT"] * len(pairs)


def test_predictions_are_the_plain_rows_flipped(tiny, data, device):
    pool = Pool.read(data)
    plain = load_model(tiny, LABELS, device=device).predict(pairs_of(pool.rows))
    assert len(set(plain)) > 1
    model = NegationProof(tiny, device=device)
    for depth in range(5):
        negated = pool.negate(pool.rows, depth, DEFAULT_PREFIXES)
        names = LABELS[::-1] if depth % 2 else LABELS
        assert model.predict(pairs_of(negated)) == [names[label] for label in plain]


@pytest.mark.parametrize("prefixes", [DEFAULT_PREFIXES, ["¬", "I deny it:"], ["ßo", "Ne"]])
def test_negation_is_undone_to_the_letter(prefixes):
    chance = random.Random(0)
    texts = ["".join(chance.choices("aAIİıßẞǅΣς3\"' .é", k=5)).strip() or "x" for _ in range(2000)]
    rows = [Row("p", text, 0) for text in texts]
    front_end = NegationProof(always_entailment, prefixes=prefixes)
    for depth in (1, 3):
        negated = Pool("", rows, Capitals(rows)).negate(rows, depth, prefixes)
        assert front_end.cancel([row.hypothesis for row in negated]) == [(t, depth) for t in texts]


def test_runs_are_those_of_a_regular_expression():
    chance = random.Random(0)
    pieces = ["it is not true that ", "it is false that ", "it is ", "that ", "x ", "not "]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(5000)]
    runs = [re.match("(it is (not true|false) that )*", text)[0] for text in texts]
    expected = [(t[len(run) :], run.count("that")) for t, run in zip(texts, runs, strict=True)]
    assert NegationProof(always_entailment).cancel(texts) == expected


def test_rows_with_no_prefix_reach_the_model_untouched():
    texts = [" it is not true. ", "He says it is false that x", "It is false thatching", ""]
    pairs = [("It is false that p", text) for text in texts]
    asked = []
    model = NegationProof(lambda rows: asked.extend(rows) or [0] * len(rows))
    assert model.predict(pairs) == ["entailment"] * 4
    assert asked == pairs
    assert model.predict([]) == []


def test_a_run_may_be_far_longer_than_the_model_reads(tiny):
    model = NegationProof(tiny)
    even, plain = model.predict([("p", "it is false that " * 10_000 + "x"), ("p", "x")])
    assert even == plain


def test_misuse_is_explained():
    with pytest.raises(FologicError, match=r"list of \(premise, hypothesis\)"):
        NegationProof(always_entailment).predict(("ab", "cd"))
    with pytest.raises(FologicError, match="gave the label 'LABEL_0'"):
        NegationProof(lambda pairs: ["LABEL_0"]).predict([("p", "h")])
    with pytest.raises(FologicError, match="overlaps"):
        NegationProof(always_entailment, prefixes=["not not"])


@pytest.mark.download
def test_a_real_model():
    model = NegationProof("cross-encoder/nli-deberta-v3-xsmall")
    texts = ["it is not true that " * depth + "a dog is outside." for depth in range(4)]
    labels = model.predict([("A dog runs across a field.", text) for text in texts])
    assert labels == ["entailment", "contradiction"] * 2
