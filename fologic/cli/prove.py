"""`fologic prove`: check the proof of Theorem 1."""

import sys
from pathlib import Path

import click

from fologic.cli.options import OUTPUT_FILE, json_option
from fologic.cli.output import say, say_json, say_table
from fologic.errors import UndecidedError


@click.command("prove")
@click.option(
    "--lemma",
    "lemmas",
    type=click.IntRange(1, 8),
    multiple=True,
    metavar="N",
    help="Check only this lemma, from 1 to 8, and the steps that it rests on. Repeatable.",
)
@click.option("--steps", is_flag=True, help="Also list each step that Z3 checks.")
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
    steps: bool,
    deep: bool,
    output: Path | None,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Check the proof of Theorem 1, lemma by lemma.

    There are three readings: as printed, with position-like counts read as integers, and repaired.
    Each is searched at small w for a smallest counterexample, and Z3 checks steps of the argument,
    which do not make a whole proof. The exit status is 0 if the repaired reading passes both, and
    3 if a step or a search is undecided.

    \b
    Example:
      fologic prove --lemma 4 --steps
      fologic prove -o report.tex
    """
    from fologic.proofs.lemmas import documents, prove

    if output is not None:
        documents.format_for(output)  # a bad name is refused before the work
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
        documents.save(report, output)
    if report.holds is None:
        raise UndecidedError("a step or a search is undecided; a larger --timeout may settle it")
    sys.exit(0 if report.holds else 1)
