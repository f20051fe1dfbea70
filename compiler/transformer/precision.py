"""How many significand bits make the model right on every string up to `max_length`.

This is a forward error analysis of the plan, for any order of summation. An error E stands for
E · 2⁻ᵖ units at p bits. The model is right if no channel, step input or logit is off by 1/3; the
bound asks for 1/4, and the difference covers the terms of second order.
"""

from fologic.compiler.transformer.gates import Gadget, Neuron, Switch, barrier
from fologic.compiler.transformer.layout import Channel, FeedForward, Layout, Read

# Reading one channel rounds up to 4 times in LayerNorm, once in its weight, and once more for the
# empty channel that cancels the mean. Each further channel adds one rounding.
_ROUNDINGS_A_READ = 6
# A stored value and the mean are each at most 5/4, and the mean is read twice.
_SWELL = 4
# In the softmax, the division and the output projection, besides one for each position.
_ROUNDINGS_AN_AVERAGE = 10
_LEAST_BITS = 12  # one more than float16, whose range is too small for the stream


def bits_needed(layout: Layout, max_length: int) -> int:
    errors = _Errors(layout)
    for block in layout.blocks[: layout.counting]:
        errors.feed_forward(block)
    errors.average(max_length + 1)
    for block in layout.blocks[layout.counting :]:
        errors.feed_forward(block)
    reads = [layout.reads[logit] for logit in layout.logits]
    logits = [errors.carried(read) + _noise(read) for read in reads]
    worst = max(*logits, *errors.of.values(), errors.at_steps)
    return max((4 * worst - 1).bit_length(), _LEAST_BITS)


def _noise(read: Read) -> int:
    """What rounding adds to a read."""
    size = sum(abs(c) * channel.scale for channel, c in read.items())
    return _SWELL * (len(read) + _ROUNDINGS_A_READ) * size


class _Errors:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        # Two embeddings are rounded, and then their sum.
        self.of = {channel: 3 * channel.scale for channel in layout.embedded}
        self.at_steps = 0

    def carried(self, read: Read) -> int:
        """The error that a read inherits from its channels."""
        return sum(abs(c) * self.of[channel] for channel, c in read.items())

    def average(self, n: int) -> None:
        """Each of n positions brings its own error, and each addition rounds the sum so far."""
        layout = self.layout
        for total, summand in [(layout.unit, layout.is_token), *layout.summands.items()]:
            # The unit is the average of 1 - is_token, and that 1 is a second term to read.
            read = {summand: 2 if total is layout.unit else 1}
            mass = sum(abs(c) * max(-a.low, a.high) for a, c in total.form.terms.items()) or 1
            each = self.carried(read) + _noise(read)
            self.of[total] = n * each + (n + _ROUNDINGS_AN_AVERAGE) * mass

    def feed_forward(self, block: FeedForward) -> None:
        errors = {gate: self._gate(gate, block.unit) for gate in block.gates}
        heights = {g: sum(_height(g, neuron) for neuron in g.neurons) for g in block.gates}
        for channel in block.written:
            gates = {a: abs(c) for a, c in channel.form.terms.items() if isinstance(a, Gadget)}
            error = self.of.get(channel, 0) + sum(c * errors[g] for g, c in gates.items())
            # The sum takes in the slot's old value, and two neurons if that is erased.
            terms = sum(len(gate.neurons) for gate in gates) + 4
            mass = sum(c * heights[gate] for gate, c in gates.items()) + 7 * channel.scale
            if channel.replaces:
                error += _noise({channel: 3, block.unit: 2 * channel.scale})
            self.of[channel] = error + terms * mass

    def _gate(self, gate: Gadget, unit: Channel) -> int:
        inputs = [self.carried(self.layout.reads[form]) for form in gate.inputs]
        noise = sum(_noise(self.layout.read(gate, neuron, unit)) for neuron in gate.neurons)
        if isinstance(gate, Switch):
            # The branch that is not taken gives exactly 0.
            condition = inputs[0] + self.of[unit]
            branches = zip(gate.inputs[1:], inputs[1:], strict=True)
            return noise + max(error + barrier(form) * condition for form, error in branches)
        # The neurons of a step read the same input, so its error cancels, leaving 0 or the unit.
        self.at_steps = max(self.at_steps, inputs[0] + self.of[unit] + noise)
        return self.of[unit] + noise


def _height(gate: Gadget, neuron: Neuron) -> int:
    """The most that a neuron gives, with room for its error."""
    pairs = zip(neuron.coefficients, gate.inputs, strict=True)
    return 1 + max(0, neuron.constant + sum(max(c * f.low, c * f.high) for c, f in pairs))
