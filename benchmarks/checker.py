"""The checker beside MONA and Z3's string theory, on families of questions of growing size.

Each question is whether some string over a and b has a property. fologic parses it and finds a
shortest such string; Z3's strings need only find one.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import z3

import fologic
from benchmarks.harness import Result, best_times, compare, main
from fologic.export import to_smtlib
from tests.checker.machines.languages import ANBN, ANBNCN, CONTAINS_AB, alternations, changes, dyck

PEER_SECONDS = 3
PRIMES = [97, 89, 101, 103, 107]


class Question(NamedTuple):
    name: str
    sentence: str
    strings: str  # an SMT-LIB term about the string s
    mona: str | None  # WS1S, about the length n and the set A of a's positions, from 0


def counter(name: str, ticks: str, top: int, after_top: int, final: int) -> str:
    """A MONA predicate of x: a binary counter of the positions p < x that tick ends at `final`."""
    bits = [f"B{i}" for i in range(top.bit_length())]

    def holds(place: str, value: int) -> str:
        return " & ".join(
            f"{place} {'in' if value >> i & 1 else 'notin'} {b}" for i, b in enumerate(bits)
        )

    def stepped(carry: str) -> str:
        carries = [" & ".join([carry, *(f"p in {b}" for b in bits[:i])]) for i in range(len(bits))]
        return " & ".join(
            f"(p+1 in {b} <=> (p in {b} <=> ~({c})))" for b, c in zip(bits, carries, strict=True)
        )

    wraps = f"({ticks} & {holds('p', top)})"
    step = f"({wraps} => {holds('p+1', after_top)}) & (~{wraps} => {stepped(ticks)})"
    body = f"{holds('0', 0)} & (all1 p: p < x => {step}) & {holds('x', final)}"
    return f"pred {name}(var1 x) = ex2 {', '.join(bits)}: {body};\n"


def residue(name: str, r: int, m: int) -> str:
    return counter(name, "true", m - 1, 0, r)


def remainders(m: int, k: int) -> Question:
    return Question(
        f"length ≡ 0 mod {m} and 1 mod {k}",
        f"#p[true] = {m}#p[MOD^0_{m}(p)] and #p[true] = {k}#p[MOD^0_{k}(p)] + 1",
        f"(and (= (mod (str.len s) {m}) 0) (= (mod (str.len s) {k}) 1))",
        residue("first", 0, m) + residue("second", 1, k) + "first(n) & second(n);",
    )


def clash(m: int, k: int) -> Question:
    """Unsatisfiable, since position m·k would hold both symbols."""

    def every(step: int, symbol: str) -> str:
        block = f'(re.++ ((_ re.^ {step - 1}) re.allchar) (str.to_re "{symbol}"))'
        return f"(str.in_re s (re.++ (re.* {block}) ((_ re.loop 0 {step - 1}) re.allchar)))"

    return Question(
        f"a at multiples of {m}, b at those of {k}, length ≥ {m * k}",
        f"(forall p. MOD^0_{m}(p) -> Q_a(p)) and (forall p. MOD^0_{k}(p) -> Q_b(p)) "
        f"and #p[true] >= {m * k}",
        f"(and {every(m, 'a')} {every(k, 'b')} (>= (str.len s) {m * k}))",
        residue("first", m - 1, m)
        + residue("second", k - 1, k)
        + "(all1 q: q < n & first(q) => q in A) & (all1 q: q < n & second(q) => q notin A) "
        f"& n >= {m * k};",
    )


def thresholds(k: int) -> Question:
    def at_least(symbol: str) -> str:
        some = f'((_ re.^ {k}) (re.++ re.all (str.to_re "{symbol}")))'
        return f"(str.in_re s (re.++ {some} re.all))"

    return Question(
        f"#a ≥ {k} and #b ≥ {k}",
        f"#a >= {k} and #b >= {k}",
        f"(and {at_least('a')} {at_least('b')})",
        counter("first", "p in A", k, k, k)
        + counter("second", "p notin A", k, k, k)
        + "first(n) & second(n);",
    )


def majority(k: int) -> Question:
    """Unsatisfiable. No finite automaton compares counts, so MONA cannot be asked."""
    a, b = (f'(str.len (str.replace_all s "{other}" ""))' for other in "ba")
    return Question(
        f"#a > {k}#b differs from {k + 1}#a > {k}·length",
        f"not (#a > {k}#b <-> {k + 1}#a > {k}#p[true])",
        f"(distinct (> {a} (* {k} {b})) (> (* {k + 1} {a}) (* {k} (str.len s))))",
        None,
    )


QUESTIONS = [
    *(remainders(*moduli) for moduli in [(3, 5), (31, 37), (97, 89), (251, 241)]),
    *(clash(*moduli) for moduli in [(2, 3), (7, 11), (31, 37), (97, 89)]),
    *map(thresholds, [2, 20, 200]),
    *map(majority, [1, 10]),
]


def ask_fologic(sentence: str, alphabet: str | None = "ab") -> bool:
    return fologic.witness(fologic.parse(sentence), alphabet) is not None


def ask_z3(term: str) -> bool | None:
    solver = z3.Solver()
    solver.set(timeout=1000 * PEER_SECONDS)
    solver.from_string(
        f'(declare-const s String) (assert (str.in_re s (re.* (re.range "a" "b")))) (assert {term})'
    )
    return {"sat": True, "unsat": False}.get(str(solver.check()))


def ask_mona(path: Path) -> bool | None:
    try:
        done = subprocess.run(["mona", "-q", path], capture_output=True, timeout=PEER_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    if b"satisfying example" in done.stdout or b"is unsatisfiable" in done.stdout:
        return b"satisfying example" in done.stdout
    assert b"too large" in done.stdout or b"out of memory" in done.stdout, done.stdout
    return None


def beside(question: Question, name: str, peer: Callable[[], bool | None]) -> Result:
    ours = partial(ask_fologic, question.sentence)
    start = time.perf_counter()
    answer = peer()
    theirs = time.perf_counter() - start
    assert answer in (ours(), None), question.name
    if theirs < 0.5:
        seconds, theirs = best_times(ours, peer, seconds=0.3)
    else:
        [seconds] = best_times(ours, seconds=0.3)
    work = f"`witness`: {question.name}"
    if answer is None:
        return Result(work, f"{name}, with no answer", seconds, theirs)
    return Result(work, name, seconds, theirs, 10 if theirs > 0.1 else 1 / 2)


def moduli_families() -> Iterator[Result]:
    families = {
        "a remainder of the length": ("{}", "#p[MOD^3_{m}(p)] = #p[MOD^{i}_{m}(p)] + 1"),
        "one position in all of them": ("exists p. Q_a(p) and {}", "MOD^{i}_{m}(p)"),
        "a comparison in each": ("{}", "#p[MOD^0_{m}(p) : {{a: 1, b: -1}}] > {i}"),
        "a sieve": ("#b > 1000 and {}", "(forall p. MOD^0_{m}(p) -> Q_a(p))"),
        "a contradiction": ("#a = 0 and not ({})", "(forall p. MOD^0_{m}(p) -> not Q_a(p))"),
    }
    for name, (frame, part) in families.items():
        parts = [part.format(i=4 + i, m=m) for i, m in enumerate(PRIMES)]
        five, one = (
            partial(ask_fologic, frame.format(" and ".join(parts[:k])), None) for k in (5, 1)
        )
        yield compare(f"`witness`: five prime moduli, {name}", five, "one modulus", one, 1 / 20)


WITH_ORDER = [
    ("aⁿbⁿ implies Dyck-1", f"{ANBN} and not {dyck()}", "ab"),
    ("Dyck-1 deeper than 40", f"{dyck()} and not {dyck(deepest=40)}", "ab"),
    ("depth 40 implies depth 41", f"{dyck(deepest=40)} and not {dyck(deepest=41)}", "ab"),
    ("12 alternations in two wordings", f"not ({alternations(12)} <-> {changes(12)})", "ab"),
    ("40 alternations in two wordings", f"not ({alternations(40)} <-> {changes(40)})", "ab"),
    ("500 a's, and ab", f"#a = 500 and {CONTAINS_AB}", "ab"),
    ("aⁿbⁿcⁿ with 100 a's", f"#a = 100 and {ANBNCN}", "abc"),
]


def beside_spacer(name: str, sentence: str, alphabet: str) -> Result:
    """Spacer gets fologic's own Horn clauses, and need not find a shortest string."""
    solver = z3.SolverFor("HORN")
    solver.set(timeout=1000 * PEER_SECONDS, **{"spacer.global": True})
    solver.from_string(to_smtlib(sentence, alphabet))
    start = time.perf_counter()
    answer = {"sat": False, "unsat": True}.get(str(solver.check()))
    theirs = time.perf_counter() - start
    ours = partial(ask_fologic, sentence, alphabet)
    assert answer in (ours(), None), name
    peer = "Spacer alone" + ", with no answer" * (answer is None)
    return Result(f"`witness`: {name}", peer, *best_times(ours, seconds=0.3), theirs)


def run() -> Iterator[Result]:
    if not shutil.which("mona"):
        print("mona is not installed, so it is skipped", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "question.mona")
        for question in QUESTIONS:
            yield beside(question, "Z3's strings", partial(ask_z3, question.strings))
            if question.mona and shutil.which("mona"):
                path.write_text(f"ws1s; var1 n; var2 A;\n{question.mona}\n")
                yield beside(question, "MONA", partial(ask_mona, path))
    yield from moduli_families()
    for name, sentence, alphabet in WITH_ORDER:
        yield beside_spacer(name, sentence, alphabet)


if __name__ == "__main__":
    main(run)
