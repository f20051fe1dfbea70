"""The sizes of a fixed-point encoder, and the constants of its arithmetic."""

from dataclasses import asdict, dataclass

from fologic.errors import FologicError, LimitError

MAX_SCORE = 3  # attention scores lie in ±3, so attention weights run from 1 to 64

# Within these, every sum is an integer far below 2⁵³, which float64 holds exactly.
_LARGEST = {"layers": 8, "width": 128, "heads": 128, "hidden": 512, "period": 256, "bits": 8}
_MOST_EMBEDDED = 20_000_000


@dataclass(frozen=True, kw_only=True)
class Shape:
    layers: int = 1
    width: int = 8
    heads: int = 2
    hidden: int = 16  # units of each feed-forward block
    period: int = 1  # of the position embeddings
    bits: int = 4  # of each weight and each rounded activation, with the sign

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            least = 3 if name == "bits" else 1
            if type(value) is not int or value < least:
                raise FologicError(f"{name} is {value!r}, but must be an integer from {least} up")
            if value > _LARGEST[name]:
                raise LimitError(f"{name} is {value}, and the limit is {_LARGEST[name]}")
        if self.width % self.heads:
            raise FologicError(f"{self.heads} heads do not divide the width {self.width}")

    @property
    def one(self) -> int:
        """The integer that stands for 1.0."""
        return 2 ** (self.bits - 2)

    @property
    def top(self) -> int:
        """Weights and rounded activations lie in ±top."""
        return 2 ** (self.bits - 1) - 1

    def footprint(self, classes: int) -> int:
        """About how many values a layer holds at once, for a string with that many classes."""
        return classes * (self.width + (self.layers > 1) * (self.heads * classes + self.hidden))

    def tensors(self, symbols: int, outputs: int) -> dict[str, tuple[int, ...]]:
        """The name and size of each tensor of weights."""
        width, hidden = self.width, self.hidden
        if (embedded := symbols * self.period * width) > _MOST_EMBEDDED:
            raise LimitError(
                f"symbols × period × width is {embedded:,}, and the limit is {_MOST_EMBEDDED:,}"
            )
        block = dict.fromkeys(["query", "key", "value", "mix"], (width, width))
        block |= {"up": (hidden, width), "down": (width, hidden)}
        matrices = {f"{name}{n}": block[name] for n in range(self.layers) for name in block}
        matrices["readout"] = (outputs, width)
        return (
            {"cls": (1, width), "symbols": (symbols, width), "positions": (self.period, width)}
            | {f"{name}_weight": size for name, size in matrices.items()}
            | {f"{name}_bias": size[:1] for name, size in matrices.items()}
        )
