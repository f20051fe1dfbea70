"""Running the checks, and saying of each claim exactly what was shown."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from fologic.checker.solver import TIMEOUT
from fologic.errors import FologicError
from fologic.progress import progress
from fologic.proofs.lemmas import bounded, counting, datasets, identities, spans
from fologic.proofs.lemmas.claims import CLAIMS, THEOREM, lemma_8
from fologic.proofs.lemmas.obligations import Obligation
from fologic.proofs.lemmas.readings import READINGS, SLIPS, Repaired
from fologic.proofs.lemmas.search import Counterexample, search


class Depth(NamedTuple):
    searched: int  # the largest w
    equal: tuple[int, ...]  # the widths of the Z3 proofs over all strings
    flips: tuple[int, ...]
    timeout: float


QUICK = Depth(4, (4, 5), (16,), TIMEOUT)
DEEP = Depth(6, (4, 5, 6, 7), (16, 20, 24), 10 * TIMEOUT)

# The proofs of these use no equation in which the readings differ.
IN_EVERY_READING = ("Lemma 1", "Lemma 2")
_REMARKS = {
    "Lemma 2": ", but vacuously: each side is always true",
    THEOREM: ", for T′ as a sentence",
}


class Verdict(NamedTuple):
    claim: str
    reading: str
    verdict: str  # "holds", "fails" or "undecided"
    evidence: str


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
class Report:
    verdicts: list[Verdict]
    repairs: list[Repair]
    proofs: list[Proof]

    @property
    def holds(self) -> bool | None:
        """Whether the repaired reading holds. None is undecided."""
        found = {row.verdict for row in self.verdicts if row.reading == "repaired"}
        found |= {row.verdict for row in self.proofs}
        return False if "fails" in found else None if "undecided" in found else True

    def as_dict(self) -> dict[str, Any]:
        tables = {name: [row._asdict() for row in rows] for name, rows in vars(self).items()}
        return {"holds": self.holds, **tables}


def prove(
    *, lemmas: Collection[int] = (), deep: bool = False, timeout: float | None = None
) -> Report:
    """Check everything, or only `lemmas` and the proofs that they rest on.

    `timeout` is the most seconds that Z3 may spend on one proof: by default 60, or 600 if `deep`.
    """
    if unknown := set(lemmas) - set(range(1, 9)):
        raise FologicError(f"the lemmas are numbered from 1 to 8, so there is no {unknown.pop()!r}")
    depth, names = DEEP if deep else QUICK, tuple(f"Lemma {number}" for number in lemmas)
    claims = [claim for claim in CLAIMS if claim.startswith(names) or not lemmas]
    obligations = [o for o in [*counting.step, *spans.step] if o.claim in _up_to(claims[-1])]
    if not lemmas:
        obligations += [*identities.step, *_bounded(depth)]
    seconds = depth.timeout if timeout is None else timeout
    proofs = _each("proofs", [partial(_proof, o, seconds) for o in obligations])
    verdicts = [partial(_verdict, c, r, proofs, depth.searched) for c in claims for r in READINGS]
    repairs = [partial(_repair, slip, depth.searched) for slip in SLIPS if "Lemma 8" in claims]
    return Report(_each("lemmas", verdicts), _each("repairs", repairs), proofs)


def _each(description: str, jobs: list[Any]) -> list[Any]:
    results = []
    with progress(description, len(jobs)) as advance:
        for job in jobs:
            results.append(job())
            advance(1)
    return results


def _up_to(claim: str) -> list[str]:
    """The claim, and all before it, on which its proof may rest."""
    return list(CLAIMS)[: list(CLAIMS).index(claim) + 1]


def _bounded(depth: Depth) -> Iterator[Obligation]:
    for make, widths in ((bounded.equal, depth.equal), (bounded.flips, depth.flips)):
        yield from (make(w, padded=padded) for w in widths for padded in (True, False))


def _proof(obligation: Obligation, timeout: float) -> Proof:
    claim, statement, twin, _ = obligation
    return Proof(claim, statement, obligation.status(timeout), twin)


def _verdict(claim: str, reading: str, proofs: list[Proof], widest: int) -> Verdict:
    if claim == THEOREM and reading != "repaired":
        impossible = [datasets.smallest(consistent=consistent) for consistent in (False, True)]
        if all(impossible):
            evidence = "{}. With consistent labels: {}".format(*impossible)
            return Verdict(claim, reading, "fails", evidence)
    found = search(CLAIMS[claim], READINGS[reading], widest)
    if isinstance(found, Counterexample):
        return Verdict(claim, reading, "fails", str(found))
    tested = f"tested on {found:,} cases up to w = {widest}"
    steps = {proof.verdict for proof in proofs if proof.claim in _up_to(claim)}
    if steps == {"proved"} and (reading == "repaired" or claim in IN_EVERY_READING):
        proved = f"proved for all w and all strings{_REMARKS.get(claim, '')}"
        return Verdict(claim, reading, "holds", f"{proved}; also {tested}")
    return Verdict(claim, reading, "undecided", f"not proved, only {tested}")


def _repair(slip: type[Repaired], widest: int) -> Repair:
    found = search(lemma_8, slip, widest)
    if isinstance(found, Counterexample):
        return Repair(str(slip.__doc__), slip.kind, "needed", str(found))
    evidence = f"no counterexample in {found:,} cases up to w = {widest}"
    return Repair(str(slip.__doc__), slip.kind, "undecided", evidence)
