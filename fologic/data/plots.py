"""The frame that every picture is drawn in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fologic.data.files import PathLike, replacing
from fologic.errors import FologicError, require

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def check_plot_path(path: PathLike) -> None:
    """Refuse a picture that could not be drawn, before the work that it would show."""
    require("matplotlib", extra="plot")
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise FologicError(f"cannot draw {path}: end its name in .png, .svg or .pdf")


@contextmanager
def figure(path: PathLike, size: tuple[float, float] = (6.4, 3.8)) -> Iterator["Figure"]:
    """Yield a figure, `size` in inches, and save it atomically."""
    check_plot_path(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # Labels hold users' text, in which a dollar sign is not mathematics.
    with rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    ):
        drawing = Figure(figsize=size, layout="constrained")
        yield drawing
        with replacing(path) as scratch:
            drawing.savefig(scratch, dpi=130)
