"""`fologic theorem`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fologic.classifier import LABELS, Classifier
from fologic.cli.options import PATH, device_option, json_option, plot_option, seed_option
from fologic.cli.output import say, say_json, say_table
from fologic.files import writing
from fologic.nli.prefixes import DEFAULT_PREFIXES
from fologic.nli.tokens import SEPARATOR

if TYPE_CHECKING:
    from fologic.nli.records import Row
    from fologic.proofs.theorem import Report


@click.command("theorem")
@click.argument("data", type=PATH, required=False)
@click.option(
    "--depth",
    type=click.IntRange(0),
    default=8,
    show_default=True,
    help="Negate each hypothesis up to this many times.",
)
@click.option(
    "--prefix",
    "prefixes",
    multiple=True,
    default=DEFAULT_PREFIXES,
    show_default=True,
    help="A negation prefix; repeat the option to mix several.",
)
@click.option("--classifier", type=PATH, help="T, as a file.  [default: a fitted bag of words]")
@click.option(
    "--transform",
    type=click.Choice(["pad", "none"]),
    default="pad",
    show_default=True,
    help="Whether T′ reads the paper's f(σ), or σ itself.",
)
@click.option(
    "--engine",
    type=click.Choice(["kernels", "sentence", "transformer"]),
    default="kernels",
    show_default=True,
    help="The form of T′.",
)
@click.option(
    "--width",
    type=click.IntRange(1),
    help="w; longer rows are left out.  [default: the longest negated row]",
)
@click.option(
    "--separator/--no-separator",
    default=True,
    help="The paper has none, and then a prefix inside a premise breaks the theorem.",
)
@click.option("--fault", type=click.Choice(["parity", "shift"]), help="Plant a fault in T′.")
@click.option("--save-classifier", type=PATH, help="Write T as three sentences.")
@click.option("--save-sentence", type=PATH, help="Write T′ as three sentences.")
@click.option("--save-data", type=PATH, help="Write the generated data set as JSON Lines.")
@plot_option
@seed_option
@device_option
@json_option
def theorem_command(
    data: Path | None,
    classifier: Path | None,
    transform: str,
    engine: str,
    separator: bool,
    fault: str | None,
    save_classifier: Path | None,
    save_sentence: Path | None,
    save_data: Path | None,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Build T′ from a classifier T, run it, and check Theorem 1.

    T′ should give a row whose hypothesis has n negation prefixes T's label for the plain row,
    flipped n times. DATA is an NLI file; with none, a generated data set is used.

    \b
    Example:
      fologic theorem snli_1.0_dev.jsonl --depth 8 --plot theorem.png
    """
    if data is not None and save_data is not None:
        raise click.UsageError("--save-data writes the generated data set, so it takes no DATA")
    given = None if classifier is None else Classifier.load(classifier)

    from fologic.compiler.negation import ENGINES, negation_sentence
    from fologic.nli.generated import generate_rows
    from fologic.proofs.faults import with_fault
    from fologic.proofs.theorem import check_theorem

    generated = [] if data else list(generate_rows(seed=options["seed"]))
    report = check_theorem(
        data or generated,
        given,
        padded=transform == "pad",
        separator=SEPARATOR if separator else None,
        engine=with_fault(ENGINES[engine], fault) if fault else ENGINES[engine],
        **options,
    )
    if as_json:
        say_json(report.as_json() | {"engine": engine, "transform": transform})
    else:
        _show(report, engine)
    if save_data:
        _save_rows(generated, save_data)
    if save_classifier:
        report.classifier.save(save_classifier)
    if save_sentence:
        negation_sentence(report.classifier, report.negation_aware.construction).save(save_sentence)
    if plot:
        _plot(report, plot)
    sys.exit(0 if report.holds else 1)


def _show(report: "Report", engine: str) -> None:
    construction = report.negation_aware.construction
    apart = {
        "with no gold label": report.skipped,
        "too long": report.too_long,
        "already negated, checked only for the flip": report.already_negated,
    }
    notes = "".join(f"; {number:,} {kind}" for kind, number in apart.items() if number)
    say(f"Rows: {report.rows:,}{notes}")
    if report.fitted:
        say("T:    a bag of words; its accuracy is on the rows that it was fitted to")
    details = "".join(f", {name} {value}" for name, value in report.negation_aware.details.items())
    reads = "f(σ)" if construction.padded else "σ"
    say(f"T′:   {engine} on {report.device}, reading {reads}, w = {report.w}{details}\n")
    header = ["depth", "T accuracy", "T′ accuracy", "disagreements", "failed flips"]
    shown = len(header) if report.already_negated else -1
    cells = [["-" if v is None else v for v in vars(depth).values()] for depth in report.depths]
    say_table(header[:shown], [row[:shown] for row in cells])
    if (example := report.counterexample) is None:
        say("\nTheorem 1 holds on every row, at every depth.")
        return
    say(f"\nTheorem 1 does not hold. Row {example.row} at depth {example.depth}:")
    say(f"  {' '.join(example.tokens)}")
    expected, found = (" and ".join(v) or "no label" for v in (example.expected, example.found))
    say(f"  T′ should give {expected}, but gives {found}.")


def _plot(report: "Report", path: Path) -> None:
    from fologic.plots import figure

    depths = [depth.depth for depth in report.depths]
    with figure(path) as drawing:
        axes = drawing.subplots()
        axes.plot(depths, [d.base_accuracy for d in report.depths], "o--", label="T")
        axes.plot(depths, [d.accuracy for d in report.depths], "s-", label="T′")
        axes.axhline(1 / len(LABELS), color="gray", linestyle=":", label="chance")
        axes.set(xlabel="negation prefixes", ylabel="accuracy", ylim=(0, 1.02))
        axes.set_title(f"Theorem 1 {'holds' if report.holds else 'fails'} on {report.rows:,} rows")
        axes.locator_params(axis="x", integer=True)
        axes.legend(loc="lower right", ncols=3)


def _save_rows(rows: list["Row"], path: Path) -> None:
    import json

    with writing(path) as file:
        for premise, hypothesis, label, *_ in rows:
            row = {"premise": premise, "hypothesis": hypothesis, "label": LABELS[label or 0]}
            print(json.dumps(row), file=file)
