"""Named channels, and affine functions of them. Every weight of a graft is one of these."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

Numbers = Tensor | Sequence[float] | Sequence[Sequence[float]] | float


def tensor(numbers: Numbers) -> Tensor:
    return torch.as_tensor(numbers, dtype=torch.float64)


class Vector:
    """A vector, Σ matrix @ channel + constant. One with a single row broadcasts, as in torch."""

    def __init__(self, terms: Mapping["Channel", Tensor], constant: Tensor) -> None:
        self._terms, self.constant = terms, constant

    @property
    def terms(self) -> Mapping["Channel", Tensor]:
        return self._terms

    def __len__(self) -> int:
        return len(self.constant)

    def __add__(self, other: "Vector | Numbers") -> "Vector":
        other = as_vector(other)
        constant = self.constant + other.constant
        terms: dict[Channel, Tensor] = {}
        for channel, matrix in [*self.terms.items(), *other.terms.items()]:
            matrix = matrix.expand(len(constant), -1)
            terms[channel] = terms[channel] + matrix if channel in terms else matrix
        return Vector(terms, constant)

    def __mul__(self, factors: Numbers) -> "Vector":
        """Each row times its factor."""
        column = tensor(factors).reshape(-1, 1)
        terms = {channel: matrix * column for channel, matrix in self.terms.items()}
        return Vector(terms, self.constant * column[:, 0])

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Vector":
        return self * -1

    def __sub__(self, other: "Vector | Numbers") -> "Vector":
        return self + -as_vector(other)

    def __rsub__(self, other: Numbers) -> "Vector":
        return -self + other

    def __rmatmul__(self, left: Tensor) -> "Vector":
        terms = {channel: left @ matrix for channel, matrix in self.terms.items()}
        return Vector(terms, left @ self.constant)

    def __getitem__(self, rows: int | slice) -> "Vector":
        chosen = [rows] if isinstance(rows, int) else rows
        terms = {channel: matrix[chosen] for channel, matrix in self.terms.items()}
        return Vector(terms, self.constant[chosen])

    def sum(self) -> "Vector":
        return tensor([[1] * len(self)]) @ self

    def mean(self) -> "Vector":
        return self.sum() * (1 / len(self))

    def centred(self) -> "Vector":
        return self - self.mean()


class Channel(Vector):
    """A value that the network holds, in these `slots` of a vector, multiplied by `scale`."""

    def __init__(self, name: str, slots: Sequence[int], scale: float = 1) -> None:
        self.name, self.slots, self.scale = name, list(slots), scale
        self.constant = tensor([0] * len(slots))

    @property
    def terms(self) -> Mapping["Channel", Tensor]:
        return {self: torch.eye(len(self), dtype=torch.float64)}

    def __rmatmul__(self, left: Tensor) -> Vector:
        return Vector({self: left}, tensor([0] * len(left)))

    def __repr__(self) -> str:
        return f"Channel({self.name!r})"

    def at_scale(self, scale: float) -> "Channel":
        """The same slots, after a LayerNorm has changed their size."""
        return Channel(self.name, self.slots, scale)


def as_vector(value: Vector | Numbers) -> Vector:
    return value if isinstance(value, Vector) else Vector({}, tensor(value).reshape(-1))


def stack(*parts: Vector | Numbers) -> Vector:
    """One vector, of the rows of each part in turn."""
    vectors = [*map(as_vector, parts)]
    terms = [vector.terms for vector in vectors]
    return Vector(
        {
            channel: torch.cat(
                [
                    own.get(channel, tensor(0).expand(len(vector), len(channel)))
                    for vector, own in zip(vectors, terms, strict=True)
                ]
            )
            for channel in dict.fromkeys(channel for own in terms for channel in own)
        },
        torch.cat([vector.constant for vector in vectors]),
    )
