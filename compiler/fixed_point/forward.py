"""The encoder's forward pass, over any arithmetic: numbers run it, and terms extract it."""

from typing import Protocol, TypeVar

from fologic.compiler.fixed_point.shape import Shape

Values = TypeVar("Values")  # a vector for each class of positions, of which CLS is the first


class Arithmetic(Protocol[Values]):
    def at_cls(self, stream: Values) -> Values: ...

    def add(self, stream: Values, change: Values) -> Values: ...

    def affine(self, name: str, inputs: Values, unit: int) -> Values:
        """The named weights times the inputs, plus `unit` times their bias."""

    def activate(self, sums: Values, *, relu: bool = False) -> Values:
        """Divide by `one`², round to the nearest integer with halves up, saturate at ±top."""

    def attend(self, queries: Values, keys: Values, values: Values) -> Values:
        """For each query, each head's weighted mean of the values, rounded down."""


def forward(arithmetic: Arithmetic[Values], shape: Shape, stream: Values) -> Values:
    """From the embeddings to the logits. In the stream 1.0 is `one`², and elsewhere `one`."""

    def read(name: str, source: Values, *, relu: bool = False) -> Values:
        return arithmetic.activate(arithmetic.affine(name, source, shape.one**2), relu=relu)

    def write(name: str, activations: Values, target: Values) -> Values:
        return arithmetic.add(target, arithmetic.affine(name, activations, shape.one))

    for n in range(shape.layers):
        # Only CLS is read out, so in the last layer only CLS attends.
        readers = arithmetic.at_cls(stream) if n == shape.layers - 1 else stream
        means = arithmetic.attend(
            read(f"query{n}", readers), read(f"key{n}", stream), read(f"value{n}", stream)
        )
        stream = write(f"mix{n}", means, readers)
        stream = write(f"down{n}", read(f"up{n}", stream, relu=True), stream)
    return arithmetic.affine("readout", stream, shape.one**2)
