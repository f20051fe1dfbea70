"""A grid's figures: a panel for each series, with the runs overlaid."""

import math
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from textwrap import shorten

from fologic.data.plots import figure
from fologic.probes.grid_results import BESIDE, UNTRAINED, Lines, Results

_DASHES = {UNTRAINED: "--", BESIDE: ":"}
_MOST_COLUMNS = 4


def draw_figures(folder: Path, results: Results, axis: str) -> None:
    """Of models and trainings, the more numerous get a colour each, and the others a figure."""
    names = dict.fromkeys(run[:2] for run in results)
    models = [*dict.fromkeys(model for model, training in names if training != BESIDE)]
    trainings = [*dict.fromkeys(training for _, training in names if training not in _DASHES)]
    if len(models) >= len(trainings):
        sheets = [
            {name: name[0] for name in names if name[1] in (training, *_DASHES)}
            for training in trainings or [UNTRAINED]
        ]
    else:
        sheets = [
            {name: str(name) for name in names if name[0] == model or name[1] == BESIDE}
            for model in models
        ]
    measures: dict[str, dict[str, Lines]] = {}
    for (measure, series), lines in results.by_series().items():
        if all(None not in line for line in lines.values()):
            measures.setdefault(measure, {})[series] = lines
    for measure, panels in measures.items():
        for number, sheet in enumerate(sheets, 1):
            name = measure.replace(" ", "-") + (f"-{number}" if len(sheets) > 1 else "")
            _draw(folder / f"{name}.png", panels, sheet, axis, measure)


def _draw(
    path: Path,
    panels: Mapping[str, Lines],
    colours: Mapping[tuple[str, str], str],
    axis: str,
    measure: str,
) -> None:
    """Lines with the same name in `colours` share one. A band is the range over the seeds."""
    columns, palette = min(len(panels), _MOST_COLUMNS), [*dict.fromkeys(colours.values())]
    rows, handles = math.ceil(len(panels) / columns), {}
    size = max(8.5, 1 + 2.8 * columns), 1.2 + 2.5 * rows + 0.11 * len(colours)
    with figure(path, size) as drawing:
        grid = [*drawing.subplots(rows, columns, sharey=True, squeeze=False).flat]
        for axes in grid[len(panels) :]:
            axes.remove()
        for axes, (series, lines) in zip(grid, panels.items(), strict=False):
            for name in filter(lines.__contains__, colours):
                (model, training), colour = name, f"C{palette.index(colours[name])}"
                xs, values = zip(*sorted(lines[name].items()), strict=True)
                style = f"o{_DASHES.get(training, '-')}"
                label = model if training in _DASHES else f"{model}, trained on {training}"
                [handles[label]] = axes.plot(xs, [*map(fmean, values)], style, c=colour, ms=3.5)
                low, high = [*map(min, values)], [*map(max, values)]
                axes.fill_between(xs, low, high, color=colour, alpha=0.15, linewidth=0)
            axes.set(title=shorten(series, 40), xlabel=axis)
            axes.locator_params(axis="x", integer=True)
        for axes in grid[::columns]:
            axes.set_ylabel(measure)
            if "accuracy" in measure:
                axes.set_ylim(0, 1.02)
        drawing.legend(
            handles.values(),
            handles,
            loc="outside lower center",
            ncols=2,
            frameon=False,
            fontsize=8,
        )
