"""A stock `nn.TransformerEncoder` between two embeddings and a linear read-out."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from math import log2
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from fologic.batch.strings import Strings, to_indices
from fologic.compiler.runtime.devices import Device
from fologic.compiler.runtime.saving import Config, load_model, save_model
from fologic.compiler.runtime.tokens import TensorAlphabet
from fologic.compiler.transformer.linear import BLOCK_ACTIVATIONS, linear_logits
from fologic.data.files import PathLike
from fologic.errors import FologicError, LimitError

KIND, VERSION = "compiled", 1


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
        self.alphabet = TensorAlphabet(config["alphabet"], open=config["open"])
        self.max_length: int = config["max_length"]
        self.bits: int = config["bits"]
        self.layers: int = config["layers"]
        self.width: int = config["layer"]["d_model"]
        self.hidden: int = config["layer"]["dim_feedforward"]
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

    def channels_at(self, point: int) -> list[Channel]:
        """The channels in use at a point, by slot."""
        return sorted(
            channel for channel in self.channels if channel.first <= point <= channel.last
        )

    def summary(self) -> dict[str, Any]:
        return {
            "layers": self.layers,
            "width": self.width,
            "hidden": self.hidden,
            "parameters": self.parameter_count,
            "dtype": str(self.dtype).removeprefix("torch."),
            "bits": self.bits,
            "max_length": self.max_length,
        }

    def forward(self, tokens: Any, lengths: Any = None) -> Tensor:
        """Logits [batch], or [batch, 3] for a classifier, from the stock forward pass."""
        tokens, lengths = self._checked(tokens, lengths)
        with self.full_precision() as model:
            return model.unchecked(tokens, lengths).to(self.dtype)

    def linear_time(self, tokens: Any, lengths: Any = None) -> Tensor:
        """The same logits, in time and memory that grow linearly with the length."""
        tokens, lengths = self._checked(tokens, lengths)
        if lengths is None:
            lengths = torch.full((len(tokens),), tokens.shape[1], device=self.device)
        inside = torch.arange(tokens.shape[1], device=self.device) < lengths[:, None]
        return self._from_cls(tokens[inside], lengths)

    def logits(self, strings: Strings, *, stock: bool = False, first_row: int = 0) -> Tensor:
        """For strs of characters or lists of tokens: by `linear_time`, or else by `forward`."""
        tokens, lengths = map(torch.tensor, to_indices(self.alphabet, strings, first_row=first_row))
        self._check_lengths(lengths, first_row)
        if not stock or not len(lengths):
            return self._from_cls(tokens.to(self.device), lengths.to(self.device))
        longest = int(lengths.max()) + 1
        rows = max(1, BLOCK_ACTIVATIONS // (longest * max(longest, self.width, self.hidden)))
        pieces = tokens.split(lengths.tolist())
        blocks = (pieces[start : start + rows] for start in range(0, len(pieces), rows))
        padded = (nn.utils.rnn.pad_sequence(list(block), batch_first=True) for block in blocks)
        return torch.cat(list(map(self, padded, lengths.split(rows))))

    def accepts(self, strings: Strings) -> Tensor:
        return self.logits(strings) > 0

    def embed(self, tokens: Tensor) -> Tensor:
        """The encoder's input, [1 + length, batch, width], for tokens that are all valid."""
        embedded = functional.embedding(tokens.T.contiguous().long(), self.symbols)
        if (period := len(self.positions)) > 1:  # otherwise its one row is zeros
            places = torch.arange(tokens.shape[1], device=tokens.device) % period
            embedded = embedded + self.positions[places, None]
        return functional.pad(embedded, (0, 0, 0, 0, 1, 0))

    def unchecked(self, tokens: Tensor, lengths: Tensor | None = None) -> Tensor:
        """`forward` for valid input on the model's device. It never waits for the device."""
        padding = None
        if lengths is not None:
            padding = torch.arange(tokens.shape[1] + 1, device=tokens.device) > lengths[:, None]
            tokens = tokens.masked_fill(padding[:, 1:], 0)
        return self.read_out(self.encoder(self.embed(tokens), src_key_padding_mask=padding)[0])

    def read_out(self, cls: Tensor) -> Tensor:
        logits = self.readout(cls)
        return logits if self.is_classifier else logits[:, 0]

    @contextmanager
    def full_precision(self) -> Iterator[Self]:
        """The model outside autocast, or a float64 copy if torch is set to use TF32 or the like."""
        check_dtype(self.dtype, self.bits, self.max_length)
        backend: Any = torch.backends.cuda if self.device.type == "cuda" else torch.backends.mkldnn
        reduced = backend.matmul.fp32_precision not in ("none", "ieee")
        with torch.autocast(self.device.type, enabled=False):
            yield deepcopy(self).double() if reduced and self.dtype == torch.float32 else self

    def _from_cls(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        with self.full_precision() as model:
            return linear_logits(model, tokens, lengths).to(self.dtype)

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
