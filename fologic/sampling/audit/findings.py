"""What an audit found, and its picture."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from fologic.data.files import PathLike
from fologic.data.plots import figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BANDS = 10


@dataclass
class LengthBand:
    """The survey's strings of some lengths. Its random ones are also counted by themselves."""

    shortest: int
    longest: int
    strings: int = 0
    errors: int = 0
    random_strings: int = 0
    random_errors: int = 0

    @property
    def accuracy(self) -> float | None:
        """On strings that were chosen to be hard, so it is no estimate for any other strings."""
        return 1 - self.errors / self.strings if self.strings else None

    @property
    def random_accuracy(self) -> float | None:
        """On strings whose symbols are independent and equally likely."""
        return 1 - self.random_errors / self.random_strings if self.random_strings else None


def in_bands(lengths: range, results: Iterable[tuple[int, bool, bool]]) -> list[LengthBand]:
    """From each string's length, whether the model is wrong on it, and whether it is random."""
    width = max(1, -(-(len(lengths) - 1) // _BANDS))
    ends = [lengths.start - 1, *range(lengths.start + width, lengths[-1], width), lengths[-1]]
    bands = [LengthBand(before + 1, last) for before, last in pairwise(ends)]
    for length, is_wrong, is_random in results:
        band = bands[max(0, length - lengths.start - 1) // width]
        band.strings += 1
        band.errors += is_wrong
        band.random_strings += is_random
        band.random_errors += is_random and is_wrong
    return bands


@dataclass(frozen=True)
class Audit:
    """The result of a search. With no failure, the model may still be wrong on other strings."""

    failure: str | None  # the shortest that was found. The empty string can be one.
    length: int | None  # of the failure, in symbols
    expected: bool | str | None  # the language's verdict on it
    given: bool | str | None  # and the model's
    first_failure_at: int | None  # the number of the query, from 1
    found_by: str | None  # the strategy that chose that query
    queries: int
    exhaustive_to: int | None  # every string was asked, from `min_length` up to this length
    alphabet: list[str] = field(repr=False)
    min_length: int
    max_length: int
    classes: dict[str, int]  # how many queries each had
    by_length: list[LengthBand] = field(repr=False)

    @property
    def is_shortest(self) -> bool:
        """Whether there is a failure, and the model was right on every shorter string in range."""
        shown = self.min_length if self.exhaustive_to is None else self.exhaustive_to + 1
        return self.length is not None and self.length <= shown

    def report(self) -> dict[str, Any]:
        """As `--json` prints it."""
        bands = [
            asdict(band) | {"accuracy": band.accuracy, "random_accuracy": band.random_accuracy}
            for band in self.by_length
        ]
        return asdict(self) | {"is_shortest": self.is_shortest, "by_length": bands}

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw the accuracy by length, and save it if there is a path."""
        bands = self.by_length
        curves = [
            ("random strings", "#7f7f7f", "s", [band.random_accuracy for band in bands]),
            ("all strings of the survey", "#d55e00", "o", [band.accuracy for band in bands]),
        ]
        middles = [(band.shortest + band.longest) / 2 for band in bands]
        with figure(path) as drawing:
            axes = drawing.subplots()
            for name, colour, marker, values in curves:
                points = [float("nan") if value is None else value for value in values]
                axes.plot(middles, points, color=colour, marker=marker, markersize=4, label=name)
            if self.length is not None:
                name = f"shortest failure found: length {self.length:,}"
                axes.axvline(self.length, color="black", linewidth=0.8, linestyle=":", label=name)
            outcome = "No failure was found" if self.failure is None else "Where the model fails"
            axes.set_title(f"{outcome}, in {self.queries:,} queries")
            axes.set(xlabel="length", ylabel="accuracy", ylim=(-0.03, 1.03))
            axes.legend(frameon=False)
        return drawing
