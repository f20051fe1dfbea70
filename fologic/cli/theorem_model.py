"""`fologic theorem` with a pretrained T."""

from pathlib import Path
from typing import Any

from fologic.cli.output import say, say_json, say_table
from fologic.nli.generated import generate_rows
from fologic.probes.graft import check_model
from fologic.probes.graft.report import ModelDepth, ModelReport

_HEADER = "depth", "T accuracy", "T′ accuracy", "disagreements", "near ties", "logit error"


def run_on_model(
    *, as_json: bool, data: Path | None = None, plot: Path | None = None, **options: Any
) -> bool:
    """Print the report, draw it, and say whether the theorem holds."""
    report = check_model(data or generate_rows(seed=options.get("seed", 0)), **options)
    if as_json:
        say_json(report.as_json())
    else:
        _show(report)
    if plot:
        report.plot(plot)
    return report.holds


def _show(report: ModelReport) -> None:
    left_out = {
        "with no gold label": report.skipped,
        "not entailed, so with no label once negated": report.not_entailed,
        "already negated": report.already_negated,
        "too long": report.too_long,
    }
    notes = ", ".join(f"{number:,} {kind}" for kind, number in left_out.items() if number)
    say(f"Rows: {report.rows:,} of {report.labelled_rows:,}" + (notes and f"; left out: {notes}"))
    if report.layout:
        say(str(report.layout))
    say(f"T:    {report.model}, {report.base_layers} layers")
    say(f"T′:   its graft, {report.layers} layers, on {report.device}\n")
    lines = [[depth.depth, *_cells(depth)] for depth in report.depths]
    if deepest := report.deepest:
        lines.append([f"up to {deepest.depth}", *_cells(deepest)])
    say_table(_HEADER, lines)
    if deepest:
        say(f"\nThe last line is for {deepest.rows:,} rows, each with as many prefixes as fit.")
    if (wrong := report.counterexample) is None:
        ties = any(depth.near_ties for depth in [*report.depths, *filter(None, [deepest])])
        say(
            "\nTheorem 1 holds on every row, at every depth"
            + (", but for near ties" if ties else "")
            + f": each logit is within {report.tolerance} of T's."
        )
        return
    say(f"\nTheorem 1 does not hold. Row {wrong.row} at depth {wrong.depth}:")
    say(f"  {wrong.premise}\n  {wrong.hypothesis}")
    wanted, given = ("".join(labels) or "no label" for labels in (wrong.expected, wrong.found))
    error = _error(wrong.logit_error)
    say(f"  T′ should give {wanted}, and gives {given}; a logit is off by {error}.")


def _cells(depth: ModelDepth) -> list[object]:
    counts = depth.disagreements, depth.near_ties
    return [depth.base_accuracy, depth.accuracy, *counts, _error(depth.logit_error)]


def _error(error: float | None) -> str:
    return "NaN" if error is None else f"{error:.1e}"
