import os
import random
import signal
import threading
from math import prod

import pytest

import fologic
from fologic import Classifier, FologicError, LimitError, UndecidedError, parse, reference
from fologic.checker import mislabelled, witness
from fologic.checker.counts import enumeration, positions, search
from fologic.checker.counts.encoding import Encoding
from fologic.checker.counts.space import Space
from fologic.checker.solver import Solver
from fologic.checker.witnesses import checked_witness
from fologic.circuit import to_circuit
from fologic.deadline import Deadline
from fologic.logic.alphabet import Alphabet
from tests.generators import all_strings, random_sentence
from tests.known import DECISIONS, RANDOM

PRIMES = [97, 89, 101, 103, 107]


def shortest(sentence, alphabet=None, **options):
    found = witness(parse(sentence) if isinstance(sentence, str) else sentence, alphabet, **options)
    return found and found.length


def space_of(sentence, longest=None, alphabet=None):
    return Space(
        to_circuit(sentence), Alphabet.of(alphabet, sentence).closed(sentence).symbols, longest
    )


def knapsack():
    """Far too hard for Z3, and with no short witness."""
    rng = random.Random(0)
    counts = [fologic.count(f"w{i}") for i in range(60)]
    total = sum(rng.randrange(10**12) * count for count in counts)
    return fologic.all_of([total.equals(15 * 10**12 + 1), *(count <= 1 for count in counts)])


@pytest.mark.parametrize("case", DECISIONS, ids=lambda case: case["formula"][:40])
def test_known_decisions(case):
    assert shortest(case["formula"], case["alphabet"]) == case["shortest_accepted"]


def test_known_shortest_lengths():
    for case in RANDOM:
        sentence = parse(case["formula"])
        found = shortest(sentence), shortest(~sentence)
        assert found == (case["shortest_accepted"], case["shortest_rejected"]), case["formula"]


def test_every_length_agrees_with_brute_force():
    rng, strings, answers = random.Random(1), all_strings("abc", 4), []
    for _ in range(80):
        sentence, alphabet = random_sentence(rng), rng.choice(["a", "ab", "bc", None])
        allowed = [s for s in strings if alphabet is None or set(s) <= set(alphabet)]
        lengths = {len(s) for s in allowed if sentence.decide(s)}
        for low, high in [(0, 4), (1, 1), (2, 3), (3, 4)]:
            found = witness(sentence, alphabet, min_length=low, max_length=high)
            assert (found and found.length) == min(lengths & {*range(low, high + 1)}, default=None)
            assert not found or reference.evaluate(sentence, found.tokens())
            answers.append(found is None)
        tried = enumeration.each_length(space_of(sentence, 4, alphabet), 1, Deadline())
        first = next((length for length, tally in tried if tally is not None), None)
        assert first == min(lengths - {0}, default=None)
    assert 0.2 < sum(answers) / len(answers) < 0.8


def test_many_moduli_agree_with_trying_each_length():
    """Over one letter a string is its length, so thousands of lengths can be tried."""
    rng = random.Random(2)
    for _ in range(12):
        congruences = [(rng.randrange(m), m) for m in rng.sample([12, 13, 17, 18, 19, 23], 4)]
        text = " and ".join(f"#p[true] = {m}#p[MOD^0_{m}(p)] + {r}" for r, m in congruences)
        low = rng.choice([0, 5000])
        fits = (n for n in range(low, 200_000) if all(n % m == r for r, m in congruences))
        assert shortest(text, "a", min_length=low) == next(fits, None)


@pytest.mark.parametrize("effort", [1, search._EFFORT])
def test_a_sieve_of_five_primes(monkeypatch, effort):
    monkeypatch.setattr(search, "_EFFORT", effort)  # at 1, every wide window is given up
    text = " and ".join(f"(forall p. MOD^0_{m}(p) -> Q_a(p))" for m in PRIMES)
    free = [n for n in range(1, 7000) if all(n % m for m in PRIMES)]
    assert shortest(f"{text} and #b = 200") == free[199]
    if effort > 1:
        assert shortest(f"{text} and #b = 6000") == free[5999]


def test_the_script_grows_with_neither_the_lcm_nor_symbols_treated_alike():
    def script(moduli, words):
        atoms = [fologic.mod(0, m) for m in moduli]
        listed = fologic.any_of(fologic.symbol_at(f"w{i}") for i in range(words))
        return list(Encoding(space_of(fologic.count(fologic.all_of([*atoms, listed])) > 3)).lines())

    assert len(script(PRIMES, 3000)) == len(script([2], 1))


