"""The search for a smallest counterexample: the least w, the simplest T, and the shortest σ."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from fologic import reference
from fologic.circuit import to_circuits
from fologic.circuit.evaluator import compile_circuits
from fologic.compiler.negation.equations import any_in
from fologic.deadline import check_deadline
from fologic.logic.syntax import Formula, Term, term
from fologic.proofs.lemmas.claims import Claim, Instance
from fologic.proofs.lemmas.readings import LABEL_SYMBOLS, SLIPS, Repaired, with_slips

BUDGET = 10**8  # steps of the normal form, which for these sentences is exponential in w


class Counterexample(NamedTuple):
    w: int
    case: Instance
    got: tuple[bool, ...]

    def __str__(self) -> str:
        expected, got = _verdicts(self.case.expected), _verdicts(self.got)
        return f"w = {self.w}; {self.case.text}: expected {expected}, got {got}"


def _verdicts(verdicts: Sequence[bool]) -> str:
    if len(verdicts) == 1:
        return str(verdicts[0]).lower()
    labels = [x for x, verdict in zip(LABEL_SYMBOLS, verdicts, strict=True) if verdict]
    return " and ".join(labels) or "no label"


class ByCases(Repaired):
    """Equation 5 for each value of p in turn. This says the same, and its normal form stays small
    where a reading lets p be any rational."""

    def q(self, atom: Formula, p: Term) -> Formula:
        literal = super().q
        return any_in(0, self.w, lambda i: p.equals(i) & literal(atom, term(i)))


def search(claim: Claim, reading: type[Repaired], widest: int) -> Counterexample | int:
    """A smallest counterexample, or if there is none up to w = `widest`, the number of cases.

    The normal form finds it. The reference evaluator, which shares nothing with that, replays it.
    """
    tried = 0
    for w in range(1, widest + 1):
        cases = _in_time(claim(_quick(reading), w))
        for case in _in_time(sorted(cases, key=lambda case: case.size)):
            tried += 1
            if _compiled(case.sentences)(case.string) != case.expected:
                literal = next(other for other in claim(reading, w) if other.text == case.text)
                got = tuple(reference.evaluate(s, case.string) for s in literal.sentences)
                if got == case.expected:
                    raise AssertionError(f"the evaluators disagree at w = {w}; {case.text}")
                return Counterexample(w, literal, got)
    return tried


def root_cause(
    claim: Claim, reading: type[Repaired], found: Counterexample
) -> list[type[Repaired]]:
    """Slips of the reading whose repairs mend or exclude this case. No repair can be spared."""
    slips = [slip for slip in SLIPS if issubclass(reading, slip)]

    def mend(repaired: list[type[Repaired]]) -> bool:
        left = with_slips(*(slip for slip in slips if slip not in repaired))
        cases = _in_time(claim(_quick(left), found.w))
        case = next((case for case in cases if case.text == found.case.text), None)
        return case is None or _compiled(case.sentences)(case.string) == case.expected

    needed = slips.copy()
    while spare := next((s for s in needed if mend([t for t in needed if t is not s])), None):
        needed.remove(spare)
    return needed


def _in_time(cases: Iterable[Instance]) -> Iterator[Instance]:
    for case in cases:
        check_deadline()
        yield case


def _quick(reading: type[Repaired]) -> type[Repaired]:
    return reading if reading is Repaired else type(reading.__name__, (ByCases, reading), {})


@cache
def _compiled(sentences: tuple[Formula, ...]) -> Callable[[str], tuple[bool, ...]]:
    run = compile_circuits(to_circuits(sentences, budget=BUDGET))
    return run if len(sentences) > 1 else lambda string: (run(string),)
