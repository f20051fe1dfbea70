"""The picture of Theorem 1: T beside T′."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from fologic.data.files import PathLike
from fologic.data.plots import figure
from fologic.logic.classifier import LABELS

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_accuracies(
    path: PathLike | None,
    accuracies: Sequence[tuple[float | None, float | None]],
    rows: str,
    title: str,
) -> "Figure":
    """`accuracies` has those of T and T′ at each depth from 0, on what `rows` describes."""
    base, aware = np.array(accuracies, float).T
    with figure(path) as drawing:
        axes = drawing.subplots()
        axes.plot(base, "o--", label="T")
        axes.plot(aware, "s-", label="T′")
        axes.axhline(1 / len(LABELS), color="gray", linestyle=":", label="chance")
        axes.set(xlabel="negation prefixes", ylabel=f"accuracy on {rows}", ylim=(0, 1.02))
        axes.set_title(title)
        axes.locator_params(axis="x", integer=True)
        axes.legend(loc="lower right", ncols=3)
    return drawing
