"""`fologic prove`: check the proof of Theorem 1."""

import sys
from pathlib import Path

import click

from fologic.cli.options import OUTPUT_FILE, json_option
from fologic.cli.output import note, say, say_json, say_table
from fologic.errors import UndecidedError


@click.command("prove")
@click.option(
    "--lemma",
    "lemmas",
    type=click.IntRange(1, 8),
    multiple=True,
    metavar="N",
    help="Search only this lemma, from 1 to 8. Repeatable.",
)
@click.option(
    "--lean", is_flag=True, help="Also have Lean check the proof, and compare it with the code."
)
@click.option("--steps", is_flag=True, help="Also list the main steps of the proof.")
@click.option("--deep", is_flag=True, help="Search and prove at larger w. Takes minutes.")
@click.option(
    "-o", "--output", type=OUTPUT_FILE, help="Write the whole report as a .md or .tex file."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="The time for each step or search; `inf` is no limit.  [default: 60, or 600 with --deep]",
)
@json_option
def prove_command(
    lemmas: tuple[int, ...],
    lean: bool,
    steps: bool,
    deep: bool,
    output: Path | None,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Check the proof of Theorem 1, lemma by lemma.

    There are three readings: as printed, with position-like counts read as integers, and repaired.
    Each is searched at small w for a smallest counterexample. The proof for all w is in Lean, and
    only --lean checks it. The exit status is 0 if the repaired reading passes every check, 1 if it
    fails one, and 3 if a step or a search is undecided.

    \b
    Example:
      fologic prove --lemma 4
      fologic prove --lean -o report.tex
    """
    from fologic.proofs.lemmas import documents, prove

    if output is not None:
        documents.format_for(output)  # a bad name is refused before the work
    report = prove(lemmas=lemmas, deep=deep, timeout=timeout, lean=lean)
    if report.lean.error is not None:
        note(report.lean.error)
    if as_json:
        say_json(report.as_dict())
    else:
        for table in [*documents.findings(report), *documents.proofs(report, steps=steps)]:
            say(f"{table.title}. {table.caption}\n")
            say_table(table.header, table.rows)
            say()
        say(documents.conclusion(report))
    if output is not None:
        documents.save(report, output)
    if report.holds is None:
        raise UndecidedError("a step or a search is undecided; a larger --timeout may settle it")
    sys.exit(0 if report.holds else 1)
