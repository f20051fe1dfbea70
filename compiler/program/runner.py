"""Running a plan with torch, in blocks that fit the memory that is free."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from fologic.batch.costed import Plan
from fologic.batch.lookups import Lookups
from fologic.batch.planes import Planes
from fologic.compiler.program.kernels import TensorLookups, TensorPlanes
from fologic.compiler.program.layers import LAUNCHES_A_LAYER, Layers, layered
from fologic.compiler.program.memory import free_memory
from fologic.errors import require

_ALWAYS_FREE = 1 << 26  # bytes; a smaller job does not ask the driver what is free
_WIDEST = 1 << 24  # columns of a tile, since each region's mask is this long


class Runner:
    """Needs the host only for gates whose values pass 64 bits, once a block."""

    def __init__(self, plan: Plan, device: torch.device, *, fused: bool = False) -> None:
        self.plan, self.device = plan, device
        self.kernel = _kernel(plan.kernel, device, fused)
        launches = sum(len(gate.children) for gate in plan.gates)
        self._in_layers = launches > LAUNCHES_A_LAYER * len(layered(plan.outputs))
        self._bytes_a_row = 8 * (launches + len(plan.gates) + 4 * len(plan.tallies) + 1)

    def __call__(
        self, tokens: Tensor, lengths: Tensor | None, *, memory: int | None = None
    ) -> Tensor:
        """bool [rows, sentences], with about `memory` bytes for intermediates.

        Tokens on another device are moved a tile at a time, each once.
        """
        rows, width = tokens.shape
        bytes_a_token = self.kernel.bytes_a_token + tokens.itemsize * (tokens.device != self.device)
        if memory is None:
            needed = rows * (width * bytes_a_token + self._bytes_a_row)
            memory = _ALWAYS_FREE if needed <= _ALWAYS_FREE else free_memory(self.device) // 2
        widest = self.plan.widest(max(64, min(_WIDEST, memory // bytes_a_token)))
        step = max(1, memory // (min(width, widest) * bytes_a_token + self._bytes_a_row))
        if lengths is not None:
            lengths = lengths.to(self.device, non_blocking=True)
        bits = self.plan.bits(width)
        dtype = torch.int32 if bits <= 32 else torch.int64
        verdicts = torch.empty((rows, len(self.plan.outputs)), dtype=torch.bool, device=self.device)
        for start in range(0, rows, step):
            block, found = tokens[start : start + step], verdicts[start : start + step]
            totals = found.new_zeros((len(self.plan.tallies), len(block)), dtype=dtype)
            for offset in range(0, width, widest):
                tile = block[:, offset : offset + widest].to(self.device, non_blocking=True)
                ends = None if lengths is None else lengths[start : start + step] - offset
                self.kernel.add(totals, tile, ends, offset % self.plan.period)
            self._decide(totals, bits, found)
        return verdicts

    def _decide(self, totals: Tensor, bits: int, verdicts: Tensor) -> None:
        if bits > 64:
            if not totals.is_meta:
                verdicts.copy_(torch.tensor(self.plan.decide_exactly(totals.cpu().numpy())))
        elif self._in_layers:
            verdicts.copy_(self._layers(totals).T)
        else:
            for column, values in zip(verdicts.T, self.plan.on_arrays(totals), strict=True):
                (column.copy_ if isinstance(values, Tensor) else column.fill_)(values)

    @cached_property
    def _layers(self) -> Layers:
        return Layers(self.plan.outputs, self.plan.tallies, self.device)


def _kernel(kernel: Planes | Lookups, device: torch.device, fused: bool) -> Any:
    if isinstance(kernel, Lookups):
        return TensorLookups(kernel, device)
    if not fused or device.type == "meta":
        return TensorPlanes(kernel, device)
    require("triton", extra="fused")
    from fologic.compiler.program.fused import FusedPlanes

    return FusedPlanes(kernel, device)
