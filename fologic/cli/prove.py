"""`fologic prove`: check the proof of Theorem 1."""

import sys
from pathlib import Path

import click

from fologic.cli.options import OUTPUT, json_option
from fologic.cli.output import say, say_json, say_table
from fologic.data.files import writing
from fologic.errors import FologicError, UndecidedError


@click.command("prove")
@click.option(
    "--lemma",
    "lemmas",
    type=click.IntRange(1, 8),
    multiple=True,
    metavar="N",
    help="Check only this lemma, from 1 to 8, and the proofs that it rests on. Repeatable.",
)
@click.option("--steps", is_flag=True, help="Also list each step of the proofs for all w.")
@click.option("--deep", is_flag=True, help="Search and prove at larger w. Takes minutes.")
@click.option("-o", "--output", type=OUTPUT, help="Write the whole report as a .md or .tex file.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="The time for each proof; `inf` is no limit.  [default: 60, or 600 with --deep]",
)
@json_option
def prove_command(
    lemmas: tuple[int, ...],
    steps: bool,
    deep: bool,
    output: Path | None,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Check the proof of Theorem 1, lemma by lemma.

    There are three readings: as printed, with position-like counts read as integers, and repaired.
    A failure comes with a smallest counterexample. The exit status is 0 if the repaired reading
    holds, and 3 if a proof is undecided.

    \b
    Example:
      fologic prove --lemma 4 --steps
      fologic prove -o report.tex
    """
    from fologic.proofs.lemmas import documents, prove

    formats = {".md": documents.markdown, ".tex": documents.latex}
    if output is not None and output.suffix.lower() not in formats:
        raise FologicError(f"cannot write {output}: a report's name ends in .md or .tex")
    report = prove(lemmas=lemmas, deep=deep, timeout=timeout)
    if as_json:
        say_json(report.as_dict())
    else:
        for table in [*documents.findings(report), *documents.proofs(report, steps=steps)]:
            say(f"{table.title}. {table.caption}\n")
            say_table(table.header, table.rows)
            say()
        say(documents.conclusion(report))
    if output is not None:
        with writing(output) as file:
            file.writelines(f"{line}\n" for line in formats[output.suffix.lower()](report))
    if report.holds is None:
        raise UndecidedError("a proof is undecided; a larger --timeout may settle it")
    sys.exit(0 if report.holds else 1)
