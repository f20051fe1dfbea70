import random
import re
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

from fologic.errors import FologicError
from fologic.logic.classifier import LABELS
from fologic.nli.prefixes import DEFAULT_PREFIXES
from fologic.probes.loading import load_model
from fologic.probes.negation import NegationProof
from fologic.probes.negation.capitals import Capitals
from fologic.probes.negation.challenge import negate
from fologic.probes.negation.pairs import GoldPair, pairs_of
from fologic.probes.negation.pool import Pool, Source
from tests.tiny_models import save_roberta


def always_entailment(pairs):
    return ["ENTAILMENT"] * len(pairs)


def test_predictions_are_the_plain_rows_flipped(tiny, data, device):
    pool = Pool.read(Source(data))
    plain = load_model(tiny, LABELS, device=device).predict(pairs_of(pool.rows))
    assert len(set(plain)) > 1
    model = NegationProof(tiny, device=device)
    for depth in range(5):
        negated = negate(pool.rows, pool.capitals, depth, DEFAULT_PREFIXES)
        names = LABELS[::-1] if depth % 2 else LABELS
        assert model.predict(pairs_of(negated)) == [names[label] for label in plain]


@pytest.mark.parametrize("prefixes", [DEFAULT_PREFIXES, ["¬", "I deny it:"], ["ßo", "Ne"]])
def test_negation_is_undone_to_the_letter(prefixes):
    chance = random.Random(0)
    texts = ["".join(chance.choices("aAIİıßẞǅΣς3\"' .é", k=5)).strip() or "x" for _ in range(2000)]
    texts = [text for text in texts if not re.search(r"\..*\w", text)]  # one sentence each
    rows = [GoldPair("p", text, 0) for text in texts]
    front_end = NegationProof(always_entailment, prefixes=prefixes)
    for depth in (1, 3):
        negated = negate(rows, Capitals(rows), depth, prefixes)
        assert front_end.cancel([row.hypothesis for row in negated]) == [(t, depth) for t in texts]


def test_runs_are_those_of_a_regular_expression():
    chance = random.Random(0)
    pieces = ["it is not true that ", "it is false that ", "it is ", "that ", "x ", "not "]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(5000)]
    runs = [re.match("(it is (not true|false) that )*", text)[0] for text in texts]
    expected = [(t[len(run) :], run.count("that")) for t, run in zip(texts, runs, strict=True)]
    assert NegationProof(always_entailment).cancel(texts) == expected


@pytest.mark.parametrize(
    "wording",
    [
        "It's not true that",
        "It isn’t true that",
        "It is not the case that",
        "It isn't the case that",
        "It’s not the case, that",
        "It is not true, that",
        "It is not true that,",
        "IT IS UNTRUE THAT",
    ],
)
def test_the_common_wordings_are_cancelled(wording):
    texts = [f"{wording} a dog runs.", f"{wording} it's false that {wording.lower()} a dog runs."]
    assert NegationProof(always_entailment).cancel(texts) == [("A dog runs.", n) for n in (1, 3)]


def test_a_listed_prefix_takes_commas_only_around_that():
    model = NegationProof(always_entailment, prefixes=["I deny that", "I deny that,", "no,"])
    texts = ["I deny, that x", "I deny that, x", "no, x", "no dog runs"]
    assert model.cancel(texts) == [("X", 1), ("X", 1), ("x", 1), ("no dog runs", 0)]


@pytest.mark.parametrize(
    "rest, whole",
    [
        ("dogs bark and it is false that dogs run.", False),
        ("dogs bark or it isn’t true that dogs run.", False),
        ("dogs bark. Cats run.", False),
        ("dogs bark; cats run.", False),
        ("dogs bark, but cats run.", False),
        ("dogs bark but they run.", False),
        ("the dog barks, and the cat is asleep.", False),
        ("he left, he stayed.", False),
        ("he left — she stayed.", False),
        ("dogs bark, is it?", False),
        ("a man sings and a woman dances.", True),
        ("he says it is false that dogs run.", True),
        ("if it rains, he stays.", True),
        ("he wears a hat, a coat, and red shoes.", True),
        ("she opens the oven, and checks a cake.", True),
        ("Mr. Li, who is tall, is small but strong.", True),
    ],
)
def test_a_prefix_that_may_cover_only_a_part_is_left(rest, whole):
    text = f"it is false that {rest}"
    assert NegationProof(always_entailment).cancel([text]) == [(rest, 1) if whole else (text, 0)]


