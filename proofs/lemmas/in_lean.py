"""What rests on Lean, and whether this run checked it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fologic.progress import progress
from fologic.proofs.lean.project import VERSION, Project, RejectedError
from fologic.proofs.lemmas import tie


class LeanClaim(NamedTuple):
    name: str  # a field of `Claims` in Statements.lean
    statement: str


CLAIMS = [
    LeanClaim(
        "paper",
        "Lemmas 1 to 8 and Theorem 1, repaired, with and without f, and with condition (D) or a "
        "separator",
    ),
    LeanClaim("scales", "The sentence that scales is right on every string that fits"),
    LeanClaim("strips", "On a row of Theorem 1, the run that it deletes is the row's"),
    LeanClaim("prefixes", "The check on prefixes is condition (N)"),
    LeanClaim("as_printed", "As printed, Lemma 2 with z free, Lemmas 3 to 8 and Theorem 1 fail"),
    LeanClaim("over_integers", "Over the integers they fail too, but Lemma 4 only for overlaps"),
    LeanClaim("no_T'", "Two data sets have no T′ at all"),
    LeanClaim("evaluates", "Lean's evaluator equals the semantics"),
]


@dataclass(frozen=True)
class LeanReport:
    """With no arguments, the report of a run that did not ask Lean."""

    axioms: list[str] | None = None  # of the proof, once Lean has accepted it
    ties: list[tie.Tie] = field(default_factory=list)
    error: str | None = None

    @property
    def checked(self) -> bool:
        """Whether Lean accepted the proof, and its sentences are fologic's."""
        return self.axioms is not None and not self.failed

    @property
    def failed(self) -> bool:
        return self.error is not None or any(row.verdict != "agrees" for row in self.ties)

    def as_dict(self) -> dict[str, Any]:
        return {
            "checked": self.checked,
            "version": VERSION,
            "claims": [claim._asdict() for claim in CLAIMS],
            "axioms": self.axioms,
            "ties": [row._asdict() for row in self.ties],
            "error": self.error,
        }


def check() -> LeanReport:
    """Build the proof from its sources, and then run the tie."""
    ties = []
    with Project.copied() as project, progress("Lean", len(tie.TIES) + 1) as advance:
        try:
            axioms = project.prove()
            advance(1)
            with project.questions() as ask:
                for compare in tie.TIES:
                    ties.append(tie.check(compare, ask))
                    advance(1)
        except RejectedError as error:
            return LeanReport(error=str(error))
    return LeanReport(axioms, ties)
