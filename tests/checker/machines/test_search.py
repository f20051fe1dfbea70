import json
import random
import time
from itertools import islice

import numpy as np
import pytest
import z3

import fologic
from fologic import UndecidedError, parse, reference, witness
from fologic.checker.findings import Findings
from fologic.checker.machines.building import machine_of
from fologic.checker.machines.clauses import Clauses
from fologic.checker.machines.estimates import without_order
from fologic.checker.machines.invariants import confirms
from fologic.checker.machines.machine import Machine, Memory
from fologic.checker.machines.recogniser import Recogniser, recogniser_of
from fologic.checker.machines.search import MachineSearch
from fologic.checker.machines.signals import all_of, choice, compared
from fologic.checker.machines.simulator import Simulator
from fologic.checker.machines.sketch import DEAD, sketch_of
from fologic.circuit import to_circuit
from fologic.circuit.evaluator import compile_circuits
from fologic.circuit.nodes import ALWAYS, Positive, Zero
from fologic.deadline import Deadline
from fologic.export import to_smtlib
from fologic.logic.syntax import weights
from tests.checker.machines.languages import (
    ANBN,
    ANBN_BY_HALVES,
    ANBNCN,
    CONTAINS_AB,
    alternations,
    changes,
    dyck,
    shuffle_dyck,
)
from tests.generators import all_strings, random_ordered
from tests.known import ORDER, ORDER_DECISIONS

STRINGS = all_strings("abc", 5)


def shortest(sentence, alphabet=None, **options):
    found = witness(sentence, alphabet, **options)
    return found and found.length


def random_sentences(seed, number):
    rng = random.Random(seed)
    sentences = [random_ordered(rng, 2, causal=index % 2 == 0) for index in range(number)]
    return [*sentences, *(~sentence for sentence in sentences)]


def test_known_shortest_lengths():
    for case in ORDER:
        sentence = parse(case["formula"])
        found = [shortest(side, case["alphabet"]) for side in (sentence, ~sentence)]
        assert found == [case["shortest_accepted"], case["shortest_rejected"]], case["formula"]


@pytest.mark.parametrize("case", ORDER_DECISIONS)
def test_known_decisions(case):
    question = case["first"], case["second"], case["alphabet"]
    found = fologic.counterexample(*question)
    assert (found and found.length) == case["shortest_counterexample"]
    assert fologic.equivalent(*question) == (found is None)


@pytest.mark.parametrize(
    ("sentence", "alphabet", "length"),
    [
        (f"not ({alternations(16)} <-> {changes(16)})", "ab", None),
        (f"not ({alternations(16)} <-> {changes(17)})", "ab", 16),
        (f"#a = 500 and {CONTAINS_AB}", None, 501),
        (f"#a = 500 and #b = 400 and #c = 300 and {CONTAINS_AB}", None, 1200),
        (f"#a = 100 and {ANBNCN}", "abc", 300),
        (f"{dyck(deepest=100)} and not {dyck(deepest=99)}", "ab", 200),
        (f"{dyck(deepest=100)} and not {dyck()}", "ab", None),
        (f"{shuffle_dyck('abcd')} and #p[MOD^0_2(p)] != #p[MOD^1_2(p)]", "abcd", None),
        (
            f"{shuffle_dyck('abcd')} and exists p. #q<=p[Q_{{a,c}}(q)] < #q<=p[Q_{{b,d}}(q)]",
            "abcd",
            None,
        ),
        ("exists p. MOD^0_2(p) and #q<=p[Q_a(q)] = #q<=p[Q_b(q)] + 1", "ab", None),
        ("exists p. MOD^0_2(p) and #q<=p[Q_a(q)] = #q<=p[Q_b(q)] + 1", None, 2),
        (f"{ANBN_BY_HALVES} and #a > 20", "ab", 42),
        ("exists p. #q<=p[Q_a(q) and Q_b(q-1)] > #q[Q_b(q)]", "ab", None),
        (f"exists p. {10**30}*#q<p[Q_a(q)] = {2 * 10**30 + 1}*#q<p[Q_b(q)] - 1", "ab", 4),
        ("exists p=last. Q_b(p-40)", "ab", 41),
    ],
)
def test_families(sentence, alphabet, length):
    assert shortest(sentence, alphabet) == length


def test_two_wordings_of_anbncn():
    a, b = "#q<=p[Q_a(q)]", "#q<=p[Q_b(q)]"
    steps = f"(Q_a(p) -> {b} + #q<=p[Q_c(q)] = 0) and (Q_c(p) -> {a} = {b}) and {b} <= {a}"
    assert fologic.equivalent(ANBNCN, f"#a = #b = #c and forall p. {steps}", "abc")


def test_ranges_of_lengths():
    assert shortest(ANBNCN, "abc", min_length=400) == 402
    assert shortest(ANBNCN, "abc", min_length=400, max_length=401) is None
    assert shortest(f"{dyck()} and not exists p=last. Q_b(p)", "ab", min_length=1) is None
    assert fologic.equivalent(ANBN, ANBN_BY_HALVES, "ab", max_length=40)


def test_each_length_agrees_with_brute_force():
    answers = []
    for sentence in random_sentences(1, 25):
        lengths = {len(s) for s in STRINGS if sentence.decide(s)}
        for n in (0, 3, 5):
            found = witness(sentence, "abc", min_length=n, max_length=n)
            assert bool(found) == (n in lengths), sentence
            assert not found or reference.evaluate(sentence, found.tokens())
            answers.append(bool(found))
    assert 0.2 < np.mean(answers) < 0.8