def test_rows_with_no_prefix_reach_the_model_untouched():
    texts = [" it is not true. ", "He says it is false that x", "It is false thatching", ""]
    pairs = [("It is false that p", text) for text in texts]
    asked = []
    model = NegationProof(lambda rows: asked.extend(rows) or always_entailment(rows))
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
    with pytest.raises(FologicError, match="denies nothing"):
        NegationProof(always_entailment, prefixes=["it is true that"])
    with pytest.raises(FologicError, match="overlaps"):
        NegationProof(always_entailment, prefixes=["not not"])


NEGATED = [("p", "It is false that h."), ("p", "H."), ("p", "H.")]


@pytest.mark.parametrize("kind", [list, np.array, torch.tensor, lambda ns: map(str, ns)])
def test_numbered_classes_need_their_order(kind):
    with pytest.raises(FologicError, match="label_order"):
        NegationProof(lambda pairs: kind([0, 1, 2])).predict(NEGATED)
    told = NegationProof(lambda pairs: kind([0, 1, 2]), label_order=["c", "entailment", "N"])
    assert told.predict(NEGATED) == ["entailment", "entailment", "neutral"]


@pytest.mark.parametrize("options", [{}, {"top_k": None}])
def test_a_pipeline_works_as_it_is(tiny, corpus, options):
    pairs = [(row["premise"], f"It is false that {row['hypothesis']}") for row in corpus[:30]]
    pipeline = transformers.pipeline("text-classification", str(tiny), device="cpu", **options)
    expected = NegationProof(tiny).predict(pairs)
    assert len(set(expected)) > 1
    assert NegationProof(pipeline).predict(pairs) == expected
    assert NegationProof(pipeline).predict(pairs[:1]) == expected[:1]


def test_a_pipeline_with_unnamed_outputs_needs_their_order(tmp_path, texts, tiny):
    folder = save_roberta(tmp_path, texts, ["LABEL_0", "LABEL_1", "LABEL_2"])
    pipeline = transformers.pipeline("text-classification", str(folder), device="cpu")
    with pytest.raises(FologicError, match="label_order"):
        NegationProof(pipeline).predict(NEGATED)
    told = NegationProof(pipeline, label_order="c,e,n")
    assert told.predict(NEGATED) == NegationProof(tiny).predict(NEGATED)
    with pytest.raises(FologicError, match="expected a model's name"):
        NegationProof(pipeline.model)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: NegationProof(None),
        lambda: NegationProof(always_entailment, prefixes=None),
        lambda: NegationProof(always_entailment, prefixes=[["it", "is"]]),
        lambda: NegationProof(always_entailment, label_order=3),
        lambda: NegationProof(always_entailment, label_order=[0, 1, 2]),
        lambda: NegationProof(always_entailment, device="cpu"),
        lambda: NegationProof(always_entailment).predict(None),
        lambda: NegationProof(always_entailment).predict([("p", None)]),
        lambda: NegationProof(always_entailment).cancel("it is false that h"),
        lambda: NegationProof(always_entailment).cancel([None]),
        lambda: NegationProof(lambda pairs: None).predict(NEGATED),
        lambda: NegationProof(lambda pairs: np.eye(3), label_order=LABELS).predict(NEGATED),
        lambda: NegationProof(lambda pairs: [True] * 3, label_order=LABELS).predict(NEGATED),
    ],
)
def test_a_wrong_type_gets_a_fologic_error(misuse):
    with pytest.raises(FologicError):
        misuse()


def test_the_front_end_loads_no_torch():
    program = """
import sys
from fologic.probes.negation import NegationProof
print(NegationProof(lambda _: ["e"]).predict([("p", "It is false that p")]), "torch" in sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "['contradiction'] False\n"


@pytest.mark.download
def test_a_real_model():
    model = NegationProof("cross-encoder/nli-deberta-v3-xsmall")
    texts = ["it is not true that " * depth + "a dog is outside." for depth in range(4)]
    labels = model.predict([("A dog runs across a field.", text) for text in texts])
    assert labels == ["entailment", "contradiction"] * 2
