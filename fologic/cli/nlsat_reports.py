"""What the `fologic nlsat` commands print, as tables or as JSON."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fologic.cli.model_reports import say_asking
from fologic.cli.output import note, say, say_json, say_table
from fologic.probes.accuracy import Accuracy

if TYPE_CHECKING:
    from fologic.probes.nlsat.probing import ProbingReport, ProblemScore
    from fologic.probes.nlsat.training import TrainingReport

_FAULTS_SHOWN = 20


def generate(report: dict[str, Any], measured: bool, as_json: bool) -> None:
    if as_json:
        return say_json(report)
    kind = "critical" if measured else "given"
    for size in report["ratios"]:
        say(f"{size['variables']} variables: the {kind} ratio is {size['ratio']:.2f}")
    for file in report["files"]:
        say(f"{file['path']}: {_tally(file['answers'])}")


def _tally(answers: dict[str, int]) -> str:
    if (rows := sum(answers.values())) == 1:
        return next(iter(answers))
    return f"{rows:,} rows ({', '.join(f'{n:,} {a}' for a, n in sorted(answers.items()))})"


def check(files: Iterable[dict[str, Any]], english: str | None, as_json: bool) -> bool:
    """Print each file's report as it comes, and return whether no row is wrong."""
    tell = note if english else say  # the English alone goes to standard output
    if english and not as_json:
        say(english)
    reports = []
    for report in files:
        reports.append(report)
        if not as_json:
            for fault in report["faults"][:_FAULTS_SHOWN]:
                tell(f"{report['path']}, row {fault['row']}: {fault['cause']}")
            tell(f"{report['path']}: {_tally(report['answers'])}; {_agreement(report)}")
    holds = not any(report["wrong"] for report in reports)
    if as_json:
        say_json({"holds": holds, "files": reports} | ({"english": english} if english else {}))
    return holds


def _agreement(report: dict[str, Any]) -> str:
    if report["wrong"]:
        return f"{report['wrong']:,} wrong"
    if not report["unlabelled"]:
        return "as stated"
    if report["unlabelled"] == report["rows"]:
        return "no answer is stated"
    return f"as stated, but {report['unlabelled']:,} state no answer"


def phase(
    curves: Sequence[dict[str, Any]], comparison: Sequence[dict[str, Any]], as_json: bool
) -> None:
    from fologic.probes.nlsat.phase import EFFORT
    from fologic.probes.nlsat.solver import solver_name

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


def shortcuts(scores: Mapping[str, Accuracy], as_json: bool) -> None:
    if as_json:
        report = {name: {"accuracy": s.value, "interval": s.interval} for name, s in scores.items()}
        return say_json({"rows": scores["majority"].total, **report})
    rows = [[name.replace("_", " "), s.total, str(s)] for name, s in scores.items()]
    say_table(["guess", "held-out rows", "accuracy (95%)"], rows)


def train(report: "TrainingReport", as_json: bool) -> None:
    if as_json:
        return say_json(report)
    say_table(["epoch", "loss", "dev accuracy"], [[*row.values()] for row in report["epochs"]])
    say(f"{report['model']}: the best epoch, trained on {report['rows']:,} rows")
    _say_too_long(report)


def probe(report: "ProbingReport", given: bool, as_json: bool) -> None:
    if as_json:
        return say_json(report)
    remark = {True: "larger than in training", False: "", None: ""}
    rows = [
        [g["fragment"], g["sampling"], g["variables"] or "-", *_scores(g), remark[g["larger"]]]
        for g in report["groups"]
    ]
    unread = "unanswered" if given else "too long"
    header = ["fragment", "sampling", "variables", "rows", unread, "majority", "accuracy (95%)"]
    say_table([*header, ""], [*rows, ["all", "", "", *_scores(report), ""]])
    if not given:
        _say_too_long(report)
    say_asking(report["prompt"], report["one_answer"])


def _scores(group: "ProblemScore") -> list[object]:
    if not group["rows"]:
        return [0, group["too_long"], "-", "-"]
    accuracy = Accuracy(group["correct"], group["rows"])
    return [group["rows"], group["too_long"], group["majority"], str(accuracy)]


def _say_too_long(report: "TrainingReport | ProbingReport") -> None:
    if report["too_long"]:
        say(f"{report['too_long']:,} rows are too long for the model, and were left out.")
