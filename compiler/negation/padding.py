"""The paper's f, on batches, and its inverse.

f(σ) is a grid of |σ| + 1 rows and w columns. Column m holds σ_m in its first m rows, and Ω in the
rest.
"""

from functools import lru_cache

import torch
from torch import Tensor

from fologic.compiler.negation.runs import SHORT
from fologic.compiler.runtime.tokens import as_batch
from fologic.errors import FologicError

_TYPES = (torch.uint8, torch.int16, torch.int32, torch.int64)


def pad(
    tokens: Tensor, lengths: Tensor | None = None, *, width: int, omega: int
) -> tuple[Tensor, Tensor]:
    """Equation 2: the tokens and the lengths of f(σ), for each row σ of the batch.

    `omega` is the index of Ω, which is above every token.
    """
    tokens, lengths = as_batch(tokens, lengths)
    lengths = checked_lengths(tokens, lengths, width)
    return padded(tokens, lengths, triangle(tokens, width=width, omega=omega), omega=omega)


def padded(tokens: Tensor, lengths: Tensor, floor: Tensor, *, omega: int) -> tuple[Tensor, Tensor]:
    """`pad`, unchecked, over a given `triangle`."""
    width = floor.shape[1]
    first = first_row(tokens, lengths, width=width, omega=omega)
    return grid(first, floor.to(first.dtype)).flatten(1), (lengths + 1) * width


def checked_lengths(tokens: Tensor, lengths: Tensor | None, width: int) -> Tensor:
    """The rows' lengths, if all fit. This waits for the device only if the tensor is too wide."""
    if lengths is None:
        lengths = torch.full((len(tokens),), tokens.shape[1], device=tokens.device)
    if tokens.shape[1] > width:
        for row in (lengths > width).nonzero()[:1, 0].tolist():
            raise FologicError(
                f"row {row} has {int(lengths[row])} tokens, but T′ was built for at most {width}"
            )
    return lengths


def first_row(tokens: Tensor, lengths: Tensor, *, width: int, omega: int) -> Tensor:
    """σ, then Ω up to the width, in a type that can hold a column's total."""
    dtype = _type_for((omega + 1) * (width + 1))
    strides = (1, len(tokens)) if width <= SHORT else (width, 1)
    first = tokens.new_empty_strided((len(tokens), width), strides, dtype=dtype).fill_(omega)
    given = first[:, : tokens.shape[1]].copy_(tokens[:, :width])
    index = torch.arange(given.shape[1], dtype=dtype, device=tokens.device)
    outside = torch.ge(index, lengths.to(dtype)[:, None], out=torch.empty_like(given))
    given.addcmul_(outside, omega - given)
    return first


def triangle(tokens: Tensor, *, width: int, omega: int) -> Tensor:
    """For the longest f(σ) of the batch: Ω below the diagonal, and 0 elsewhere. It is shared."""
    rows = min(tokens.shape[1], width) + 1
    return _triangle(min(1 << rows.bit_length(), width + 1), width, omega, tokens.device)[:rows]


@lru_cache(4)
def _triangle(rows: int, width: int, omega: int, device: torch.device) -> Tensor:
    return torch.full((rows, width), omega, dtype=_type_for(omega), device=device).tril_(-1)


def _type_for(largest: int) -> torch.dtype:
    return next(dtype for dtype in _TYPES if largest <= torch.iinfo(dtype).max)


def grid(first: Tensor, floor: Tensor) -> Tensor:
    """f(σ) as [batch, rows, w]. Ω is the largest index, so a maximum with `floor` writes it."""
    return torch.maximum(first[:, None, :], floor)


def column_totals(grid: Tensor, out: Tensor | None = None) -> Tensor:
    """Each column's count, with every symbol weighted by its index."""
    dtype = torch.promote_types(grid.dtype, torch.int32) if out is None else out.dtype
    return torch.sum(grid, 1, dtype=dtype, out=out)


def read_columns(totals: Tensor, rows: int, *, omega: int) -> Tensor:
    """Lemma 1: σ, then Ω, from the totals of the columns.

    Column m counts σ_m exactly m times, so its total falls short of Ω's by m (Ω - σ_m).
    """
    copies = torch.arange(1, totals.shape[1] + 1, dtype=totals.dtype, device=totals.device)
    short = rows * omega - totals
    if rows * omega >= 2**24:
        return omega - torch.div(short, copies, rounding_mode="trunc")
    return omega - (short.float() / copies).to(totals.dtype)  # exact, and it vectorises
