"""A large circuit in few launches: all the gates of one depth and kind are computed together."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from fologic.circuit.analysis import gates_of
from fologic.compiler.program.memory import upload
from fologic.logic import syntax
from fologic.logic.syntax import Node

LAUNCHES_A_LAYER = 5


class _Gate(NamedTuple):
    """Σ coefficient · operand + constant, as it is ("+") or compared with 0 (">" or "=").

    A choice ("?") has three operands: the condition and the two branches.
    """

    kind: str
    coefficients: Sequence[int]
    constant: int


class _Layer(NamedTuple):
    kind: str
    slots: slice
    sources: Tensor  # the slot that each wire reads
    targets: Tensor  # the gate of this layer that it feeds
    coefficients: Tensor
    constants: Tensor


def _gate(node: Node) -> _Gate:
    ones = [1] * len(node.children)
    match node:
        case syntax.Truth(value):
            return _Gate("+", [], value)
        case syntax.Sum(terms, constant):
            return _Gate("+", [int(c) for c, _ in terms], int(constant))
        case syntax.Not():
            return _Gate("+", [-1], 1)
        case syntax.Junction():
            return _Gate(">", ones, 1 - len(ones) if isinstance(node, syntax.And) else 0)
        case syntax.Iff():
            return _Gate("=", [1, -1], 0)
        case syntax.Compare(relation):
            return _Gate(relation, [1, -1], 0)
    return _Gate("?", ones, 0)


def layered(outputs: Sequence[Node]) -> list[list[Node]]:
    """The gates above the counts, in layers that each read only those before them."""
    depths: dict[Node, int] = {}
    layers: dict[tuple[int, str], list[Node]] = {}
    for node in gates_of(outputs):
        depths[node] = 1 + max((depths.get(child, 0) for child in node.children), default=0)
        layers.setdefault((depths[node], _gate(node).kind), []).append(node)
    return [layers[key] for key in sorted(layers)]


class Layers:
    """From the inputs' values [inputs, rows] to the outputs'. Coefficients must fit in 64 bits."""

    def __init__(
        self, outputs: Sequence[Node], inputs: Sequence[Node], device: torch.device
    ) -> None:
        def tensor(numbers: list[Any]) -> Tensor:
            return upload(np.array(numbers, np.int64), device)

        slots = {node: slot for slot, node in enumerate(inputs)}
        self._layers = []
        for nodes in layered(outputs):
            gates = [*map(_gate, nodes)]
            self._layers.append(
                _Layer(
                    gates[0].kind,
                    slice(len(slots), len(slots) + len(nodes)),
                    tensor([slots[child] for node in nodes for child in node.children]),
                    tensor([index for index, node in enumerate(nodes) for _ in node.children]),
                    tensor([c for gate in gates for c in gate.coefficients])[:, None],
                    tensor([gate.constant for gate in gates])[:, None],
                )
            )
            slots |= {node: slot for slot, node in enumerate(nodes, len(slots))}
        self._size = len(slots)
        self._outputs = tensor([slots[node] for node in outputs])

    def __call__(self, inputs: Tensor) -> Tensor:
        values = inputs.new_empty((self._size, inputs.shape[1]), dtype=torch.int64)
        values[: len(inputs)] = inputs
        for layer in self._layers:
            wires, gates = values.index_select(0, layer.sources), values[layer.slots]
            if layer.kind == "?":
                torch.where(wires[::3].bool(), wires[1::3], wires[2::3], out=gates)
                continue
            gates.copy_(layer.constants).index_add_(
                0, layer.targets, wires.mul_(layer.coefficients)
            )
            if layer.kind != "+":
                (gates.gt_ if layer.kind == ">" else gates.eq_)(0)
        return values.index_select(0, self._outputs).bool()
