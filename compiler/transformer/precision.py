"""How many significand bits make the model right on every string up to `max_length`.

This is a forward error analysis of the plan, for any order of summation. An error E stands for
E · 2⁻ᵖ times the layout's ceiling, at p bits. The model is right if no channel, step input, score
or logit is off by 1/3 of its unit. The bound asks for 1/4, and the difference covers the terms of
second order, and the variance in LayerNorm, which with no boost is under a quarter of one rounding.
"""

from math import log2

import torch

from fologic.compiler.transformer.gates import Form, Gadget, Neuron, Step, barrier
from fologic.compiler.transformer.layout import BIAS, Layout, PlannedHead, PlannedLayer, Read
from fologic.errors import FologicError, LimitError

# Reading one channel rounds up to 4 times in LayerNorm, once in its weight, and once more for the
# empty channel that cancels the mean. Each further channel adds one rounding.
_ROUNDINGS_A_READ = 6
# A stored value and the mean are each at most 5/4, and the mean is read twice.
_SWELL = 4
# In the softmax, the division and the output projection, besides one for each position.
_ROUNDINGS_A_HEAD = 10
# In scaling a query and a key, in their two products, and in the sum of those.
_ROUNDINGS_A_SCORE = 8
_LEAST_BITS = 12  # one more than float16, whose range is too small for LayerNorm's eps


def bits_needed(layout: Layout, max_length: int) -> int:
    errors = _Errors(layout, max_length)
    for layer in layout.layers:
        for head in layer.heads:
            errors.attend(head)
        errors.feed_forward(layer)
    for logit in layout.logits:
        errors.require(logit, errors.of_read(layout.reads[logit]))
    for channel, error in errors.of.items():
        errors.require(channel.form, error)
    return max((4 * errors.worst - 1).bit_length(), _LEAST_BITS)


def significand_bits(dtype: torch.dtype) -> int:
    return 1 - int(log2(torch.finfo(dtype).eps))


def check_dtype(dtype: torch.dtype, bits: int, max_length: int) -> None:
    if not isinstance(dtype, torch.dtype) or not dtype.is_floating_point:
        raise FologicError(f"dtype is torch.float32 or torch.float64, not {dtype!r}")
    if significand_bits(dtype) < bits:
        fits = bits <= significand_bits(torch.float64)
        raise LimitError(
            f"{str(dtype).removeprefix('torch.')} is too narrow: at max_length {max_length:,} the "
            f"model needs {bits} bits of precision, and it has {significand_bits(dtype)}; "
            + ("use a wider dtype, or " if fits else "use smaller coefficients, or ")
            + "a smaller max_length"
        )


def _noise(read: Read) -> int:
    """What rounding adds to a read."""
    size = sum(abs(c) * channel.scale for channel, c in read.items() if channel is not BIAS)
    return (len(read) + _ROUNDINGS_A_READ) * (_SWELL * size + abs(read.get(BIAS, 0)))


class _Errors:
    def __init__(self, layout: Layout, max_length: int) -> None:
        self.layout, self.max_length = layout, max_length
        # Two embeddings are rounded, and then their sum.
        embedded = (channel for channel in layout.channels if channel.first < layout.unit.first)
        self.of = {BIAS: 0} | {channel: 3 * channel.scale for channel in embedded}
        self.worst = 0  # in the unit of the value that has it

    def require(self, form: Form, error: int) -> None:
        """The form must be known to within its unit, which may be less than the ceiling."""
        fine = form.averaged and self.layout.causal
        self.worst = max(self.worst, error * (self.max_length + 1 if fine else 1))

    def carried(self, read: Read) -> int:
        """The error that a read inherits from its channels."""
        return sum(abs(c) * self.of[channel] for channel, c in read.items())

    def of_read(self, read: Read) -> int:
        return self.carried(read) + _noise(read)

    def attend(self, head: PlannedHead) -> None:
        """Each of n positions brings its own error, and each addition rounds the sum so far."""
        layout, n = self.layout, self.max_length + 1
        if head.offset:
            self._find(head.offset)
        for channel in head.written:
            each = self.of_read(layout.reads[layout.summands[channel]])
            mass = sum(abs(c) * atom.size for atom, c in channel.form.terms.items()) or 1
            # Where one position gives all of the sum, the others add nothing to round.
            additions = 1 if head.offset or (layout.causal and channel is layout.unit) else n
            error = each * (1 if layout.causal else n) + (additions + _ROUNDINGS_A_HEAD) * mass
            self.of[channel] = self.of.get(channel, 0) + error

    def _find(self, offset: int) -> None:
        """The score 2tj - j² is whole. If its best leads by 1/3, the rest weigh under 2⁻⁶⁰."""
        layout, n = self.layout, self.max_length
        place, square = (self.of_read(layout.reads[form]) for form in layout.place)
        product = self.of_read(layout.query(offset)) * n + 2 * n * place
        self.require(layout.place[1], product + square + _ROUNDINGS_A_SCORE * 3 * n * n)

    def feed_forward(self, layer: PlannedLayer) -> None:
        errors = {gate: self._gate(gate) for gate in layer.gates}
        heights = {g: sum(_height(g, neuron) for neuron in g.neurons) for g in layer.gates}
        # The variance scales all that the block writes. After a boost it has no bias to upset.
        shrinking = self.layout.boost**2 // 4
        for channel in layer.erased.values():
            noise = _noise({channel: 3, self.layout.ceiling: 2 * channel.scale})
            self.of[channel] = noise + shrinking * channel.scale
        for channel in dict.fromkeys([*layer.written, *layer.erased.values()]):
            gates = {a: abs(c) for a, c in channel.form.terms.items() if isinstance(a, Gadget)}
            error = self.of.get(channel, 0) + sum(c * errors[g] for g, c in gates.items())
            # The sum takes in the slot's old value, and two neurons if that is erased.
            terms = sum(len(gate.neurons) for gate in gates) + 4
            mass = sum(c * heights[gate] for gate, c in gates.items()) + 7 * channel.scale
            self.of[channel] = (
                error + terms * mass + shrinking * channel.scale * channel.form.averaged
            )

    def _gate(self, gate: Gadget) -> int:
        layout = self.layout
        first, *others = (self.carried(layout.reads[form]) for form in gate.inputs)
        first += self.of[layout.unit_of(gate.inputs[0])]
        noise = sum(_noise(layout.read(gate, neuron)) for neuron in gate.neurons)
        if isinstance(gate, Step):
            # Its neurons read the same input, so that error cancels, leaving 0 or the unit.
            self.require(gate.inputs[0], first + sum(others) + -(-noise // gate.gain))
            return noise + (self.of[layout.unit] if gate.averaged else 0)
        # The branch of a switch that is not taken gives exactly 0.
        branches = zip(gate.inputs[1:], others, strict=True)
        return noise + max(error + barrier(form) * first for form, error in branches)


def _height(gate: Gadget, neuron: Neuron) -> int:
    """The most that a neuron gives, with room for its error."""
    high, size = neuron.constant, abs(neuron.constant)
    for c, form in zip(neuron.coefficients, gate.inputs, strict=True):
        high += c * (form.high if c > 0 else form.low)
        size += abs(c) * form.size
    return 1 + max(0, min(high, size))
