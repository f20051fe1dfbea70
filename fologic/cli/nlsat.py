"""`fologic nlsat`: satisfiability problems in English."""

import sys
from pathlib import Path
from typing import Any

import click

from fologic.cli import model_reports
from fologic.cli import nlsat_reports as reports
from fologic.cli.model_options import (
    bfloat16_option,
    grid_options,
    list_option,
    model_option,
    model_or_predictions_options,
    predictions_output_option,
    running_options,
    take,
    training_options,
)
from fologic.cli.options import (
    OUTPUT,
    PATH,
    SHARE,
    count_option,
    device_option,
    json_option,
    plot_option,
    seed_option,
    split_option,
    timeout_option,
    together,
)
from fologic.errors import FologicError

_FRAGMENT = click.Choice(["grl", "rcl", "ruletaker"], case_sensitive=False)

_shape_options = together(
    click.option(
        "--fragment",
        type=_FRAGMENT,
        default="grl",
        show_default=True,
        help="Grounded rules, relative clauses, or theories with queries.",
    ),
    list_option(
        "--variables", click.INT, "The sizes. For rcl, the number of ground atoms.", required=True
    ),
    count_option("--literals", 3, "The k of k-SAT, 2 to 5."),
    click.option("--pairs", type=SHARE, help="The share of clauses with two literals."),
    click.option("--units", type=SHARE, help="The share of clauses with one literal."),
)

_training_options = together(
    click.option("--dev", type=PATH, help="Rows to choose the epoch by.  [default: a tenth]"),
    training_options(batch_size=16, learning_rate=2e-5, max_epochs=10),
)
_scoring_options = together(
    count_option("--rows", None, "Rows to score of each size and sampling.  [default: all]"),
    running_options("{rules} and any {query}", "yes and no, or true, unknown and false"),
)


@click.group()
def nlsat_command() -> None:
    """Generate, verify and learn hard satisfiability problems in English.

    \b
    Example:
      fologic nlsat generate --variables 8 --rows 1000 -o grl.jsonl
      fologic nlsat check grl.jsonl
    """


@nlsat_command.command()
@_shape_options
@count_option("--rows", 1000, "Rows in all.")
@click.option(
    "--sampling",
    type=click.Choice(["hard", "naive", "easy"]),
    default="hard",
    show_default=True,
    help="At the critical ratio, anywhere, or far from it.",
)
@click.option("--ratio", type=float, help="Use this for the critical ratio, and do not measure it.")
@click.option("--nli", is_flag=True, help="Write premise, hypothesis and label.")
@click.option("--unknown/--no-unknown", default=True, help="Keep queries that are left open.")
@click.option(
    "--statistics/--no-statistics",
    default=None,
    help="Record Z3's conflicts and decisions.  [default: if a size is above 12]",
)
@split_option
@click.option(
    "-o", "--output", type=OUTPUT, required=True, help="JSON Lines, JSON, CSV, TSV or Parquet."
)
@timeout_option
@seed_option
@json_option
def generate(
    rows: int, split: list[float], output: Path, seed: int, as_json: bool, **options: Any
) -> None:
    """Write a balanced data set of distinct problems.

    \b
    Example:
      fologic nlsat generate --fragment rcl --variables 16,21 --rows 1000 -o rcl.jsonl
    """
    from fologic.probes.nlsat import Recipe, write_data_set

    report = write_data_set(Recipe(**options), rows, output, split=split, seed=seed)
    reports.generate(report, options["ratio"] is None, as_json)


@nlsat_command.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option(
    "--logic",
    type=click.Choice(["classical", "chaining", "closed-world"]),
    help="How a query follows.  [default: classical, or what the rows' layout implies]",
)
@click.option("--render", type=_FRAGMENT, help="Print a DIMACS file in this fragment of English.")
@timeout_option
@seed_option
@json_option
def check(files: list[Path], render: str | None, seed: int, as_json: bool, **options: Any) -> None:
    """Solve each problem of FILES from its text, and compare with the stated answer.

    A file is DIMACS (.cnf), one problem in English (.txt), or rows (JSON Lines, JSON, CSV, TSV or
    Parquet). The exit status is 1 if a row is wrong.

    \b
    Example:
      fologic nlsat check grl.jsonl
      fologic nlsat check uf20-01.cnf --render rcl
    """
    from fologic.probes.nlsat.checking import check_file, render_and_check

    if not render:
        holds = reports.check((check_file(path, **options) for path in files), None, as_json)
    elif len(files) == 1:
        english, report = render_and_check(files[0], render, seed=seed, timeout=options["timeout"])
        holds = reports.check([report], "\n".join(english), as_json)
    else:
        raise FologicError("--render takes one DIMACS file")
    sys.exit(0 if holds else 1)


