"""Running a plan on a device, in blocks of bounded memory."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from fologic.batch.plan import Plan
from fologic.batch.rows import Rows
from fologic.batch.running import Runnable
from fologic.circuit.bounds import largest_value
from fologic.circuit.code import gate_function
from fologic.circuit.nodes import Last, Outcome
from fologic.compiler.program.layers import LAUNCHES_A_LAYER, Layers, layered
from fologic.compiler.program.memory import upload
from fologic.compiler.program.operations import Operations, choose
from fologic.errors import require

if TYPE_CHECKING:
    from fologic.compiler.program.fused import Fused

MEMORY = 1 << 29  # bytes of intermediates; at this size a launch's cost no longer shows

Check = Callable[[Tensor, Tensor | None], object]  # it raises an error that names a bad row


class Runner:
    """Needs the host only for values that pass 64 bits."""

    def __init__(
        self, plan: Plan, device: torch.device, *, fused: bool = False, memory: int = MEMORY
    ) -> None:
        self.plan, self.device, self.memory = plan, device, memory
        self.fused = _fused(plan, device) if fused and device.type in ("cuda", "cpu") else None
        operands = sum(len(gate.children) for gate in plan.gates)
        layers = 0 if plan.traced else len(layered(plan.outputs))
        self._in_layers = operands > LAUNCHES_A_LAYER * layers
        self._bytes_a_row = 8 * (2 * operands + len(plan.gates) + 4 * len(plan.outcomes) + 1)
        self._operations = lru_cache(8)(lambda width: Operations(plan, device, width))
        self._gates = lru_cache(8)(self._gates_on)

    def __call__(
        self, tokens: Tensor, lengths: Tensor | None, check: Check | None = None
    ) -> Tensor:
        """bool [rows, outputs], or [rows, width, outputs] for a traced plan.

        Tokens on another device are moved a tile at a time.
        """
        plan, (rows, width) = self.plan, tokens.shape
        if plan.bits(width) > 64 and self._overflows(width):
            return self._on_host(tokens, lengths, check)
        if self.fused and rows and width:
            if tokens.device == self.device:
                return self._launch(self.fused, tokens, lengths, check)
            if width * tokens.itemsize <= self.memory:
                return self._launch_blocks(self.fused, tokens, lengths, check)
        if check:
            check(tokens, lengths)
        return self._in_tiles(tokens, lengths)

    def _overflows(self, width: int) -> bool:
        """Whether a value passes 64 bits before the last stage."""
        wires = self.plan.outputs if self.plan.traced else self.plan.outcomes
        return largest_value(wires, max(64, 2 * width)).bit_length() > 62

    def _on_host(self, tokens: Tensor, lengths: Tensor | None, check: Check | None) -> Tensor:
        if check:
            check(tokens, lengths)
        if self.device.type == "meta":
            return self._empty_verdicts(*tokens.shape)
        rows = Rows(tokens.cpu().numpy(), None if lengths is None else lengths.cpu().numpy())
        return upload(Runnable(self.plan).run(rows), self.device)

    def _launch(
        self, fused: "Fused", tokens: Tensor, lengths: Tensor | None, check: Check | None
    ) -> Tensor:
        result, is_valid = fused(tokens, lengths, check is not None)
        if check and not is_valid:
            check(tokens, lengths)
        if result.dtype is torch.bool:
            return result
        verdicts = self._empty_verdicts(*tokens.shape)
        step = max(1, self.memory // self._bytes_a_row)
        for some, found in zip(result.split(step), verdicts.split(step), strict=True):
            self._decide(some.T, tuple(self.plan.outcomes), tokens.shape[1], found)
        return verdicts

    def _launch_blocks(
        self, fused: "Fused", tokens: Tensor, lengths: Tensor | None, check: Check | None
    ) -> Tensor:
        step, verdicts = self.memory // tokens[0].nbytes, []
        check_all = check and (lambda *_: check(tokens, lengths))
        for start in range(0, len(tokens), step):
            block = upload(tokens[start : start + step], self.device)
            ends = None if lengths is None else upload(lengths[start : start + step], self.device)
            verdicts.append(self._launch(fused, block, ends, check_all))
        return torch.cat(verdicts)

    def _in_tiles(self, tokens: Tensor, lengths: Tensor | None) -> Tensor:
        rows, width = tokens.shape
        operations = self._operations(1 << max(6, (width - 1).bit_length()))
        bytes_a_token = operations.bytes_a_token + 2 * tokens.itemsize
        across = max(1, self.memory // bytes_a_token // 128) * 128
        bytes_a_row = self._bytes_a_row + operations.bytes_a_row
        step = max(1, self.memory // (min(width + 8, across) * bytes_a_token + bytes_a_row))
        lengths = None if lengths is None else upload(lengths, self.device)
        verdicts = self._empty_verdicts(rows, width)
        for start in range(0, rows, step):
            block = slice(start, start + step)
            batch = tokens[block], None if lengths is None else lengths[block], across
            if self.plan.traced:
                operations.trace(*batch, verdicts[block])
            else:
                self._decide(operations.outcomes(*batch), operations.order, width, verdicts[block])
        return verdicts

    def _empty_verdicts(self, rows: int, width: int) -> Tensor:
        shape = rows, *[width] * self.plan.traced, len(self.plan.outputs)
        return torch.empty(shape, dtype=torch.bool, device=self.device)

    def _decide(
        self, values: Tensor, outcomes: tuple[Outcome, ...], width: int, verdicts: Tensor
    ) -> None:
        """Fill [rows, outputs] from the outcomes' values [outcomes, rows]."""
        if self.plan.bits(width) <= 64:
            self._gates(outcomes)(values, verdicts)
        elif not values.is_meta:
            exactly = gate_function(self.plan.outputs, outcomes)
            verdicts.copy_(torch.tensor([*map(exactly, values.T.tolist())]))

    def _gates_on(self, outcomes: Sequence[Outcome]) -> Callable[[Tensor, Tensor], object]:
        if self._in_layers:
            layers = Layers(self.plan.outputs, outcomes, self.device)
            return lambda values, verdicts: verdicts.copy_(layers(values).T)
        gates = gate_function(self.plan.outputs, outcomes, choose)

        def one_by_one(values: Tensor, verdicts: Tensor) -> None:
            pairs = zip(outcomes, values, strict=True)
            inputs = [v.bool() if isinstance(outcome, Last) else v for outcome, v in pairs]
            for column, found in zip(verdicts.T, gates(inputs), strict=True):
                (column.copy_ if isinstance(found, Tensor) else column.fill_)(found)

        return one_by_one


def _fused(plan: Plan, device: torch.device) -> "Fused | None":
    require("triton", extra="fused")
    from fologic.compiler.program.fused import Fused, is_fusable

    return Fused(plan, device) if is_fusable(plan) else None
