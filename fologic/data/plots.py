"""The frame that every picture is drawn in."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from fologic.data.files import PathLike, replacing
from fologic.errors import FologicError, require

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def check_plot_path(path: PathLike | None) -> None:
    """Refuse a picture that could not be drawn, before the work that it would show."""
    require("matplotlib", extra="plot")
    if path is not None and Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise FologicError(f"cannot draw {path}: end its name in .png, .svg or .pdf")


@contextmanager
def figure(path: PathLike | None, size: tuple[float, float] = (6.4, 3.8)) -> Iterator["Figure"]:
    """Yield a figure, `size` in inches, that a notebook can show. Save it if there is a path."""
    check_plot_path(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # Labels hold users' text, in which a dollar sign is not mathematics.
    with rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    ):
        drawing = Figure(figsize=size, layout="constrained")
        # By itself, a notebook shows a figure only once pyplot has drawn one.
        vars(drawing)["_repr_png_"] = partial(_png, drawing)
        yield drawing
        if path is not None:
            with replacing(path) as scratch:
                drawing.savefig(scratch, dpi=130)


def _png(drawing: "Figure") -> bytes:
    drawing.savefig(picture := BytesIO(), format="png")
    return picture.getvalue()
