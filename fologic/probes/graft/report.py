"""What a check of Theorem 1 with a pretrained T found."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import msgspec

from fologic.data.files import PathLike
from fologic.nli.depth_plot import draw_accuracies
from fologic.nli.records import RowSource

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class ModelDepth:
    depth: int  # for the deepest that fits, the greatest of any row
    rows: int
    base_accuracy: float  # of T on the negated rows
    accuracy: float  # of T′
    disagreements: int  # rows where T′ is not T's label for the plain tokens, flipped
    near_ties: int  # as those, but every logit is within the tolerance
    logit_error: float | None  # the largest; None if T′ gave NaN


@dataclass(frozen=True)
class WrongRow:
    row: int
    depth: int
    premise: str
    hypothesis: str
    expected: list[str]
    found: list[str]
    logit_error: float | None


@dataclass(frozen=True)
class ModelReport:
    holds: bool
    model: str
    device: str
    layers: int
    base_layers: int
    rows: int
    labelled_rows: int  # those that were drawn from
    skipped: int  # with no gold label
    not_entailed: int
    already_negated: int
    too_long: int  # of those that were drawn; others took their place
    tolerance: float
    logit_error: float | None
    depths: list[ModelDepth]
    deepest: ModelDepth | None
    counterexample: WrongRow | None
    layout: RowSource | None = field(repr=False)

    def as_json(self) -> dict[str, Any]:
        shown = {part.name: getattr(self, part.name) for part in fields(self) if part.repr}
        return msgspec.to_builtins(shown) | (self.layout.report() if self.layout else {})

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw the accuracies of T and T′ by depth, and save them if there is a path."""
        accuracies = [(depth.base_accuracy, depth.accuracy) for depth in self.depths]
        title = f"Theorem 1 {'holds' if self.holds else 'fails'} for {self.model}"
        return draw_accuracies(path, accuracies, f"{self.rows:,} rows", title)
