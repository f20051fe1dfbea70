"""A fixed-point encoder that runs on strings, and its folder."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any, TypedDict

import torch
from torch import Tensor, nn

from fologic.batch.strings import Strings, as_rows
from fologic.compiler.fixed_point.bags import to_bags
from fologic.compiler.fixed_point.numeric import Numeric, labels_of
from fologic.compiler.fixed_point.shape import Shape
from fologic.compiler.runtime.devices import Device
from fologic.compiler.runtime.saving import Config, Format, load_model, save_model
from fologic.compiler.runtime.tokens import tokenized
from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.alphabet import Alphabet
from fologic.logic.classifier import LABELS
from fologic.nli.tokenizers import Tokenizer, pick_tokenizer

_ROWS_AT_ONCE = 4096


class _Config(TypedDict):
    shape: dict[str, int]
    classifier: bool
    tokenizer: Tokenizer
    alphabet: list[str]


def _from_version_1(config: Config) -> Config:
    symbols = config["alphabet"]
    tokenizer = pick_tokenizer(None, symbols, classifier=False, words=config["words"])
    return config | {"tokenizer": tokenizer}


FORMAT = Format("fixed-point", _Config, upgrades=[_from_version_1])


class FixedPointEncoder(nn.Module):
    """It reads strings of any length. Nothing attends to a symbol outside its alphabet.

    Its weights are int8 buffers, named by `shape.tensors`. Set them with `load_state_dict`.
    """

    def __init__(
        self,
        shape: Shape,
        alphabet: Iterable[str],
        *,
        classifier: bool = False,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        super().__init__()
        if not isinstance(shape, Shape):
            raise FologicError(f"expected a Shape, but found {shape!r:.60}")
        self.shape, self.is_classifier = shape, bool(classifier)
        self.vocabulary = Alphabet(alphabet, open=True)
        self.alphabet = self.vocabulary.symbols
        # Training on NLI rows always meets the separator, so no other sign of them is needed.
        self.tokenizer = pick_tokenizer(tokenizer, self.alphabet, classifier=False)
        self.sizes = shape.tensors(len(self.alphabet), len(LABELS) if classifier else 1)
        for name, size in self.sizes.items():
            self.register_buffer(name, torch.zeros(size, dtype=torch.int8))
        self.register_load_state_dict_pre_hook(_check_range)  # type: ignore[no-untyped-call]

    @property
    def device(self) -> torch.device:
        return self.get_buffer("cls").device

    def arithmetic(self, device: Device) -> Numeric:
        weights = {name: tensor.to(device, torch.float64) for name, tensor in self.named_buffers()}
        return Numeric(self.shape, weights)

    def forward(self, strings: Strings, *, first_row: int = 0) -> Tensor:
        """int64 [strings, outputs]."""
        rows, arithmetic, parts = as_rows(strings), self.arithmetic(self.device), []
        for start in range(0, max(1, len(rows)), _ROWS_AT_ONCE):
            block, row = rows[start : start + _ROWS_AT_ONCE], first_row + start
            self._check_spaces(block, row)
            tokens = tokenized(block, self.tokenizer)
            bags = to_bags(tokens, self.vocabulary, self.shape.period, first_row=row)
            parts.append(arithmetic.logits(bags.to(self.device)))
        return torch.cat(parts).long()

    def logits(self, strings: Strings) -> Tensor:
        """int64 [strings], where above 0 means accepted; for a classifier [strings, 3]."""
        return self(strings).squeeze(1)

    def labels(self, strings: Strings) -> Tensor:
        """int64 [strings]: indices into LABELS for a classifier, and otherwise 0 or 1."""
        return labels_of(self(strings))

    def accepts(self, strings: Strings) -> Tensor:
        if self.is_classifier:
            raise FologicError("this model is a classifier, which accepts nothing; use labels")
        return self.labels(strings).bool()

    def save(self, folder: PathLike) -> None:
        _check_range(self, self.state_dict())
        config = {"shape": asdict(self.shape), "classifier": self.is_classifier}
        config |= {"tokenizer": self.tokenizer, "alphabet": self.alphabet}
        save_model(self, folder, FORMAT, config)

    def _check_spaces(self, strings: Strings, first_row: int) -> None:
        """Where the words are 0 and 1, `011` would be one unknown word, and so masked."""
        if self.tokenizer != "words" or any(len(symbol) != 1 for symbol in self.alphabet):
            return
        symbols = re.escape("".join(self.alphabet))
        for row, string in enumerate(strings if symbols else [], first_row):
            if isinstance(string, str) and re.search(rf"(?<!\S)[{symbols}]{{2,}}(?!\S)", string):
                raise FologicError(
                    f"row {row} runs symbols together, but the model was trained on words; "
                    "put spaces between them"
                )


def load(folder: PathLike, *, device: Device = None) -> FixedPointEncoder:
    def build(config: Config) -> FixedPointEncoder:
        return FixedPointEncoder(Shape(**config.pop("shape")), **config)

    return load_model(folder, FORMAT, build, device)


def _check_range(model: FixedPointEncoder, tensors: Mapping[str, Tensor], *_: Any) -> None:
    top = model.shape.top
    for name, tensor in tensors.items():
        if not torch.equal(tensor.double(), tensor.double().round().clamp(-top, top)):
            raise FologicError(f"the tensor {name} must hold integers from {-top} to {top}")
