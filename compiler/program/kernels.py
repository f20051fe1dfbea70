"""The counting kernels of `fologic.batch` in torch, for a GPU. None reads a value on the host."""

from functools import lru_cache
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fologic.batch.lookups import Group, Lane, Lookups
from fologic.batch.planes import Planes
from fologic.batch.regions import mask
from fologic.circuit.nodes import (
    ALWAYS,
    Bit,
)
from fologic.compiler.program.memory import upload

_WORDS_A_SUM = 16  # their 128 flags add up to less than 255


class TensorPlanes:
    """One byte a token for each symbol, masked and summed eight bytes at a time."""

    bytes_a_token = 8

    def __init__(self, planes: Planes, device: torch.device) -> None:
        self.planes, self.device = planes, device
        self._selected = lru_cache(maxsize=4 * len(planes.regions))(self._select)

    def _select(self, region: Bit, offset: int, width: int, padded: int) -> Tensor:
        flags = np.pad(mask(region, offset, width), (0, padded - width))
        return upload(flags.view(np.int64), self.device)

    def add(self, totals: Tensor, tokens: Tensor, lengths: Tensor | None, offset: int) -> None:
        rows, width = tokens.shape
        words = min(_WORDS_A_SUM, -(-width // 8))
        padded = width + -width % (8 * words)
        inside = None if lengths is None else _inside(lengths, padded).view(torch.int64)
        flags = tokens.new_empty((rows, padded), dtype=torch.bool)
        sums = tokens.new_empty((len(totals), rows, padded // 8 // words), dtype=torch.int64)
        for symbol, wanted in self.planes.wanted.items():
            if symbol is None or symbol > torch.iinfo(tokens.dtype).max:
                flags.fill_(symbol is None)
            else:
                torch.eq(tokens, symbol, out=flags[:, :width])
            plane = flags.view(torch.int64)
            if inside is not None:
                plane &= inside
            for slot, region in wanted:
                found = plane
                if region is not ALWAYS or padded != width:
                    found = plane & self._selected(region, offset, width, padded)
                torch.sum(found.view(rows, -1, words), 2, out=sums[slot])
        # A number and the sum of its bytes are congruent modulo 255.
        totals += sums.remainder_(255).sum(2)


class TensorLookups:
    """A gather and a sum for each lane of packed tables."""

    def __init__(self, lookups: Lookups, device: torch.device) -> None:
        self.lookups, self.device = lookups, device
        self.bytes_a_token = ceil(48 * max([1, *(group.density for group in lookups.groups)]))
        self._uploaded = lru_cache(maxsize=64 * len(lookups.groups))(self._upload_columns)
        self._lanes = lru_cache(maxsize=None)(self._upload_lanes)
        self._bins = {group: upload(group.bins, device) for group in lookups.groups if group.binned}

    def _upload_columns(self, group: Group, offset: int, width: int) -> Tensor:
        return upload(group.layout(offset, width).columns, self.device)

    def _upload_lanes(self, group: Group, depth: int) -> list[Lane]:
        def moved(field: Any) -> Any:
            return upload(field, self.device) if isinstance(field, np.ndarray) else field

        return [Lane(*map(moved, lane)) for lane in group.lanes(depth)]

    def add(self, totals: Tensor, tokens: Tensor, lengths: Tensor | None, offset: int) -> None:
        for group, some in self.lookups.split(totals):
            self._add_group(group, some, tokens, lengths, offset)

    def _add_group(
        self, group: Group, totals: Tensor, tokens: Tensor, lengths: Tensor | None, offset: int
    ) -> None:
        rows, width = tokens.shape
        layout, columns = group.layout(offset, width), self._uploaded(group, offset, width)
        if layout.stride:
            tokens = tokens[:, layout.stride]
        else:
            tokens = tokens.index_select(1, columns.flatten().clamp(max=width - 1))
        padding = len(group.alphabet)
        # An index out of range would end the process, so even unchecked tokens are clamped.
        indices = tokens.int().clamp(0, padding).reshape(rows, *columns.shape)
        if lengths is not None or layout.has_gaps:
            ends = width if lengths is None else lengths.clamp(max=width)[:, None, None]
            indices.masked_fill_(columns >= ends, padding)

        def look_up(table: Any) -> Tensor:
            return table.index_select(0, indices.flatten()).view(indices.shape)

        first = 0
        for lane in self._lanes(group, layout.depth):
            sums = look_up(lane.entries).sum(1).T
            totals[first : (first := first + len(lane.shifts))].add_(lane.unpack(sums))
        if group.binned:
            keys = look_up(self._bins[group])
            histogram = keys.new_zeros((rows, len(group.binned) + 1, len(group.regions)))
            histogram.scatter_add_(1, keys, keys.new_ones(()).expand_as(keys))
            totals[first:].add_(histogram[:, :-1].permute(1, 2, 0))


def _inside(lengths: Tensor, width: int) -> Tensor:
    columns = torch.arange(width, dtype=torch.int32, device=lengths.device)
    return columns < lengths.clamp(0, width).int()[:, None]
