"""The kernel for a few symbols as one launch that reads each token once, in Triton."""

from functools import lru_cache

import numpy as np
import torch
import triton
import triton.language as tl
from torch import Tensor

from fologic.batch.planes import Planes
from fologic.batch.regions import mask
from fologic.circuit.nodes import (
    ALWAYS,
)
from fologic.compiler.program.memory import upload

_TOKENS_A_PROGRAM = 8192


class FusedPlanes:
    bytes_a_token = 2

    def __init__(self, planes: Planes, device: torch.device) -> None:
        self.planes, self.device = planes, device
        found = {slot: symbol for symbol, wanted in planes.wanted.items() for slot, _ in wanted}
        self._symbols = tuple(-1 if s is None else s for _, s in sorted(found.items()))
        self._regions = [region for region in planes.regions if region is not ALWAYS]
        bodies = [tally.region for tally in planes.tallies]
        self._rows = tuple(-1 if body is ALWAYS else self._regions.index(body) for body in bodies)
        self._masks = lru_cache(maxsize=4)(self._upload_masks)

    def _upload_masks(self, offset: int, width: int) -> Tensor | None:
        masks = [mask(region, offset, width) for region in self._regions]
        return upload(np.array(masks, np.int8), self.device) if masks else None

    def add(self, totals: Tensor, tokens: Tensor, lengths: Tensor | None, offset: int) -> None:
        rows, width = tokens.shape
        across = min(_TOKENS_A_PROGRAM, triton.next_power_of_2(width))
        down = min(512, _TOKENS_A_PROGRAM // across)
        grid = triton.cdiv(rows, down), triton.cdiv(width, across)
        with torch.cuda.device_of(tokens):
            tally[grid](
                totals,
                tokens,
                lengths,
                self._masks(offset, width),
                rows,
                width,
                *tokens.stride(),
                SYMBOLS=self._symbols,
                REGIONS=self._rows,
                DOWN=down,
                ACROSS=across,
            )


@triton.jit  # type: ignore[untyped-decorator]
def tally(
    totals: tl.tensor,  # [tallies, height], added to
    tokens: tl.tensor,
    lengths: tl.tensor,
    masks: tl.tensor,  # [regions, width]
    height: tl.tensor,
    width: tl.tensor,
    row_stride: tl.tensor,
    column_stride: tl.tensor,
    SYMBOLS: tl.constexpr,  # of each tally, or -1 for every symbol
    REGIONS: tl.constexpr,  # of each tally, or -1 for every position
    DOWN: tl.constexpr,
    ACROSS: tl.constexpr,
) -> None:
    rows = tl.program_id(0).to(tl.int64) * DOWN + tl.arange(0, DOWN)
    columns = tl.program_id(1).to(tl.int64) * ACROSS + tl.arange(0, ACROSS)
    inside = (rows < height)[:, None] & (columns < width)[None, :]
    places = rows[:, None] * row_stride + columns[None, :] * column_stride
    tile = tl.load(tokens + places, mask=inside).to(tl.int32)
    if lengths is not None:
        inside &= columns[None, :] < tl.load(lengths + rows, mask=rows < height)[:, None]
    for slot in tl.static_range(len(SYMBOLS)):
        found = inside
        if SYMBOLS[slot] >= 0:
            found &= tile == SYMBOLS[slot]
        if REGIONS[slot] >= 0:
            region = tl.load(masks + REGIONS[slot] * width + columns, mask=columns < width)
            found &= (region != 0)[None, :]
        counts = tl.sum(found.to(tl.int32), 1).to(totals.dtype.element_ty)
        tl.atomic_add(totals + rows, counts, mask=rows < height, sem="relaxed")
        totals += height