def test_the_machine_and_its_estimates_agree_with_the_reference():
    """Each accepted string has one accepting run, and no estimate gives up on any state of it."""
    for sentence in random_sentences(2, 60):
        circuit = to_circuit(sentence)
        simulator, relaxed = Simulator(machine_of(circuit, "abc")), without_order(circuit)
        sketch, may_hold = sketch_of(simulator, 100_000), compile_circuits([relaxed])
        if (starts := simulator.starts(simulator.guess_ranges(9), 3000)) is None:
            continue
        class_of = {s: index for index, alike in enumerate(simulator.classes) for s in alike}
        rng = random.Random(0)
        for string in ["".join(rng.choices("aabbc", k=length)) for length in range(10)]:
            run = [starts]
            for symbol in string:
                states = np.hstack([states for _, states in simulator.successors(run[-1])])
                run.append(states[:, class_of[symbol] :: len(simulator.classes)])
            accepted = simulator.accepts(run[-1])
            assert accepted.sum() == reference.evaluate(sentence, string), (sentence, string)
            assert may_hold(string) or not accepted.any()
            for remaining, states in enumerate(states[:, accepted] for states in run[::-1]):
                assert simulator.may_accept(states, remaining).all()
                assert simulator.may_accept(states, None).all()
                assert not sketch or all(DEAD < d <= remaining for d in sketch.distance(states))


@pytest.mark.parametrize(
    "method", ["_breadth_first", "_sketches", "_beams", "_counts", "_invariants", "_unrolled"]
)
def test_each_method_is_sound_alone(method):
    progress = 0
    for sentence in [*random_sentences(3, 15), parse("#p[Q_a(p-1)] > #a")]:
        sentence &= parse("#p[true] >= 2")
        findings = Findings(0, None)
        search = MachineSearch(
            recogniser_of(sentence, "abc"), findings, Deadline(), sentence.decide
        )
        for _ in islice(getattr(search, method)(), 1 if method == "_invariants" else 8):
            if findings.is_done or findings.best:
                break
        least = next((len(s) for s in STRINGS if sentence.decide(s)), None)
        assert least is None or (findings.low <= least and not findings.is_exhausted), sentence
        progress += bool(findings.best or findings.low or findings.is_exhausted)
    assert progress


def test_a_wrong_invariant_is_not_a_proof():
    clauses = Clauses(machine_of(to_circuit("#p[Q_a(p-1)] > #a"), "ab"))
    counter, memory = clauses.before
    heading = f"(define-fun invariant (({counter} Int) ({memory} Int)) Bool "
    wrong = ["true", "false", f"(= {counter} 0)", f"(< {counter} {memory})"]
    right = [f"(= {counter} {memory})", f"(= {counter} (- {memory}))"]
    verdicts = [confirms(clauses, f"{heading}{body})", Deadline()) for body in wrong + right]
    assert not any(verdicts[:4]) and sum(verdicts) == 1


def test_a_finite_automaton_runs_in_product_with_a_sentence():
    odd = Memory("parity", 2)
    flipped = choice(compared(Zero, odd), weights({"a": 1}), weights({"a": 0}, 1))
    for text, length in [(dyck(), 2), (f"{dyck()} and #p[true] = 4*#p[MOD^0_4(p)]", None)]:
        sentence, findings = parse(text), Findings(0, None)
        own = machine_of(to_circuit(sentence), "ab")
        both = Machine("ab", all_of([own.accepts, Positive(odd)]), {**own.memories, odd: flipped})

        def verify(tokens, sentence=sentence):
            return sentence.decide(tokens) and tokens.count("a") % 2 == 1

        MachineSearch(Recogniser(both, lambda: ALWAYS), findings, Deadline(), verify).run()
        assert (findings.best and findings.best.length) == length


def test_a_large_alphabet_costs_its_classes():
    words = [f"w{index}" for index in range(3000)]
    later = ", ".join(map(json.dumps, words[1500:]))
    sentence = f'exists p. Q_"w7"(p-1) and Q_{{{later}}}(p)'
    assert witness(sentence, words).tokens() == ["w7", "w1500"]


def test_a_long_witness_keeps_its_order():
    found = witness(f"#a = 150 and {ANBN}", "ab")
    assert "".join(found.tokens()) == "a" * 150 + "b" * 150
    assert found.counts() == {"a": 150, "b": 150}
    assert found.satisfies(dyck()) and not found.satisfies(dyck(deepest=149))
    assert witness("#a = 20000").satisfies("exists p=last. Q_a(p-1)")


def test_undecided_says_how_far_it_looked():
    start = time.monotonic()
    with pytest.raises(UndecidedError, match=r"of 3 s; there is no such string of length 0 to \d"):
        witness(f"#a = {10**9} and {dyck()}", timeout=3)
    assert time.monotonic() - start < 6


@pytest.mark.parametrize(
    ("sentence", "answer"),
    [(CONTAINS_AB, z3.unsat), ("#p[Q_a(p-1)] > #a", z3.sat), (ANBN_BY_HALVES, z3.unsat)],
)
def test_horn_clauses(sentence, answer):
    solver = z3.SolverFor("HORN")
    solver.from_string(to_smtlib(sentence))
    assert solver.check() == answer


def test_commands(cli, tmp_path):
    long = f"#a = 150 and {ANBN}"
    shown = cli("sat", long, "--alphabet", "ab", "-o", tmp_path / "w.txt").stdout
    assert '150 × "a", then 150 × "b"' in shown
    assert (tmp_path / "w.txt").read_text() == "a" * 150 + "b" * 150 + "\n"
    report = json.loads(cli("sat", long, "--alphabet", "ab", "--json").stdout)["witness"]
    assert report["tokens"] == ["a"] * 150 + ["b"] * 150 and report["shortest"]
    assert cli("implies", ANBN, dyck(), "--alphabet", "ab").stdout == "implied\n"
