"""Running the checks, and saying of each claim exactly what was shown."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from fologic.deadline import TIMEOUT, Deadline
from fologic.errors import FologicError, UndecidedError
from fologic.progress import progress
from fologic.proofs.lemmas import bounded, datasets, identities, in_lean
from fologic.proofs.lemmas.claims import CLAIMS, THEOREM, lemma_8
from fologic.proofs.lemmas.obligations import Obligation
from fologic.proofs.lemmas.readings import READINGS, SLIPS, AnyData, Repaired
from fologic.proofs.lemmas.search import Counterexample, root_cause, search


class Effort(NamedTuple):
    searched: int  # the largest w
    equal: tuple[int, ...]  # the widths of the Z3 proofs over all strings
    flips: tuple[int, ...]
    timeout: float


QUICK = Effort(4, (4, 5), (16,), TIMEOUT)
DEEP = Effort(6, (4, 5, 6, 7), (16, 20, 24), 10 * TIMEOUT)

_REMARKS = {
    "Lemma 2": ", but vacuously: each side is always true",
    THEOREM: ", for T′ as a sentence",
}


class Verdict(NamedTuple):
    claim: str
    reading: str
    verdict: str  # "holds", "fails" or "undecided"
    evidence: str
    cause: str = ""  # of a failure: the repairs that its counterexample lacks


class Repair(NamedTuple):
    repair: str
    kind: str
    verdict: str  # "needed" or "undecided"
    evidence: str


class Proof(NamedTuple):
    claim: str
    statement: str
    verdict: str  # "proved", "fails" or "undecided"
    twin: str


@dataclass(frozen=True)
class ProofReport:
    verdicts: list[Verdict]
    repairs: list[Repair]
    proofs: list[Proof]
    searched_w: int  # without Lean, no claim that holds is shown past this width
    lean: in_lean.LeanReport

    @property
    def holds(self) -> bool | None:
        """Whether the repaired reading passes every check that was run. None is undecided."""
        found = {row.verdict for row in self.verdicts if row.reading == "repaired"}
        found |= {row.verdict for row in self.proofs}
        if "fails" in found or self.lean.failed:
            return False
        return None if "undecided" in found else True

    def as_dict(self) -> dict[str, Any]:
        names = "verdicts", "repairs", "proofs"
        tables = {name: [row._asdict() for row in getattr(self, name)] for name in names}
        lean = self.lean.as_dict()
        return {"holds": self.holds, "searched_w": self.searched_w, **tables, "lean": lean}


def prove(
    *,
    lemmas: Collection[int] = (),
    deep: bool = False,
    timeout: float | None = None,
    lean: bool = False,
) -> ProofReport:
    """Check everything, or only `lemmas`. With `lean`, Lean also checks the whole proof.

    `timeout` is the most seconds for one step or one search: by default 60, or 600 if `deep`.
    """
    if isinstance(lemmas, str) or not isinstance(lemmas, Collection):
        raise FologicError(f"expected lemmas as a list of numbers, but found {lemmas!r}")
    if unknown := [n for n in lemmas if type(n) is not int or not 1 <= n <= 8]:
        raise FologicError(f"the lemmas are numbered from 1 to 8, so there is no {unknown[0]!r}")
    effort, names = DEEP if deep else QUICK, tuple(f"Lemma {number}" for number in lemmas)
    claims = [claim for claim in CLAIMS if claim.startswith(names) or not lemmas]
    obligations = [] if lemmas else [*identities.STEPS, *_bounded(effort)]
    if timeout is not None:
        effort = effort._replace(timeout=Deadline(timeout).seconds)
    by_lean = in_lean.check() if lean else in_lean.LeanReport()
    proofs = _each("proofs", [partial(_proof, o, effort.timeout) for o in obligations])
    verdicts = [partial(_verdict, c, r, effort) for c in claims for r in READINGS]
    repairs = [partial(_repair, slip, effort) for slip in SLIPS if "Lemma 8" in claims]
    return ProofReport(
        _each("lemmas", verdicts), _each("repairs", repairs), proofs, effort.searched, by_lean
    )


def _each(description: str, jobs: list[Any]) -> list[Any]:
    results = []
    with progress(description, len(jobs)) as advance:
        for job in jobs:
            results.append(job())
            advance(1)
    return results


def _bounded(effort: Effort) -> Iterator[Obligation]:
    for make, widths in ((bounded.equal, effort.equal), (bounded.flips, effort.flips)):
        yield from (make(w, padded=padded) for w in widths for padded in (True, False))


def _proof(obligation: Obligation, timeout: float) -> Proof:
    claim, statement, twin, _ = obligation
    return Proof(claim, statement, obligation.status(timeout), twin)


def _verdict(claim: str, reading: str, effort: Effort) -> Verdict:
    try:
        with Deadline(effort.timeout).enforced():
            if claim == THEOREM and reading != "repaired" and (impossible := _without_t_prime()):
                return Verdict(claim, reading, "fails", impossible, str(AnyData.__doc__))
            found = search(CLAIMS[claim], READINGS[reading], effort.searched)
            if isinstance(found, Counterexample):
                slips = root_cause(CLAIMS[claim], READINGS[reading], found)
                cause = "; ".join(str(slip.__doc__) for slip in slips)
                return Verdict(claim, reading, "fails", str(found), cause)
    except UndecidedError as error:
        return Verdict(claim, reading, "undecided", f"the search is {error}")
    tested = f"tested on {found:,} cases up to w = {effort.searched}{_REMARKS.get(claim, '')}"
    return Verdict(claim, reading, "holds", tested)


def _without_t_prime() -> str | None:
    found = [datasets.smallest(consistent=consistent) for consistent in (False, True)]
    return "{}. With consistent labels: {}".format(*found) if all(found) else None


def _repair(slip: type[Repaired], effort: Effort) -> Repair:
    repair = partial(Repair, str(slip.__doc__), slip.kind)
    try:
        with Deadline(effort.timeout).enforced():
            found = search(lemma_8, slip, effort.searched)
    except UndecidedError as error:
        return repair("undecided", f"the search is {error}")
    if isinstance(found, Counterexample):
        return repair("needed", str(found))
    return repair("undecided", f"no counterexample in {found:,} cases up to w = {effort.searched}")