@nlsat_command.command()
@_shape_options
@list_option(
    "--ratios", click.FLOAT, "Clauses per variable.  [default: 12, around the critical ratio]"
)
@count_option("--samples", 100, "Problems at each ratio.")
@count_option("--slides", 240, "Rows of each data set to compare with the slides, or 0.", least=0)
@plot_option
@timeout_option
@seed_option
@json_option
def phase(
    fragment: str,
    variables: list[int],
    literals: int,
    pairs: float | None,
    units: float | None,
    slides: int,
    plot: Path | None,
    timeout: float,
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure the share of satisfiable problems, and Z3's effort, against the ratio.

    \b
    Example:
      fologic nlsat phase --variables 5,12,50 --plot phase.png
    """
    from fologic.probes.nlsat import Shape, phase_curve, pictures
    from fologic.probes.nlsat.phase import compare_with_slides

    shapes = [Shape(fragment, size, literals, pairs or 0, units or 0) for size in variables]
    curves = [phase_curve(shape, seed=seed, timeout=timeout, **options) for shape in shapes]
    comparison = compare_with_slides(rows=slides, seed=seed, timeout=timeout) if slides else []
    if plot:
        pictures.plot_phase(curves, plot)
    reports.phase(curves, comparison, as_json)


@nlsat_command.command()
@click.argument("data", type=PATH)
@seed_option
@json_option
def shortcuts(data: Path, seed: int, as_json: bool) -> None:
    """Score guesses from length, words and counts of signs, on a held-out fifth of DATA.

    \b
    Example:
      fologic nlsat shortcuts grl.jsonl
    """
    from fologic.probes.nlsat.shortcuts import measure_shortcuts

    reports.shortcuts(measure_shortcuts(data, seed=seed), as_json)


@nlsat_command.command()
@click.argument("data", type=PATH)
@model_option
@click.option("-o", "--output", type=OUTPUT, required=True, help="The folder to save the model in.")
@_training_options
@bfloat16_option
@device_option
@seed_option
@json_option
def train(data: Path, model: str, output: Path, as_json: bool, **options: Any) -> None:
    """Fine-tune a RoBERTa-style or T5-style model on the problems of DATA.

    If it is interrupted, the same command carries on after the last finished epoch.

    \b
    Example:
      fologic nlsat train grl.train.jsonl --model google/flan-t5-base -o solver
    """
    from fologic.probes.nlsat import training

    report = training.train(data, model, output, **options)
    from fologic.compiler.runtime.ranks import rank  # only now, so that a refusal is quick

    if rank() == 0:
        reports.train(report, as_json)


@nlsat_command.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@model_or_predictions_options
@predictions_output_option
@_scoring_options
@plot_option
@seed_option
@json_option
def probe(files: list[Path], plot: Path | None, as_json: bool, **options: Any) -> None:
    """Score a model on the problems of FILES, by fragment, sampling and number of variables.

    \b
    Example:
      fologic nlsat probe grl.test.jsonl larger.jsonl easy.jsonl --model solver
    """
    from fologic.probes.nlsat import pictures, probing

    if options["model"] is None and options["predictions"] is None:
        raise FologicError("give either --model or --predictions")
    report = probing.probe(files, **options)
    if plot:
        pictures.plot_accuracy(report, plot)
    reports.probe(report, options["model"] is None, as_json)


@nlsat_command.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@grid_options
@click.option(
    "--train", "trainings", type=PATH, multiple=True, help="A file to train on. Repeat it for each."
)
@_training_options
@_scoring_options
@json_option
def grid(
    files: list[Path],
    model: list[str],
    seed: list[int],
    output: Path,
    as_json: bool,
    **options: Any,
) -> None:
    """Train each model on each file with each seed, score it on FILES, and merge the results.

    If it is interrupted, the same command carries on where it stopped.

    \b
    Example:
      fologic nlsat grid test.jsonl --train easy.jsonl --train hard.jsonl \\
        --model google-t5/t5-large --model FacebookAI/roberta-large --seed 0,1,2 -o runs
    """
    from fologic.probes.nlsat.grid import nlsat_grid
    from fologic.probes.training_settings import Settings

    settings = take(Settings, options)
    result = nlsat_grid(files, output, settings, models=model, seeds=seed, **options)
    model_reports.grid(result, as_json)
