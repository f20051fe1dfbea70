"""The plots of the phase transition, and of a model's accuracy."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from fologic.data.files import PathLike
from fologic.data.plots import figure
from fologic.probes.accuracy import Accuracy
from fologic.probes.nlsat.probing import ProbingReport


def plot_phase(curves: Sequence[dict[str, Any]], path: PathLike) -> None:
    with figure(path, size=(9, 3.6)) as drawing:
        share, effort = drawing.subplots(1, 2, sharex=True)
        for curve in curves:
            points, critical = curve["points"], curve["critical_ratio"]
            ratios = [point["ratio"] for point in points]
            label = f"{curve['variables']} variables: {critical:.2f}"
            [line] = share.plot(ratios, [p["satisfiable"] for p in points], ".-", label=label)
            effort.plot(ratios, [p["mean_conflicts"] for p in points], ".-")
            for axes in (share, effort):
                axes.axvline(critical, color=line.get_color(), linestyle=":", linewidth=1)
        share.axhline(0.5, color="grey", linewidth=0.5)
        share.set(xlabel="clauses per variable", ylabel="share satisfiable")
        effort.set(xlabel="clauses per variable", ylabel="mean conflicts in Z3")
        share.legend(title="critical ratio", frameon=False)


def plot_accuracy(report: ProbingReport, path: PathLike) -> None:
    lines: dict[str, dict[int, Accuracy]] = defaultdict(dict)
    for group in report["groups"]:
        if group["rows"]:
            line = lines[f"{group['fragment']}, {group['sampling']}"]
            line[group["variables"]] = Accuracy(group["correct"], group["rows"])
    with figure(path) as drawing:
        axes = drawing.subplots()
        for label, line in lines.items():
            axes.plot([*line], [score.value for score in line.values()], "o-", label=label)
            low, high = zip(*(score.interval for score in line.values()), strict=True)
            axes.fill_between([*line], low, high, alpha=0.15)
        if trained := report["trained_variables"]:
            axes.axvline(max(trained), color="grey", linestyle=":", label="largest in training")
        axes.set(xlabel="variables", ylabel="accuracy", ylim=(0, 1.02))
        axes.legend(frameon=False)
