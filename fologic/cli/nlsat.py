"""`fologic nlsat`: satisfiability problems in English."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from fologic.cli.options import PATH, json_option, plot_option, seed_option
from fologic.cli.output import note, say, say_json, say_table
from fologic.errors import FologicError

_FRAGMENT = click.Choice(["grl", "rcl", "ruletaker"], case_sensitive=False)
_SHARE = click.FloatRange(0, 1)
_COUNT = click.IntRange(1)
_FAULTS_SHOWN = 20


def _list_of(kind: type) -> Callable[[click.Context, click.Parameter, str | None], list[Any]]:
    def parse(ctx: click.Context, param: click.Parameter, text: str | None) -> list[Any]:
        try:
            return [] if text is None else [kind(part) for part in text.split(",")]
        except ValueError:
            raise click.BadParameter(f"{text!r} is not a list such as 5,8,12") from None

    return parse


def _seconds(ctx: click.Context, param: click.Parameter, seconds: float) -> float:
    if math.isnan(seconds) or seconds <= 0:
        raise click.BadParameter("give a positive number of seconds")
    return seconds


_timeout_option = click.option(
    "--timeout", default=60.0, callback=_seconds, show_default=True, help="Seconds for a problem."
)


def _shape_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--fragment", type=_FRAGMENT, default="grl", show_default=True,
                     help="Grounded rules, relative clauses, or theories with queries."),
        click.option("--variables", metavar="N[,N]...", required=True, callback=_list_of(int),
                     help="The sizes. For rcl, the number of ground atoms."),
        click.option("--literals", default=3, show_default=True, help="The k of k-SAT, 2 to 5."),
        click.option("--pairs", type=_SHARE, help="The share of clauses with two literals."),
        click.option("--units", type=_SHARE, help="The share of clauses with one literal."),
    ]  # fmt: skip
    for option in reversed(options):
        command = option(command)
    return command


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
@click.option("--rows", type=_COUNT, default=1000, show_default=True, help="Rows in all.")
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
    "--splits",
    metavar="80,10,10",
    callback=_list_of(float),
    help="Write a folder of train, dev and test files, in these shares.",
)
@click.option("-o", "--output", type=PATH, required=True, help="A JSON Lines file.")
@_timeout_option
@seed_option
@json_option
def generate(
    rows: int, splits: list[float], output: Path, seed: int, as_json: bool, **options: Any
) -> None:
    """Write a balanced data set of distinct problems.

    \b
    Example:
      fologic nlsat generate --fragment rcl --variables 16,21 --rows 1000 -o rcl.jsonl
    """
    from fologic.probes.nlsat import Recipe, write_data_set

    report = write_data_set(Recipe(**options), rows, output, splits=splits, seed=seed)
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
@_timeout_option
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
@click.option("--samples", type=_COUNT, default=100, show_default=True, help="Problems a ratio.")
@click.option(
    "--slides",
    type=click.IntRange(0),
    metavar="ROWS",
    default=240,
    show_default=True,
    help="Rows of each data set to compare with the NLSat slides, or 0.",
)
@plot_option
@_timeout_option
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
