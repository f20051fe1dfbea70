import random

import pytest

from fologic import Classifier, FologicError, LimitError, reference
from fologic.circuit import to_circuits
from fologic.circuit.evaluator import compile_circuits
from fologic.compiler.negation import Construction, KernelEngine, negation_sentence, paper_sentence
from tests.compiler.negation.specification import f
from tests.generators import all_strings, random_sentence

WEIGHTED = Classifier.parse("""
    let score := #{a: 2, "|": -1, *: 1} - 2#p[¬Q_b(p) ∧ MOD^5_3(p)];
    let entailment := score > 1; let neutral := score = 1; let contradiction := score < 1;
""")


def check_against_the_kernels(classifier, construction):
    w = construction.width
    strings = all_strings("abc|", w)
    if construction.separator:
        strings = [s for s in strings if s.count("|") == 1]
    else:  # at w = 4, only this has two runs
        strings = [s for s in strings if not (s[1::2] == "cc" and s[2] != "c")]
    labels = KernelEngine(classifier, construction).labels([list(s) for s in strings]).tolist()
    inputs = [f(s, w) if construction.padded else s for s in strings]
    for build in paper_sentence, negation_sentence:
        run = compile_circuits(to_circuits(build(classifier, construction)))
        assert [run(s) for s in inputs] == [tuple(x == label for x in range(3)) for label in labels]


@pytest.mark.parametrize("padded", [True, False])
@pytest.mark.parametrize("separator", ["|", None])
def test_the_papers_sentence_agrees_with_the_kernels(separator, padded):
    check_against_the_kernels(WEIGHTED, Construction(["ab", "c"], 4, separator, padded))


@pytest.mark.parametrize("seed", range(6))
def test_it_takes_any_classifier(seed):
    rng = random.Random(seed)
    first, second = random_sentence(rng, 2), random_sentence(rng, 2)
    classifier = Classifier(first, ~first & second, ~first & ~second)
    check_against_the_kernels(classifier, Construction(["a"], 3, "|", padded=seed % 2 == 0))


def test_the_reference_evaluator_reads_it_too():
    sentences = paper_sentence(WEIGHTED, Construction(["c"], 3, "|"))
    verdicts = [[reference.evaluate(x, f(s, 3)) for x in sentences] for s in ("a|", "a|c")]
    assert verdicts == [[False, False, True], [True, False, False]]


def test_bad_input():
    with pytest.raises(LimitError, match="at most 16"):
        paper_sentence(WEIGHTED, Construction(["c"], 17))
    with_omega = WEIGHTED._replace(neutral=Classifier.parse(str(WEIGHTED).replace('"|"', '"Ω"'))[1])
    with pytest.raises(FologicError, match="pads with"):
        paper_sentence(with_omega, Construction(["c"], 3))
