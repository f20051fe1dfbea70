"""From a plan to the tensors of a `Transformer`.

LayerNorm's eps is so large that the stream's variance vanishes beside it, and its gain makes up for
that. So it subtracts the mean and multiplies by a constant. Each read undoes both: it subtracts the
empty reference slot, which then holds nothing but minus the mean.
"""

from collections.abc import Iterator

import numpy as np
import torch

from fologic.batch.rows import Array
from fologic.compiler.transformer.gates import Atom, Gadget, Step
from fologic.compiler.transformer.layout import (
    BIAS,
    REFERENCE,
    Layout,
    PlannedChannel,
    PlannedLayer,
    Read,
)
from fologic.compiler.transformer.sources import Embeddings, OfPosition, OfSymbol

# The factors are powers of two, so none rounds. They keep both the weights and what those multiply
# far above the size of an optimiser's step.
STREAM = 32.0  # the largest value in the stream, before any boost
_NORMED = 4.0  # the same after LayerNorm
_VALUE = 16.0  # what 1 is among a head's values
_HIDDEN = 32.0  # and in a neuron
# STREAM² is below the last bit of each. The gain that goes with the first fits in float16.
EPS = {torch.float32: 2.0**36, torch.float64: 2.0**66}
_SHARPNESS = 128  # what a lead of 1 in a head's score counts for in the softmax


def tensors(embeddings: Embeddings, layout: Layout, eps: float) -> Iterator[tuple[str, Array]]:
    """The state dict, in float64."""
    symbols = np.zeros((len(embeddings.alphabet), layout.width))
    positions = np.zeros((embeddings.positions, layout.width))
    for channel in (channel for channel in layout.channels if channel.first < layout.unit.first):
        for kind, embedding in ((OfSymbol, symbols), (OfPosition, positions)):
            terms = channel.form.terms.items()
            column = sum(c * np.asarray(a.values, int) for a, c in terms if isinstance(a, kind))
            embedding[:, channel.slot] = column / worth(layout, channel)
    yield "symbols", symbols
    yield "positions", positions
    for index, layer in enumerate(layout.layers):
        arrays = _attention(layout, layer, embeddings.max_length) | _feed_forward(layout, layer)
        for norm in ("norm1", "norm2"):
            arrays[f"{norm}.weight"] = np.full(layout.width, eps**0.5 * _NORMED / STREAM)
            arrays[f"{norm}.bias"] = np.zeros(layout.width)
        yield from ((f"encoder.layers.{index}.{name}", array) for name, array in arrays.items())
    # The unit is 1/(n + 1), so this factor keeps every logit at least 1 in size.
    reads = dict(enumerate(layout.reads[logit] for logit in layout.logits))
    yield (
        "readout.weight",
        _rows(layout, reads, len(reads), STREAM)[0] * (embeddings.max_length + 1),
    )


def worth(layout: Layout, channel: PlannedChannel) -> float:
    """The channel's value when its slot holds 1."""
    return channel.scale / (STREAM * (layout.boost if channel.form.averaged else 1))


def _rows(
    layout: Layout, reads: dict[int, Read], size: int, largest: float = _NORMED
) -> tuple[Array, Array]:
    """A matrix and a bias that take each read from a multiple of the stream, less any mean."""
    matrix, bias = np.zeros((size, layout.width)), np.zeros(size)
    for row, read in reads.items():
        weights = {ch.slot: c * worth(layout, ch) for ch, c in read.items() if ch is not BIAS}
        for slot, weight in (*weights.items(), (REFERENCE, -sum(weights.values()))):
            matrix[row, slot] = weight * STREAM / largest
        bias[row] = read.get(BIAS, 0)
    return matrix, bias


def _attention(layout: Layout, layer: PlannedLayer, max_length: int) -> dict[str, Array]:
    """A head with no queries and keys attends uniformly. One with no values does nothing."""
    d, size = layout.width, layout.head_size
    reads: dict[int, Read] = {}
    factors, outward = np.full(3 * d, _VALUE), np.zeros((d, d))
    for head, start in zip(layer.heads, range(0, d, size), strict=False):
        for row, channel in enumerate(head.written, start):
            reads[2 * d + row] = layout.reads[layout.summands[channel]]
            outward[channel.slot, row] = 1 / (worth(layout, channel) * _VALUE)
        if head.offset:
            # The query is (2t, -1) and the key (j, j²), scaled so that all four are of one size.
            rows = [start, start + 1, d + start, d + start + 1]
            keys = (layout.reads[form] for form in layout.place)
            reads |= zip(rows, [layout.query(head.offset), {BIAS: -1}, *keys], strict=True)
            factors[rows] = np.array([1, max_length, 1, 1 / max_length])
            factors[rows] *= (_SHARPNESS * size**0.5) ** 0.5
    inward, bias = _rows(layout, reads, 3 * d)
    inward[list(reads)] *= factors[list(reads), None]
    return {
        "self_attn.in_proj_weight": inward,
        "self_attn.in_proj_bias": bias * factors,
        "self_attn.out_proj.weight": outward,
        "self_attn.out_proj.bias": np.zeros(d),
    }


def _feed_forward(layout: Layout, layer: PlannedLayer) -> dict[str, Array]:
    reads: list[Read] = []
    factors, outward = np.full(layout.hidden, _HIDDEN), np.zeros((layout.width, layout.hidden))
    starts: dict[Atom, int] = {}
    for gate in layer.gates:
        starts[gate] = len(reads)
        reads += [layout.read(gate, neuron) for neuron in gate.neurons]
        if isinstance(gate, Step):  # the two matrices share its gain
            factors[starts[gate] : len(reads)] /= 1 << ((gate.gain - 1).bit_length() + 1) // 2
    for channel in layer.written:
        for atom, c in channel.form.terms.items():
            if isinstance(atom, Gadget):
                for index, neuron in enumerate(atom.neurons, starts[atom]):
                    outward[channel.slot, index] = c * neuron.sign / worth(layout, channel)
    if layer.erased:
        # A stored x is under twice the ceiling c in size, so x = relu(x + 2c) - relu(2c).
        outward[[old.slot for old in layer.erased], len(reads)] = 1 / worth(layout, layout.ceiling)
        reads.append({layout.ceiling: 2})
        for old in layer.erased:
            outward[old.slot, len(reads)] = -1 / worth(layout, old)
            reads.append({old: 1, layout.ceiling: 2 * old.scale})
    inward, bias = _rows(layout, dict(enumerate(reads)), layout.hidden)
    return {
        "linear1.weight": inward * factors[:, None],
        "linear1.bias": bias * factors,
        "linear2.weight": outward / factors,
        "linear2.bias": np.zeros(layout.width),
    }
