"""A large circuit in few launches: all the gates of one depth and kind are computed together."""

from collections.abc import Sequence
from typing import Any, NamedTuple, assert_never

import numpy as np
import torch
from torch import Tensor

from fologic.circuit.nodes import Choice, Gate, Source, Wire
from fologic.circuit.stages import gates_of
from fologic.circuit.threshold import Activation, Threshold, as_threshold
from fologic.compiler.program.memory import upload

LAUNCHES_A_LAYER = 5


class _Layer(NamedTuple):
    activation: Activation | None  # None for choices
    slots: slice
    sources: Tensor  # the slot that each operand reads
    targets: Tensor  # the gate of this layer that it feeds
    coefficients: Tensor
    constants: Tensor


def _activation(gate: Gate) -> Activation | None:
    lowered = as_threshold(gate)
    return None if isinstance(lowered, Choice) else lowered.activation


def layered(outputs: Sequence[Wire]) -> list[list[Gate]]:
    """The gates of the last stage, in layers that each read only those before them."""
    depths: dict[Wire, int] = {}
    layers: dict[tuple[int, Activation | None], list[Gate]] = {}
    for gate in gates_of(outputs):
        depths[gate] = 1 + max((depths.get(operand, 0) for operand in gate.children), default=0)
        layers.setdefault((depths[gate], _activation(gate)), []).append(gate)
    return [layers[key] for key in sorted(layers, key=lambda key: key[0])]


class Layers:
    """From the inputs' values [inputs, rows] to the outputs'. Coefficients must fit in 64 bits."""

    def __init__(
        self, outputs: Sequence[Wire], inputs: Sequence[Source], device: torch.device
    ) -> None:
        def tensor(numbers: list[Any]) -> Tensor:
            return upload(np.array(numbers, np.int64), device)

        slots: dict[Wire, int] = {node: slot for slot, node in enumerate(inputs)}
        self._layers = []
        for nodes in layered(outputs):
            gates = [gate for gate in map(as_threshold, nodes) if isinstance(gate, Threshold)]
            self._layers.append(
                _Layer(
                    _activation(nodes[0]),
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
            if layer.activation is None:
                torch.where(wires[::3].bool(), wires[1::3], wires[2::3], out=gates)
                continue
            gates.copy_(layer.constants).index_add_(
                0, layer.targets, wires.mul_(layer.coefficients)
            )
            match layer.activation:
                case Activation.POSITIVE:
                    gates.gt_(0)
                case Activation.ZERO:
                    gates.eq_(0)
                case Activation.IDENTITY:
                    pass
                case _:
                    assert_never(layer.activation)
        return values.index_select(0, self._outputs).bool()
