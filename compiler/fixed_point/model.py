"""A fixed-point encoder that runs on strings, and its folder."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import torch
from torch import Tensor, nn

from fologic.batch.strings import Strings, as_rows
from fologic.compiler.fixed_point.numeric import Numeric, labels_of
from fologic.compiler.fixed_point.bags import to_bags
from fologic.compiler.fixed_point.shape import Shape
from fologic.compiler.runtime.devices import Device
from fologic.compiler.runtime.saving import Config, load_model, save_model
from fologic.data.files import PathLike
from fologic.errors import FologicError
from fologic.logic.alphabet import Alphabet
from fologic.logic.classifier import LABELS

KIND, VERSION = "fixed-point", 1
_ROWS_AT_ONCE = 4096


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
        words: bool = False,
    ) -> None:
        super().__init__()
        self.shape, self.is_classifier, self.words = shape, classifier, words
        self.vocabulary = Alphabet(alphabet, open=True)
        self.alphabet = self.vocabulary.symbols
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

    def forward(self, strings: Strings) -> Tensor:
        """int64 [strings, outputs]."""
        rows, arithmetic, parts = as_rows(strings), self.arithmetic(self.device), []
        for start in range(0, max(1, len(rows)), _ROWS_AT_ONCE):
            block = rows[start : start + _ROWS_AT_ONCE]
            bags = to_bags(block, self.vocabulary, self.shape.period, first_row=start)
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
        config = {"shape": asdict(self.shape), "classifier": self.is_classifier}
        config |= {"words": self.words, "alphabet": self.alphabet}
        save_model(self, folder, kind=KIND, version=VERSION, config=config)


def load(folder: PathLike, *, device: Device = None) -> FixedPointEncoder:
    def build(config: Config) -> FixedPointEncoder:
        return FixedPointEncoder(Shape(**config.pop("shape")), **config)

    return load_model(folder, build, kind=KIND, version=VERSION, device=device)


def _check_range(model: FixedPointEncoder, tensors: Mapping[str, Tensor], *_: Any) -> None:
    top = model.shape.top
    for name, tensor in tensors.items():
        if not torch.equal(tensor.double(), tensor.double().round().clamp(-top, top)):
            raise FologicError(f"the tensor {name} must hold integers from {-top} to {top}")
