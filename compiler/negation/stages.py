"""The stages of T′ in torch operations, for any device. Two subclasses run them as kernels."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from fologic.compiler.negation import padding, runs
from fologic.compiler.program.memory import upload

_CACHED_BLOCK = 1 << 19  # bytes of f(σ) on a CPU
_DEVICE_BLOCK = 1 << 28

Prefixes = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Stages:
    """Lengths are int64. No stage validates its input, or waits for the device."""

    prefixes: Prefixes
    separator: int | None
    omega: int

    def read(self, tokens: Tensor, lengths: Tensor, floor: Tensor) -> Tensor:
        """Write f(σ) a block at a time, count every cell of it, and return σ from the counts."""
        rows, width = floor.shape
        first = padding.first_row(tokens, lengths, width=width, omega=self.omega)
        floor, totals = floor.to(first.dtype), torch.empty_like(first)
        step = max(1, (_CACHED_BLOCK if tokens.is_cpu else _DEVICE_BLOCK) // floor.nbytes)
        for block, out in zip(first.split(step), totals.split(step), strict=True):
            padding.column_totals(padding.grid(block, floor), out)
        return padding.read_columns(totals[:, : rows - 1], rows, omega=self.omega)

    def find(self, tokens: Tensor, lengths: Tensor) -> runs.PrefixRun:
        return runs.find_run(tokens, lengths, self.prefixes, separator=self.separator)

    def delete(self, tokens: Tensor, lengths: Tensor, run: runs.PrefixRun) -> tuple[Tensor, Tensor]:
        return runs.delete_run(tokens, lengths, run)

    def flip(self, verdicts: Tensor, run: runs.PrefixRun) -> Tensor:
        """G: the labels are in an order that it reverses."""
        entailment, neutral, contradiction = verdicts.unbind(1)
        swap = (run.prefixes & 1).bool() & (entailment ^ contradiction)
        return torch.stack([entailment ^ swap, neutral, contradiction ^ swap], 1)


@lru_cache(16)
def prefix_table(prefixes: Prefixes, device: torch.device) -> Tensor:
    """For the kernels, int64 [prefixes, 1 + longest]: the size of each, and then its tokens."""
    table = np.zeros((len(prefixes), 1 + max(map(len, prefixes))), np.int64)
    for row, prefix in zip(table, prefixes, strict=True):
        row[: 1 + len(prefix)] = len(prefix), *prefix
    return upload(table, device)
