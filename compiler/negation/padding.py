"""The paper's f, on batches, and its inverse.

f(σ) is |σ| + 1 rows of w columns. Column m holds σ_m in its first m rows, and Ω in the rest.
"""

import torch
from torch import Tensor
from torch.nn import functional

from fologic.errors import FologicError


def pad(
    tokens: Tensor, lengths: Tensor | None = None, *, width: int, omega: int
) -> tuple[Tensor, Tensor]:
    """Equation 2: the tokens and the lengths of f(σ), for each row σ of the batch.

    `omega` is the index of Ω, which is above every token. Checking that the rows fit in `width`
    waits for the device only if the tensor is wider than that.
    """
    if lengths is None:
        lengths = torch.full((len(tokens),), tokens.shape[1], device=tokens.device)
    if tokens.shape[1] > width:
        check_width(lengths, width)
    columns = spread(tokens, lengths, width=width, omega=omega)
    floor = triangle(min(tokens.shape[1], width) + 1, columns, omega=omega)
    return repeat_rows(columns, floor).flatten(1), (lengths.long() + 1) * width


def check_width(lengths: Tensor, width: int) -> None:
    if len(too_long := (lengths.long() > width).nonzero()):
        row = int(too_long[0])
        raise FologicError(
            f"row {row + 1} has {int(lengths[row])} tokens, but T′ was built for at most {width}"
        )


def spread(tokens: Tensor, lengths: Tensor, *, width: int, omega: int) -> Tensor:
    """The first row of f(σ): σ, then Ω up to the width."""
    tokens = tokens[:, :width].int()
    outside = torch.arange(tokens.shape[1], device=tokens.device) >= lengths.long()[:, None]
    tokens = tokens.masked_fill(outside, omega)
    return functional.pad(tokens, (0, width - tokens.shape[1]), value=omega)


def triangle(rows: int, like: Tensor, *, omega: int) -> Tensor:
    """Ω below the diagonal, and 0 elsewhere."""
    return like.new_full((rows, like.shape[1]), omega).tril_(-1)


def repeat_rows(columns: Tensor, floor: Tensor) -> Tensor:
    """f(σ) as [batch, rows, w]. Ω is the largest index, so a maximum writes it."""
    return torch.maximum(columns[:, None, :], floor)


def read_columns(totals: Tensor, rows: int | Tensor, *, omega: int) -> Tensor:
    """Lemma 1: σ, then Ω, from the totals of the columns of f(σ) over `rows` rows.

    Column m counts σ_m exactly m times, so its total falls short of Ω's by m (Ω - σ_m).
    """
    copies = torch.arange(1, totals.shape[1] + 1, dtype=totals.dtype, device=totals.device)
    return omega - (rows * omega - totals) // copies
