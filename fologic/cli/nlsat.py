"""`fologic nlsat`: satisfiability problems in English."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from fologic.cli.decide import timeout_option
from fologic.cli.model_options import (
    bfloat16_option,
    count_option,
    label_order_option,
    model_option,
    together,
    training_options,
)
from fologic.cli.options import PATH, device_option, json_option, plot_option, seed_option
from fologic.cli.output import note, say, say_json, say_table
from fologic.errors import FologicError

_FRAGMENT = click.Choice(["grl", "rcl", "ruletaker"], case_sensitive=False)
_SHARE = click.FloatRange(0, 1)
_FAULTS_SHOWN = 20


def _list_of(kind: type) -> Callable[[click.Context, click.Parameter, str | None], list[Any]]:
    def parse(ctx: click.Context, param: click.Parameter, text: str | None) -> list[Any]:
        try:
            return [] if text is None else [kind(part) for part in text.split(",")]
        except ValueError:
            raise click.BadParameter(f"{text!r} is not a list such as 5,8,12") from None

    return parse


_shape_options = together(
    click.option(
        "--fragment",
        type=_FRAGMENT,
        default="grl",
        show_default=True,
        help="Grounded rules, relative clauses, or theories with queries.",
    ),
    click.option(
        "--variables",
        metavar="N[,N]...",
        required=True,
        callback=_list_of(int),
        help="The sizes. For rcl, the number of ground atoms.",
    ),
    count_option("--literals", 3, "The k of k-SAT, 2 to 5."),
    click.option("--pairs", type=_SHARE, help="The share of clauses with two literals."),
    click.option("--units", type=_SHARE, help="The share of clauses with one literal."),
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
@click.option(
    "--split",
    metavar="8,1,1",
    callback=_list_of(float),
    help="Write OUT.train, OUT.dev and OUT.test, in these proportions.",
)
@click.option("-o", "--output", type=PATH, required=True, help="A JSON Lines file.")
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
    if as_json:
        return say_json(report)
    kind = "critical" if options["ratio"] is None else "given"
    for size in report["ratios"]:
        say(f"{size['variables']} variables: the {kind} ratio is {size['ratio']:.2f}")
    for file in report["files"]:
        say(f"{file['path']}: {_tally(file['answers'])}")


def _tally(answers: dict[str, int]) -> str:
    if (rows := sum(answers.values())) == 1:
        return next(iter(answers))
    return f"{rows:,} rows ({', '.join(f'{n:,} {a}' for a, n in sorted(answers.items()))})"


@nlsat_command.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option(
    "--logic",
    type=click.Choice(["classical", "chaining"]),
    help="How a query follows.  [default: classical, but chaining in ProofWriter's layout]",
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
    from fologic.probes import nlsat

    if render and len(files) > 1:
        raise FologicError("--render takes one DIMACS file")
    english = "\n".join(nlsat.render_dimacs(files[0], render, seed=seed)) if render else None
    tell = note if english else say  # the English alone goes to standard output
    if english and not as_json:
        say(english)
    reports = []
    for path in files:
        reports.append(report := nlsat.check_file(path, **options))
        if not as_json:
            for fault in report["faults"][:_FAULTS_SHOWN]:
                tell(f"{path}, row {fault['row']}: {fault['cause']}")
            tell(f"{path}: {_tally(report['answers'])}; {_agreement(report)}")
    holds = not any(report["wrong"] for report in reports)
    if as_json:
        say_json({"holds": holds, "files": reports} | ({"english": english} if english else {}))
    sys.exit(0 if holds else 1)


def _agreement(report: dict[str, Any]) -> str:
    if report["wrong"]:
        return f"{report['wrong']:,} wrong"
    if not report["unlabelled"]:
        return "as stated"
    if report["unlabelled"] == report["rows"]:
        return "no answer is stated"
    return f"as stated, but {report['unlabelled']:,} state no answer"


@nlsat_command.command()
@_shape_options
@click.option(
    "--ratios",
    metavar="R[,R]...",
    callback=_list_of(float),
    help="Clauses per variable.  [default: 12, around the critical ratio]",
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
    as_json: bool,
    **options: Any,
) -> None:
    """Measure the share of satisfiable problems, and Z3's effort, against the ratio.

    \b
    Example:
      fologic nlsat phase --variables 5,12,50 --plot phase.png
    """
    from fologic.probes.nlsat import Shape, phase_curve
    from fologic.probes.nlsat.phase import EFFORT, compare_with_slides, plot_phase
    from fologic.probes.nlsat.solver import solver_name

    shapes = [Shape(fragment, size, literals, pairs or 0, units or 0) for size in variables]
    curves = [phase_curve(shape, **options) for shape in shapes]
    comparison = compare_with_slides(rows=slides, seed=options["seed"]) if slides else []
    if plot:
        plot_phase(curves, plot)
    if as_json:
        return say_json({"solver": solver_name(), "curves": curves, "slides": comparison})

    def effort(figures: dict[str, float] | None) -> list[str]:
        cells = [f"{figures[name]:.1f}" for name in EFFORT] if figures else ["-"] * 4
        return [" / ".join(cells[:2]), " / ".join(cells[2:])]

    for curve in curves:
        say(f"{curve['variables']} variables: the critical ratio is {curve['critical_ratio']:.2f}")
        rows = [[point["ratio"], point["satisfiable"], *effort(point)] for point in curve["points"]]
        say_table(["ratio", "satisfiable", "conflicts", "decisions"], rows)
        say()
    if comparison:
        rows = [
            [row["data"], *effort(row["ours"]), *effort(row["published"])] for row in comparison
        ]
        say_table(
            ["data", "conflicts", "decisions", "slides' conflicts", "slides' decisions"], rows
        )
        say()
    say(f"Conflicts and decisions are the mean / median of {solver_name()}.")


@nlsat_command.command()
@click.argument("data", type=PATH)
@seed_option
@json_option
def shortcuts(data: Path, seed: int, as_json: bool) -> None:
    """Score guesses from length and from a bag of words, on a held-out fifth of DATA.

    \b
    Example:
      fologic nlsat shortcuts grl.jsonl
    """
    from fologic.probes.nlsat.shortcuts import measure_shortcuts

    scores = measure_shortcuts(data, seed=seed)
    if as_json:
        report = {name: {"accuracy": s.value, "interval": s.interval} for name, s in scores.items()}
        return say_json({"rows": scores["majority"].total, **report})
    rows = [[name.replace("_", " "), s.total, str(s)] for name, s in scores.items()]
    say_table(["guess", "held-out rows", "accuracy (95%)"], rows)


@nlsat_command.command()
@click.argument("data", type=PATH)
@click.option("--dev", type=PATH, help="Rows to choose the epoch by.  [default: a tenth of DATA]")
@model_option
@click.option("-o", "--output", type=PATH, required=True, help="The folder to save the model in.")
@training_options(batch_size=16, learning_rate=2e-5, max_epochs=10)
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
    from fologic.probes.nlsat import learning

    report = learning.train(data, model, output, **options)
    from fologic.probes.training import is_first_process

    if not is_first_process():
        return
    if as_json:
        return say_json(report)
    say_table(["epoch", "loss", "dev accuracy"], [[*row.values()] for row in report["epochs"]])
    say(f"{output}: the best epoch, trained on {report['rows']:,} rows")
    _say_too_long(report)


@nlsat_command.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@model_option
@count_option("--rows", None, "Rows of each size and sampling.  [default: all]")
@label_order_option
@bfloat16_option
@device_option
@plot_option
@seed_option
@json_option
def probe(files: list[Path], model: str, plot: Path | None, as_json: bool, **options: Any) -> None:
    """Score a model on the problems of FILES, by fragment, sampling and number of variables.

    \b
    Example:
      fologic nlsat probe grl.test.jsonl larger.jsonl easy.jsonl --model solver
    """
    from fologic.probes.nlsat import learning

    report = learning.probe(files, model, **options)
    if plot:
        learning.plot_accuracy(report, plot)
    if as_json:
        return say_json(report)
    remark = {True: "larger than in training", False: "", None: ""}
    rows = [
        [g["fragment"], g["sampling"], g["variables"] or "-", *_scores(g), remark[g["larger"]]]
        for g in report["groups"]
    ]
    header = [
        "fragment",
        "sampling",
        "variables",
        "rows",
        "too long",
        "majority",
        "accuracy (95%)",
        "",
    ]
    say_table(header, [*rows, ["all", "", "", *_scores(report), ""]])
    _say_too_long(report)


def _scores(group: dict[str, Any]) -> list[object]:
    from fologic.probes.accuracy import Accuracy

    if not group["rows"]:
        return [0, group["too_long"], "-", "-"]
    accuracy = Accuracy(group["correct"], group["rows"])
    return [group["rows"], group["too_long"], group["majority"], str(accuracy)]


def _say_too_long(report: dict[str, Any]) -> None:
    if report["too_long"]:
        say(f"{report['too_long']:,} rows are too long for the model, and were left out.")
