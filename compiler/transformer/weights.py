"""From a plan to the tensors of a `Transformer`.

The residual stream is kept so small that its variance vanishes beside LayerNorm's eps. LayerNorm
then subtracts the mean and multiplies by 1/√eps, and each read undoes both: it divides by that
gain, and subtracts the empty reference slot, which holds nothing but minus the mean.
"""

from collections.abc import Iterator

import numpy as np

from fologic.batch.rows import Array
from fologic.compiler.transformer.gates import Atom, Gadget
from fologic.compiler.transformer.layout import REFERENCE, UNIT, FeedForward, Layout, Read
from fologic.compiler.transformer.lowering import Lowering, OfPosition, OfSymbol

EPS = 2.0**-16  # about 1.5e-5, and its square root is exact
STREAM = 2.0**-37  # the largest value in the stream. STREAM² is below the last bit of EPS.
_NORMED = STREAM / EPS**0.5  # and the same after LayerNorm


def tensors(lowering: Lowering, layout: Layout) -> Iterator[tuple[str, Array]]:
    """The state dict, in float64."""
    symbols = np.zeros((len(lowering.alphabet), layout.width))
    positions = np.zeros((lowering.positions, layout.width))
    for channel in layout.embedded:
        for kind, embedding in ((OfSymbol, symbols), (OfPosition, positions)):
            terms = channel.form.terms.items()
            column = sum(c * np.asarray(a.values, int) for a, c in terms if isinstance(a, kind))
            embedding[:, channel.slot] = column / channel.scale * STREAM
    yield "symbols", symbols
    yield "positions", positions
    for index, block in enumerate(layout.blocks):
        layer = _attention(layout, counts=index == layout.counting) | _feed_forward(layout, block)
        for norm in ("norm1", "norm2"):
            layer |= {
                f"{norm}.weight": np.ones(layout.width),
                f"{norm}.bias": np.zeros(layout.width),
            }
        yield from ((f"encoder.layers.{index}.{name}", array) for name, array in layer.items())
    # The unit is 1/(n + 1), so this factor keeps every logit at least 1 in size.
    reads = [layout.reads[logit] for logit in layout.logits]
    yield "readout.weight", _rows(layout, reads, len(reads)) * (lowering.max_length + 1) / EPS**0.5


def _rows(layout: Layout, reads: list[Read], size: int) -> Array:
    """A matrix that takes the reads from the output of a LayerNorm."""
    matrix = np.zeros((size, layout.width))
    for row, read in zip(matrix, reads, strict=False):
        weights = {channel.slot: c * channel.scale for channel, c in read.items()}
        row[list(weights)] = list(weights.values())
        row[REFERENCE] = -sum(weights.values())
    return matrix / _NORMED


def _attention(layout: Layout, *, counts: bool) -> dict[str, Array]:
    """Queries and keys are zero, so attention is uniform. Only one layer gives it values."""
    d = layout.width
    inward, bias, outward = np.zeros((3 * d, d)), np.zeros(3 * d), np.zeros((d, d))
    if counts:
        # 1 - is_token is 1 at CLS alone, so its average is the unit.
        inward[2 * d + UNIT] = _rows(layout, [{layout.is_token: -1}], 1)
        bias[2 * d + UNIT], outward[UNIT, UNIT] = 1, STREAM
        slots = np.array([total.slot for total in layout.summands], int)
        reads = [{summand: 1} for summand in layout.summands.values()]
        inward[2 * d + slots] = _rows(layout, reads, len(reads))
        outward[slots, slots] = [STREAM / total.scale for total in layout.summands]
    return {
        "self_attn.in_proj_weight": inward,
        "self_attn.in_proj_bias": bias,
        "self_attn.out_proj.weight": outward,
        "self_attn.out_proj.bias": np.zeros(d),
    }


def _feed_forward(layout: Layout, block: FeedForward) -> dict[str, Array]:
    reads: list[Read] = []
    outward = np.zeros((layout.width, layout.hidden))
    starts: dict[Atom, int] = {}
    for gate in block.gates:
        starts[gate] = len(reads)
        reads += [layout.read(gate, neuron, block.unit) for neuron in gate.neurons]
    for channel in block.written:
        for atom, c in channel.form.terms.items():
            if isinstance(atom, Gadget):
                for index, neuron in enumerate(atom.neurons, starts[atom]):
                    outward[channel.slot, index] = c * neuron.sign / channel.scale
    if erased := block.erased:
        # A stored x is under 2 units in size, so x = relu(x + 2) - relu(2).
        outward[[old.slot for old in erased], len(reads)] = 1
        reads.append({block.unit: 2})
        for old in erased:
            outward[old.slot, len(reads)] = -1 / old.scale
            reads.append({old: 1, block.unit: 2 * old.scale})
    return {
        "linear1.weight": _rows(layout, reads, layout.hidden),
        "linear1.bias": np.zeros(layout.hidden),
        "linear2.weight": outward * STREAM,
        "linear2.bias": np.zeros(layout.width),
    }
