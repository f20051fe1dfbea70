"""The experiments' plots."""

from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import TYPE_CHECKING

from fologic.data.files import PathLike
from fologic.data.plots import figure
from fologic.probes.accuracy import Accuracy
from fologic.probes.negation.probe import Curves
from fologic.probes.negation.similarity import PAIRINGS, Similarities

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GREY, _ORANGE, _BLUE = "#666666", "#d55e00", "#0072b2"


def draw_accuracy(
    path: PathLike,
    title: str,
    curves: Curves,
    *,
    inoculated: Curves | None = None,
    trained_on: Mapping[str, int] | None = None,
) -> None:
    """A panel for each prefix. `trained_on` gives the depth up to which a prefix was trained on."""
    with figure(path, (1.6 + 4.2 * len(curves), 4.0)) as drawing:
        panels = drawing.subplots(1, len(curves), sharey=True, squeeze=False)[0]
        for axes, (prefix, points) in zip(panels, curves.items(), strict=True):
            heading = f"“{shorten(prefix, 40)}”"
            _line(axes, "bare model", _GREY, "o", [p.bare.overall for p in points])
            if inoculated:
                _line(
                    axes, "inoculated", _ORANGE, "s", [p.bare.overall for p in inoculated[prefix]]
                )
                heading += "" if prefix in (trained_on or ()) else ", never trained on"
            _line(axes, "behind the front end", _BLUE, "D", [p.front_end.overall for p in points])
            if deepest := (trained_on or {}).get(prefix):
                axes.axvspan(
                    0.5, deepest + 0.5, color="#f1f1f1", zorder=0, label="depths trained on"
                )
            chance = 1 / len(points[0].bare.classes)
            axes.axhline(chance, color="black", linewidth=0.8, linestyle=":", label="chance")
            axes.set(title=heading, xlabel="number of prefixes", ylim=(0, 1))
            axes.locator_params(axis="x", integer=True)
        panels[0].set_ylabel("accuracy, with 95% interval")
        drawing.suptitle(title)
        drawing.legend(
            *panels[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=5,
            frameon=False,
        )


def _line(axes: "Axes", label: str, colour: str, marker: str, scores: Sequence[Accuracy]) -> None:
    depths = range(len(scores))
    low, high = zip(*(score.interval for score in scores), strict=True)
    axes.fill_between(depths, low, high, color=colour, alpha=0.15, linewidth=0)
    values = [score.value for score in scores]
    axes.plot(depths, values, color=colour, marker=marker, markersize=4, label=label)


def draw_similarities(
    path: PathLike,
    found: Mapping[str, Similarities],
    prefixes: Sequence[str],
    phrases: Sequence[str],
) -> None:
    """The paper's Figures 2 to 12 and its Table 4, with a line for each of one or two models."""
    styles = list(zip(found.items(), (_GREY, _ORANGE), ("--", "-"), strict=False))
    with figure(path, (11, 7.5)) as drawing:
        *panels, last = drawing.subplots(3, 4, sharey=True).flat
        for axes, pairing in zip(panels, PAIRINGS, strict=True):
            for (name, measured), colour, dashes in styles:
                curve = measured.curves[pairing]
                axes.plot([*curve], [*curve.values()], f"o{dashes}", color=colour, label=name)
            axes.set(title=f"Figure {pairing.figure}: {pairing}", xlabel="m")
            axes.locator_params(axis="x", integer=True)
        values = [measured.phrases for measured in found.values()]
        last.bar_label(last.bar([*found], values, color=[_GREY, _ORANGE]), fmt="%.3f")
        last.set_title(" ~ ".join(f"“{shorten(phrase, 16)}”" for phrase in phrases))
        panels[0].legend(frameon=False)
        drawing.supylabel("mean cosine similarity")
        drawing.suptitle(f"A = “{prefixes[0]}”, B = “{prefixes[1]}”, H = the hypothesis")
