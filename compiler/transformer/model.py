"""A stock `nn.TransformerEncoder` between two embeddings and a linear read-out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from fologic.batch.strings import Strings, to_indices
from fologic.compiler.runtime.devices import Device
from fologic.compiler.runtime.saving import Config, load_model, save_model
from fologic.compiler.runtime.tokens import TensorAlphabet, tokenized
from fologic.compiler.transformer.blocks import at_ends, end_to_end, in_blocks, past_ends
from fologic.compiler.transformer.changes import fingerprint, hooked, outline, parts_of
from fologic.compiler.transformer.config import FORMAT
from fologic.compiler.transformer.linear import attends_uniformly, causal_logits, unmasked_logits
from fologic.compiler.transformer.precision import check_dtype, significand_bits
from fologic.data.files import PathLike
from fologic.errors import FologicError, LimitError
from fologic.nli.tokenizers import Tokenizer


class LabelledChannel(NamedTuple):
    """What a slot of the residual stream holds from the point `first` to the point `last`.

    Point 0 is the embedding, 2l + 1 follows the attention of layer l, and 2l + 2 the whole layer.
    """

    slot: int
    first: int
    last: int
    scale: float  # times the slot, it is the label's value
    label: str
    averaged: bool  # if so, that value is divided by the number of positions attended to


class _TokenizingAlphabet(TensorAlphabet):
    """Its `encode` reads a str as the model does."""

    tokenizer: Tokenizer = "characters"

    def encode(self, strings: Strings, *, device: Device = "cpu") -> tuple[Tensor, Tensor]:
        return super().encode(tokenized(strings, self.tokenizer), device=device)


class Transformer(nn.Module):
    """Made by `to_transformer` or `load`. The CLS position comes first, and starts as zeros."""

    def __init__(self, config: Config, labelling: Callable[[], Config] | None = None) -> None:
        """A model with no weights yet: `load_state_dict(..., assign=True)` supplies them.

        Labels take as long as all the rest, so `labelling` may add them when they are first used.
        """
        super().__init__()
        self.config, self._labelling = config, labelling
        self.alphabet = _TokenizingAlphabet(config["alphabet"], open=config["open"])
        self.tokenizer: Tokenizer = config["tokenizer"]
        self.alphabet.tokenizer = self.tokenizer
        self.max_length: int = config["max_length"]
        self.bits: int = config["bits"]
        self.layers: int = config["layers"]
        self.width: int = config["layer"]["d_model"]
        self.heads: int = config["layer"]["nhead"]
        self.hidden: int = config["layer"]["dim_feedforward"]
        self.causal: bool = config["causal"]
        self.counting_layer: int = config["counting_layer"]
        self.is_classifier: bool = config["outputs"] > 1
        if self.counting_layer >= self.layers:
            raise FologicError(f"the counting layer is not among the {self.layers} layers")
        each_layer = [self.heads] * self.layers if self.causal else []
        if self.width % self.heads or [*map(len, config["offsets"])] != each_layer:
            raise FologicError(f"the width or the offsets do not suit layers of {self.heads} heads")
        with torch.device("meta"):
            self.symbols = nn.Parameter(torch.empty(len(self.alphabet), self.width))
            self.positions = nn.Parameter(torch.empty(config["positions"], self.width))
            layer = nn.TransformerEncoderLayer(**config["layer"])
            self.encoder = nn.TransformerEncoder(layer, self.layers, enable_nested_tensor=False)
            self.readout = nn.Linear(self.width, config["outputs"], bias=False)
        self.requires_grad_(False).eval()
        self._outline = outline(parts_of(self))

    @classmethod
    def load(cls, folder: PathLike, *, device: Device = None) -> Self:
        model = load_model(folder, FORMAT, cls, device)
        model.check_precision()
        return model

    def save(self, folder: PathLike) -> None:
        self.check_precision()
        shapes = [
            {name: weights.shape for name, weights in model.state_dict().items()}
            for model in (self, Transformer(self.config))
        ]
        if shapes[0] != shapes[1] or outline(parts_of(self)) != self._outline:
            raise FologicError(
                "the model's modules or their settings were changed, and a folder holds only "
                "the weights of the encoder as it was compiled"
            )
        save_model(self, folder, FORMAT, self._labelled() | {"exact": self.exact})

    @property
    def exact(self) -> bool | None:
        """Whether the weights and modules are the compiler's, for which `bits` is enough.

        It is None if that is not known, as for a folder of format version 1.
        """
        if outline(parts_of(self)) != self._outline or significand_bits(self.dtype) < self.bits:
            return False
        if self.symbols.is_meta:
            return None
        if (compiled := self.config["compiled_sha256"]) is not None:
            return bool(compiled == fingerprint(self.state_dict()))
        finite = all(weights.isfinite().all() for weights in self.parameters())
        return None if finite and attends_uniformly(self) else False

    def check_precision(self) -> None:
        if len(dtypes := {str(weights.dtype) for weights in self.parameters()}) > 1:
            raise FologicError(f"the model's weights mix {' and '.join(sorted(dtypes))}")
        check_dtype(self.dtype, self.bits, self.max_length)

    @property
    def dtype(self) -> torch.dtype:
        return self.symbols.dtype

    @property
    def device(self) -> torch.device:
        return self.symbols.device

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())

    @cached_property
    def channels(self) -> list[LabelledChannel]:
        return [LabelledChannel(**channel) for channel in self._labelled()["channels"]]

    @property
    def definitions(self) -> str:
        """Those of the long parts that several labels share."""
        return str(self._labelled()["definitions"])

    def channels_at(self, point: int) -> list[LabelledChannel]:
        """The channels in use at a point, by slot."""
        return sorted(
            channel for channel in self.channels if channel.first <= point <= channel.last
        )

    def summary(self) -> dict[str, Any]:
        return {
            "layers": self.layers,
            "width": self.width,
            "hidden": self.hidden,
            "heads": self.heads,
            "causal": self.causal,
            "parameters": self.parameter_count,
            "dtype": str(self.dtype).removeprefix("torch."),
            "bits": self.bits,
            "max_length": self.max_length,
            "tokenizer": self.tokenizer,
            "exact": self.exact,
        }

    def forward(self, tokens: Any, lengths: Any = None) -> Tensor:
        """Logits [batch], or [batch, 3] for a classifier, from the stock forward pass."""
        tokens, lengths = self._checked(tokens, lengths)
        with self.full_precision() as model:
            return model.unchecked(tokens, lengths).to(self.dtype)

    def linear_time(self, tokens: Any, lengths: Any = None) -> Tensor:
        """The same logits, in time and memory that grow linearly with the length.

        After a change that only the stock pass would show, such as a hook, it runs that pass.
        """
        return self._logits(*end_to_end(*self._checked(tokens, lengths)))

    def logits(self, strings: Strings, *, stock: bool = False, first_row: int = 0) -> Tensor:
        """For strs or lists of tokens: by `linear_time`, or else by `forward`."""
        return self._logits(*self._indices(strings, first_row), stock=stock)

    def prefixes(self, tokens: Any, lengths: Any = None) -> Tensor:
        """A causal model's logits [batch, length + 1] for every prefix, the empty one first.

        They come from the stock forward pass, and are NaN past the end of a row.
        """
        self._expect_causal()
        tokens, lengths = self.alphabet.batch(tokens, lengths)
        with self.full_precision() as model:
            logits = model.unchecked_prefixes(*self._checked(tokens, lengths)).to(self.dtype)
        cut = tokens.shape[1] + 1 - logits.shape[1]  # padding past max_length
        return functional.pad(logits.movedim(1, -1), (0, cut), value=torch.nan).movedim(-1, 1)

    def prefix_logits(self, strings: Strings, *, stock: bool = False) -> Tensor:
        """The same for strs or lists of tokens: in linear time, or else by `prefixes`."""
        if rows := self.prefix_rows(strings, stock=stock):
            return nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=torch.nan)
        return self.read_out(self.symbols[:0, None])

    def prefix_rows(
        self, strings: Strings, *, stock: bool = False, first_row: int = 0
    ) -> list[Tensor]:
        """`prefix_logits` with no padding."""
        self._expect_causal()
        tokens, lengths = self._indices(strings, first_row)
        if stock or not self._is_linear():
            blocks = in_blocks(self.prefixes, tokens, lengths, self._stock_activations)
        else:
            blocks = in_blocks(self._linear_prefixes, tokens, lengths, self._linear_activations)
        padded = dict(
            pair for rows, logits in blocks for pair in zip(rows.tolist(), logits, strict=True)
        )
        return [padded[row][: length + 1] for row, length in enumerate(lengths.tolist())]

    def accepts(self, strings: Strings) -> Tensor:
        return self.logits(strings) > 0

    def embed(self, tokens: Tensor, skipped: int = 0) -> Tensor:
        """The encoder's input, [1 + length, batch, width], for valid tokens after `skipped`."""
        embedded = functional.embedding(tokens.T.contiguous().long(), self.symbols)
        positions: Tensor = self.positions
        if (period := len(positions)) > 1:
            places = torch.arange(skipped, skipped + tokens.shape[1], device=tokens.device)
            positions = positions[places % period]
        embedded = embedded + positions[:, None]
        return functional.pad(embedded, (0, 0, 0, 0, 1, 0))

    def unchecked(self, tokens: Tensor, lengths: Tensor | None = None) -> Tensor:
        """`forward` for valid input on the model's device. It never waits for the device."""
        if self.causal:
            return at_ends(self.unchecked_prefixes(tokens, lengths), lengths)
        padding = None
        if lengths is not None:
            padding = past_ends(tokens, lengths)
            tokens = tokens.masked_fill(padding[:, 1:], 0)
        return self.read_out(self.encoder(self.embed(tokens), src_key_padding_mask=padding)[0])

    def unchecked_prefixes(self, tokens: Tensor, lengths: Tensor | None = None) -> Tensor:
        """`prefixes` likewise. Padding comes last, so the causal mask hides it."""
        size = tokens.shape[1] + 1
        mask = self.symbols.new_full((size, size), -torch.inf).triu(1)
        encoder = partial(self.encoder, mask=mask, is_causal=True)
        return self._at_prefixes(lambda t: self.read_out(encoder(self.embed(t))), tokens, lengths)

    def read_out(self, stream: Tensor) -> Tensor:
        logits = self.readout(stream)
        return logits if self.is_classifier else logits[..., 0]

    @contextmanager
    def full_precision(self) -> Iterator[Self]:
        """The model outside autocast, or a float64 copy if torch is set to use TF32 or the like."""
        check_dtype(self.dtype, self.bits, self.max_length)
        backend: Any = torch.backends.cuda if self.device.type == "cuda" else torch.backends.mkldnn
        reduced = backend.matmul.fp32_precision not in ("none", "ieee")
        # CUDA's fused attention may use TF32 whatever torch is set to.
        unfused = sdpa_kernel(SDPBackend.MATH) if self.device.type == "cuda" else nullcontext()
        with torch.autocast(self.device.type, enabled=False), unfused:
            yield deepcopy(self).double() if reduced and self.dtype == torch.float32 else self

    def _logits(self, tokens: Tensor, lengths: Tensor, *, stock: bool = False) -> Tensor:
        """For valid strings that are laid end to end in `tokens`."""
        if not len(lengths):
            return self.read_out(self.symbols[:0])
        if stock or not self._is_linear():
            blocks = in_blocks(self, tokens, lengths, self._stock_activations)
        elif self.causal:
            blocks = in_blocks(self._linear_ends, tokens, lengths, self._linear_activations)
        else:
            with self.full_precision() as model:
                return unmasked_logits(model, tokens, lengths).to(self.dtype)
        rows, logits = map(torch.cat, zip(*blocks, strict=True))
        return logits[rows.argsort()]

    def _linear_ends(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        return at_ends(self._linear_prefixes(tokens, lengths), lengths)

    def _linear_prefixes(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        with self.full_precision() as model:
            logits = model._at_prefixes(partial(causal_logits, model), tokens, lengths)
        return logits.to(self.dtype)

    def _at_prefixes(
        self, run: Callable[[Tensor], Tensor], tokens: Tensor, lengths: Tensor | None
    ) -> Tensor:
        if lengths is None:
            return run(tokens).transpose(0, 1)
        past = past_ends(tokens, lengths)
        logits = self._at_prefixes(run, tokens.masked_fill(past[:, 1:], 0), None)
        return logits.masked_fill(past[..., None] if self.is_classifier else past, torch.nan)

    def _linear_activations(self, length: int) -> int:
        return (length + 1) * max(self.width, self.hidden)

    def _stock_activations(self, length: int) -> int:
        return max(self._linear_activations(length), self.heads * (length + 1) ** 2)

    def _is_linear(self) -> bool:
        parts = parts_of(self)
        if outline(parts) != self._outline or hooked(parts):
            return False
        # Only with the compiler's weights is it known where a head with an offset looks.
        return (
            bool(self.exact) if any(map(any, self.config["offsets"])) else attends_uniformly(self)
        )

    def _labelled(self) -> Config:
        if self._labelling is not None:
            self.config, self._labelling = self.config | self._labelling(), None
        return self.config

    def __getstate__(self) -> Any:
        self._labelled()  # a copy or a pickle holds the labels, and not the circuit
        return super().__getstate__()  # type: ignore[no-untyped-call]

    def _expect_causal(self) -> None:
        if not self.causal:
            raise FologicError(
                "this model judges only whole strings; for every prefix, compile it with "
                "--causal, or causal=True"
            )

    def _indices(self, strings: Strings, first_row: int) -> tuple[Tensor, Tensor]:
        """The strings' tokens end to end, and their lengths."""
        rows = tokenized(strings, self.tokenizer)
        tokens, lengths = map(torch.tensor, to_indices(self.alphabet, rows, first_row=first_row))
        self._check_lengths(lengths, first_row)
        return tokens.to(self.device), lengths.to(self.device)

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


def expect_compiled(model: object) -> None:
    if not isinstance(model, Transformer):
        raise FologicError(f"expected a compiled model, but found a {type(model).__name__}")
