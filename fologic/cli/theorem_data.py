"""`fologic theorem` on a data set."""

from pathlib import Path
from typing import Any

from fologic.cli.hints import note_impossible_tokens
from fologic.cli.output import say, say_json, say_table
from fologic.compiler.negation import ENGINES, negation_sentence
from fologic.data.writers import check_rows_path
from fologic.nli.generated import generate_rows, save_rows
from fologic.nli.tokens import SEPARATOR
from fologic.proofs.properties.arguments import composed
from fologic.proofs.properties.faults import with_fault
from fologic.proofs.properties.on_data import DataReport, check_theorem


def run_on_data(
    *,
    as_json: bool,
    data: Path | None = None,
    engine: str = "kernels",
    padded: bool = True,
    separated: bool = True,
    fault: str | None = None,
    seed: int = 0,
    save_classifier: Path | None = None,
    save_sentence: Path | None = None,
    save_data: Path | None = None,
    plot: Path | None = None,
    **options: Any,
) -> bool:
    """Print the report, write the files, and say whether the theorem holds."""
    if "classifier" in options:
        note_impossible_tokens(composed(options["classifier"]))
    if save_data:
        check_rows_path(save_data)
    generated = [] if data else list(generate_rows(seed=seed))
    report = check_theorem(
        data or generated,
        padded=padded,
        separator=SEPARATOR if separated else None,
        engine=with_fault(ENGINES[engine], fault),
        seed=seed,
        **options,
    )
    if as_json:
        say_json(report.as_json() | {"engine": engine, "transform": "pad" if padded else "none"})
    else:
        _show(report, engine)
    if save_data:
        save_rows(generated, save_data)
    if save_classifier:
        report.classifier.save(save_classifier)
    if save_sentence:
        negation_sentence(report.classifier, report.negation_aware.construction).save(save_sentence)
    if plot:
        report.plot(plot)
    return report.holds


def say_mismatch(tokens: list[str], expected: list[str], found: list[str]) -> None:
    say(f"  {' '.join(tokens) or '(the empty string)'}")
    wanted, given = (" and ".join(labels) or "no label" for labels in (expected, found))
    say(f"  T′ should give {wanted}, but gives {given}.")


def _show(report: DataReport, engine: str) -> None:
    construction = report.negation_aware.construction
    apart = {
        "with no gold label": report.skipped,
        "not entailed, so with no label once negated": report.not_entailed,
        "too long": report.too_long,
        "already negated, checked only for the flip": report.already_negated,
    }
    notes = "".join(f"; {number:,} {kind}" for kind, number in apart.items() if number)
    say(f"Rows: {report.rows:,}{notes}")
    if report.layout:
        say(str(report.layout))
    if report.fitted:
        scope = f"accuracies are on {report.scored_rows:,} held-out rows, with other premises"
        if not report.scored_rows:
            scope = "no held-out row is left to measure its accuracy on"
        say(f"T:    a bag of words fitted to {report.fitted_rows:,} rows; {scope}")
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
    say_mismatch(example.tokens, example.expected, example.found)
