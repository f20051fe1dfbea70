"""A report as tables, for a terminal, Markdown or LaTeX."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fologic.data.files import PathLike, writing
from fologic.errors import FologicError
from fologic.logic.escapes import prose
from fologic.proofs.lean import project
from fologic.proofs.lemmas.bounded import EQUAL, FLIPS
from fologic.proofs.lemmas.identities import ENCODER
from fologic.proofs.lemmas.in_lean import CLAIMS, LeanReport
from fologic.proofs.lemmas.readings import READINGS
from fologic.proofs.lemmas.report import ProofReport

TITLE = "Machine checks of Theorem 1"


class Section(NamedTuple):
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def save(report: ProofReport, path: PathLike) -> None:
    """Write the whole report in the format that the name says."""
    lines = format_for(path)(report)
    with writing(path) as file:
        file.writelines(f"{line}\n" for line in lines)


def format_for(path: PathLike) -> Callable[[ProofReport], Iterator[str]]:
    formats = {".md": markdown, ".tex": latex}
    if (suffix := Path(path).suffix.lower()) not in formats:
        raise FologicError(f"cannot write {path}: a report's name ends in .md or .tex")
    return formats[suffix]


def conclusion(report: ProofReport) -> str:
    passes = f"holds on every case searched, up to w = {report.searched_w}"
    outcome = {True: passes, False: "FAILS a check", None: "is undecided"}[report.holds]
    if report.lean.checked:
        lean = "Lean has checked its proof for all w, and the tie to fologic's code holds."
    elif report.lean.error is not None:
        lean = "Lean has NOT accepted its proof."
    elif report.lean.failed:
        lean = "Lean has checked its proof, but the tie to fologic's code FAILS."
    else:
        lean = "Its proof for all w rests on Lean, and this run did not check it: add --lean."
    return f"The repaired reading {outcome}. {lean}"


def findings(report: ProofReport) -> list[Section]:
    claims: dict[str, list[str]] = {}
    for row in report.verdicts:
        claims.setdefault(row.claim, []).append(row.verdict)
    tables = [
        Section(
            "Verdicts",
            "Integers reads each count that stands for a position as an integer in 1..w. "
            "Every reading mends the index in Eq. 9a. “Holds” means that the search finds no "
            "counterexample, which is less than a proof.",
            ["claim", *READINGS],
            [[claim, *verdicts] for claim, verdicts in claims.items()],
        ),
        Section(
            "Evidence",
            "Each counterexample is a smallest that the search covers, and the reference evaluator "
            "has replayed it. “T counts φ” says E if φ holds once, N if never, and otherwise C. "
            "The cause is a least set of repairs that mends or excludes that case.",
            ["claim", "reading", "verdict", "evidence", "cause"],
            report.verdicts,
        ),
        Section(
            "Repairs",
            "Each is taken out alone, and a counterexample to Lemma 8 is sought.",
            ["repair", "kind", "verdict", "without it"],
            report.repairs,
        ),
    ]
    return [table for table in tables if table.rows]


_PROOFS = {
    "The encoder, for all lengths": (
        [ENCODER],
        "These parts of the last step are proved with sympy and Z3. That every sentence has an "
        "encoder is cited from Chiang et al. (2023), and is not proved here.",
    ),
    "For all strings, at one w": (
        [EQUAL, FLIPS],
        "Z3 covers every σ of at most w tokens with one separator, over any alphabet, for one T "
        "with negated atoms and two moduli.",
    ),
}


def proofs(report: ProofReport, *, steps: bool) -> list[Section]:
    """What sympy, Z3 and Lean prove. With `steps`, the main steps of Lean's proof too."""
    header = ["claim", "step", "verdict", "wrong twin, which must be refuted"]
    tables = [
        Section(title, caption, header, [proof for proof in report.proofs if proof.claim in claims])
        for title, (claims, caption) in _PROOFS.items()
    ]
    return [table for table in [*tables, *_in_lean(report.lean, steps=steps)] if table.rows]


def _in_lean(lean: LeanReport, *, steps: bool) -> Iterator[Section]:
    if lean.axioms is not None:
        verdict = "proved"
        caption = f"Lean {project.VERSION} accepts these, with the axioms {', '.join(lean.axioms)}."
    else:
        verdict = "not checked" if lean.error is None else "not accepted"
        caption = (
            "These rest on Lean, and this run did not check them."
            if lean.error is None
            else "Lean has not accepted these."
        )
    yield Section(
        "For all widths, prefixes, classifiers and strings",
        f"{caption} Statements.lean states them.",
        ["name", "claim", "verdict"],
        [[*claim, verdict] for claim in CLAIMS],
    )
    yield Section(
        "Steps of the proof",
        "These are its main theorems.",
        project.Theorem._fields,
        project.steps() if steps else [],
    )
    yield Section(
        "The tie",
        "Lean's definitions are compared with the code. Sentences must be the same, node for node.",
        ["comparison", "verdict", "evidence"],
        lean.ties,
    )


def markdown(report: ProofReport) -> Iterator[str]:
    def escaped(text: str) -> str:
        return re.sub(r"[\\|_*<>#`\[\]]", r"\\\g<0>", text)

    yield from (f"# {TITLE}", "", conclusion(report))
    for title, caption, header, rows in [*findings(report), *proofs(report, steps=True)]:
        yield from ("", f"## {title}", "", escaped(caption), "")
        for row in (header, ["---"] * len(header), *rows):
            yield f"| {' | '.join(map(escaped, row))} |"


def latex(report: ProofReport) -> Iterator[str]:
    yield r"\documentclass{article}"
    yield r"\usepackage[margin=2cm]{geometry}"
    yield r"\usepackage{array,longtable}"
    yield from (r"\begin{document}", rf"\section*{{{TITLE}}}", conclusion(report))
    for title, caption, header, rows in [*findings(report), *proofs(report, steps=True)]:
        sizes = [max(map(len, column)) ** 0.6 for column in zip(header, *rows, strict=True)]
        widths = (rf">{{\raggedright}}p{{{0.88 * s / sum(sizes):.2f}\textwidth}}" for s in sizes)
        yield from ("", rf"\subsection*{{{prose(title)}}}", prose(caption))
        yield rf"\begin{{longtable}}{{{''.join(widths)}}}"
        yield (
            " & ".join(rf"\textbf{{{cell}}}" for cell in header) + r" \tabularnewline\hline\endhead"
        )
        yield from (" & ".join(map(prose, row)) + r" \tabularnewline" for row in rows)
        yield r"\end{longtable}"
    yield r"\end{document}"
