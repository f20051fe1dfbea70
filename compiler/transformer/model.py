"""A stock `nn.TransformerEncoder` between two embeddings and a linear read-out."""

from collections.abc import Sequence
from copy import deepcopy
from math import log2
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from fologic.batch.vocabulary import Strings
from fologic.compiler.alphabet import Alphabet
from fologic.compiler.devices import Device
from fologic.compiler.saved import Config, load_model, save_model
from fologic.errors import FologicError, LimitError
from fologic.files import PathLike

KIND, VERSION = "compiled", 1

_BLOCK_ACTIVATIONS = 1 << 20  # the linear-time path works on this many at a time


class Channel(NamedTuple):
    """What a slot of the residual stream holds from the point `first` to the point `last`.

    Point 0 is the embedding, 2l + 1 follows the attention of layer l, and 2l + 2 the whole layer.
    """

    slot: int
    first: int
    last: int
    scale: float  # times the slot, and after counting times n + 1, it is the label's value
    label: str


class Transformer(nn.Module):
    """Made by `to_transformer` or `load`. The CLS position comes first, and starts as zeros."""

    def __init__(self, config: Config) -> None:
        """A model with no weights yet: `load_state_dict(..., assign=True)` supplies them."""
        super().__init__()
        self.config = config
        self.alphabet = Alphabet(config["alphabet"], open=config["open"])
        self.max_length: int = config["max_length"]
        self.bits: int = config["bits"]
        self.layers: int = config["layers"]
        self.width: int = config["layer"]["d_model"]
        self.counting_layer: int = config["counting_layer"]
        self.is_classifier: bool = config["outputs"] > 1
        self.channels = [Channel(**channel) for channel in config["channels"]]
        self.definitions: str = config["definitions"]
        with torch.device("meta"):
            self.symbols = nn.Parameter(torch.empty(len(self.alphabet), self.width))
            self.positions = nn.Parameter(torch.empty(config["positions"], self.width))
            layer = nn.TransformerEncoderLayer(**config["layer"])
            self.encoder = nn.TransformerEncoder(layer, self.layers, enable_nested_tensor=False)
            self.readout = nn.Linear(self.width, config["outputs"], bias=False)
        self.requires_grad_(False).eval()

    @classmethod
    def load(cls, folder: PathLike, *, device: Device = None) -> Self:
        return load_model(folder, cls, kind=KIND, version=VERSION, device=device)

    def save(self, folder: PathLike) -> None:
        check_dtype(self.dtype, self.bits, self.max_length)
        save_model(self, folder, kind=KIND, version=VERSION, config=self.config)

    @property
    def dtype(self) -> torch.dtype:
        return self.symbols.dtype

    @property
    def device(self) -> torch.device:
        return self.symbols.device

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())

    def summary(self) -> dict[str, Any]:
        return {
            "layers": self.layers,
            "width": self.width,
            "hidden": self.config["layer"]["dim_feedforward"],
            "parameters": self.parameter_count,
            "dtype": str(self.dtype).removeprefix("torch."),
            "bits": self.bits,
            "max_length": self.max_length,
        }

    def forward(self, tokens: Any, lengths: Any = None) -> Tensor:
        """Logits [batch], or [batch, 3] for a classifier, from the stock forward pass."""
        tokens, lengths = self._checked(tokens, lengths)
        with torch.autocast(self.device.type, enabled=False):
            return self._exact().unchecked(tokens, lengths).to(self.dtype)

    def linear_time(self, tokens: Any, lengths: Any = None) -> Tensor:
        """The same logits, in time and memory that grow linearly with the length."""
        tokens, lengths = self._checked(tokens, lengths)
        if lengths is None:
            lengths = torch.full((len(tokens),), tokens.shape[1], device=self.device)
        inside = torch.arange(tokens.shape[1], device=self.device) < lengths[:, None]
        return self._exact()._from_cls(tokens[inside], lengths).to(self.dtype)

    def logits(self, strings: Strings, *, first_row: int = 0) -> Tensor:
        """`linear_time` on strings: each a str of characters, or a list of tokens."""
        flat = self.alphabet.flatten(strings, first_row=first_row)
        tokens, lengths = map(torch.tensor, flat)
        self._check_lengths(lengths, first_row)
        found = self._exact()._from_cls(tokens.to(self.device), lengths.to(self.device))
        return found.to(self.dtype)

    def accepts(self, strings: Strings) -> Tensor:
        return self.logits(strings) > 0

    def embed(self, tokens: Tensor) -> Tensor:
        """The encoder's input, [batch, 1 + length, width], for tokens that are all valid."""
        places = torch.arange(tokens.shape[1], device=tokens.device) % len(self.positions)
        embedded = functional.embedding(tokens.long(), self.symbols) + self.positions[places]
        return functional.pad(embedded, (0, 0, 1, 0))

    def unchecked(self, tokens: Tensor, lengths: Tensor | None = None) -> Tensor:
        """`forward` for valid input on the model's device. It never waits for the device."""
        padding = None
        if lengths is not None:
            padding = torch.arange(tokens.shape[1] + 1, device=tokens.device) > lengths[:, None]
            tokens = tokens.masked_fill(padding[:, 1:], 0)
        return self.read_out(self.encoder(self.embed(tokens), src_key_padding_mask=padding)[:, 0])

    def read_out(self, cls: Tensor) -> Tensor:
        logits = self.readout(cls)
        return logits if self.is_classifier else logits[:, 0]

    def _from_cls(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """The logits of strings that are laid end to end.

        Uniform attention is a mean, and only the counting layer's has values. So CLS is the only
        position that matters after it, and before it each (symbol, position) pair is done once.
        """
        period, starts = len(self.positions), lengths.cumsum(0) - lengths
        pairs = tokens.long()
        if period > 1:
            places = torch.arange(len(tokens), device=self.device)
            places -= starts.repeat_interleave(lengths, output_size=len(tokens))
            pairs = pairs * period + places % period
        if len(self.symbols) * period <= len(pairs) // 16:
            distinct = torch.arange(len(self.symbols) * period, device=self.device)
        else:
            distinct, pairs = pairs.unique(return_inverse=True)

        layers: Sequence[Any] = list(self.encoder.layers)
        before, after = layers[: self.counting_layer], layers[self.counting_layer :]
        attention = after[0].self_attn
        weight, bias = attention.in_proj_weight.chunk(3)[2], attention.in_proj_bias.chunk(3)[2]
        rows = max(64, _BLOCK_ACTIVATIONS // max(after[0].linear1.weight.shape))

        def values(block: Tensor) -> Tensor:
            x = _feed_forward(
                before, self.symbols[block // period] + self.positions[block % period]
            )
            return functional.linear(after[0].norm1(x), weight, bias)

        def logits(means: Tensor) -> Tensor:
            return self.read_out(_feed_forward(after, attention.out_proj(means)))

        with torch.autocast(self.device.type, enabled=False):
            table = torch.cat([values(block) for block in distinct.split(rows)])
            totals = functional.embedding_bag(pairs, table, starts, mode="sum") + bias  # of CLS
            means = totals / (lengths[:, None] + 1)
            return torch.cat([logits(block) for block in means.split(rows)])

    def _checked(self, tokens: Any, lengths: Any) -> tuple[Tensor, Tensor | None]:
        tokens, lengths = self.alphabet.check(tokens, lengths)
        if tokens.shape[1] > self.max_length:
            full = torch.full((len(tokens),), tokens.shape[1])
            self._check_lengths(full if lengths is None else lengths)
            tokens = tokens[:, : self.max_length]
        return tokens.to(self.device), None if lengths is None else lengths.to(self.device)

    def _check_lengths(self, lengths: Tensor, first_row: int = 0) -> None:
        for row in (lengths > self.max_length).nonzero()[:1, 0].tolist():
            raise LimitError(
                f"row {first_row + row} has {int(lengths[row]):,} tokens, but the model was "
                f"compiled for at most {self.max_length:,}; compile it with a larger max_length"
            )

    def _exact(self) -> Self:
        """The model, or a float64 copy while torch is set to multiply float32 with fewer bits."""
        check_dtype(self.dtype, self.bits, self.max_length)
        backend: Any = torch.backends.cuda if self.device.type == "cuda" else torch.backends.mkldnn
        if self.dtype == torch.float32 and backend.matmul.fp32_precision not in ("none", "ieee"):
            return deepcopy(self).double()
        return self


def _feed_forward(layers: Sequence[Any], x: Tensor) -> Tensor:
    for layer in layers:
        x = x + layer.linear2(layer.activation(layer.linear1(layer.norm2(x))))
    return x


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