def test_a_long_witness_is_kept_as_counts():
    sentence = parse("exists p. Q_a(p) and " + " and ".join(f"MOD^0_{m}(p)" for m in PRIMES))
    found = witness(sentence & parse("#a = 1 and #b = 5"))
    assert found.counts() == {"a": 1, "b": 5, "c": prod(PRIMES) - 6}
    assert found.satisfies(sentence) and not found.satisfies(parse("#b > 5"))
    with pytest.raises(LimitError, match="counts"):
        found.tokens()


def test_counts_give_the_verdicts_that_tokens_do():
    rng = random.Random(3)
    found = witness(parse("#a = 4001 and #b = 4003 and #p[Q_c(p) and MOD^1_3(p)] = 3500"))
    tokens = found.tokens()
    for _ in range(60):
        count = fologic.count(
            fologic.symbol_at(rng.choice("abc")) & fologic.mod(1, rng.randint(2, 9))
        )
        atom, residue = count.body.operands
        size = sum(s in atom.symbols for s in tokens[:: residue.modulus])
        assert found.satisfies(count.equals(size))


def test_the_empty_witness_is_not_none():
    found = fologic.witness(parse("#a = 0"))
    assert found and found.tokens() == []


def test_a_wrong_witness_is_never_given():
    space = space_of(parse("#a > #b"), alphabet="ab")
    with pytest.raises(AssertionError, match="rejects"):
        checked_witness(space, 2, [[1, 1]])
    with pytest.raises(AssertionError, match="no string"):
        checked_witness(space, 2, [[3, 0]])


def test_equivalence_depends_on_the_alphabet():
    left, right = parse("#a > #b"), parse("2#a > #p[true]")
    assert fologic.equivalent(left, right, alphabet="ab") is True
    assert fologic.equivalent(left, right) is False
    assert fologic.equivalent(left, right, max_length=1)


def test_a_bag_of_words_classifier():
    rng = random.Random(4)
    a, b, c = (
        fologic.count({f"w{i}": rng.randint(-5000, 5000) for i in range(1000)}) + bias
        for bias in (10_001, 10_500, 0)
    )
    right = Classifier((a >= b) & (a >= c), (b > a) & (b >= c), (c > a) & (c > b))
    assert witness(mislabelled(right)) is None
    untied = right._replace(entailment=(a > b) & (a >= c))
    found = witness(mislabelled(untied))
    assert found.length <= 2 and not any(sentence.decide(found.tokens()) for sentence in untied)


def test_enumeration_is_exact_with_huge_numbers():
    sentence = parse(f"if(#b > 1, {2**64}#a, #a) = {3 * 2**64}")
    *_, (length, tally) = enumeration.each_length(space_of(sentence, 9), 0, Deadline())
    assert length == 5 and tally is not None


def test_time_running_out_is_undecided():
    with pytest.raises(UndecidedError, match=r"time limit of 0\.2 s"):
        witness(knapsack(), timeout=0.2)


def test_ctrl_c_stops_z3():
    solver = Solver(Encoding(space_of(knapsack())).lines(), Deadline(20))
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        solver.satisfiable()
    assert not solver.satisfiable("(= n 0)")


def test_a_failure_of_z3_is_quoted_as_text():
    with pytest.raises(UndecidedError, match=r'gave up \(\(error "line'):
        Solver("(assert undeclared)", Deadline(20)).satisfiable()


def test_too_many_overlapping_moduli_are_refused(monkeypatch):
    monkeypatch.setattr(positions, "MAX_STEPS", 1000)
    atoms = [f"(exists p. MOD^0_{m}(p) and Q_a(p))" for m in [*PRIMES, 109, 113, 127, 131]]
    with pytest.raises(LimitError, match="MOD atoms"):
        shortest(f"#a = 0 and ({' or '.join(atoms)})")
    assert shortest(" and ".join(atoms)) == 131


def test_past_the_limit_on_moduli_short_strings_are_still_searched():
    primes = [n for n in range(2, 44) if all(n % m for m in range(2, n))]
    atoms = [f"(exists p. MOD^0_{m}(p) and Q_a(p))" for m in primes]
    assert witness(" and ".join(atoms), "ab", timeout=600).length == 43
    assert witness(f"#a = 0 and ({' or '.join(atoms)})", "ab", max_length=100) is None
    assert witness(f"#a > 5000 and {' and '.join(atoms)}", "a").length == 5001


@pytest.mark.parametrize(
    "options",
    [
        {"alphabet": ""},
        {"alphabet": [1]},
        {"alphabet": 5},
        {"min_length": -1},
        {"min_length": 3, "max_length": 2},
        {"max_length": 2.5},
        {"timeout": 0},
        {"timeout": float("nan")},
    ],
)
def test_bad_options(options):
    with pytest.raises(FologicError):
        witness(fologic.TRUE, **options)
