"""Strings as padded tensors of indices, and the checks on such tensors."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fologic.batch.strings import Strings, as_rows, to_indices
from fologic.compiler.runtime.devices import Device
from fologic.errors import FologicError
from fologic.logic.alphabet import Alphabet
from fologic.nli.tokenizers import SPLITS, Tokenizer

_NATIVE = (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)
# torch stores these types, but has few operations on them.
_WIDENED = {torch.uint16: torch.int32, torch.uint32: torch.int64, torch.uint64: torch.int64}
_TOKENS_A_BLOCK = 1 << 26


class TensorAlphabet(Alphabet):
    """An alphabet that speaks tensors. Errors count rows from 0 and positions from 1."""

    def encode(self, strings: Strings, *, device: Device = "cpu") -> tuple[Tensor, Tensor]:
        """Tokens [batch, longest] of the narrowest type, padded with 0, and int64 lengths."""
        flat, lengths = to_indices(self, strings)
        tokens = np.zeros((len(lengths), lengths.max(initial=0)), flat.dtype)
        tokens[np.arange(tokens.shape[1]) < lengths[:, None]] = flat
        return torch.as_tensor(tokens, device=device), torch.as_tensor(lengths, device=device)

    def decode(self, indices: Iterable[int], *, other: str = "?") -> list[str]:
        return [other if index == self.other else self.symbols[index] for index in indices]

    def batch(self, tokens: Any, lengths: Any = None) -> tuple[Tensor, Tensor | None]:
        """`as_batch`, if it is clear which symbol each index stands for."""
        if self.is_renumbered:
            raise FologicError(
                "the alphabet's list has a symbol more than once, so indices into it are "
                "ambiguous; list each symbol once, or pass strings"
            )
        return as_batch(tokens, lengths)

    def check(self, tokens: Any, lengths: Any = None) -> tuple[Tensor, Tensor | None]:
        """`batch`, and then an error for the first row with a bad length or token.

        Padding may hold anything. On a GPU this waits for the device, twice if padding is
        out of range and otherwise once.
        """
        tokens, lengths = self.batch(tokens, lengths)
        if tokens.is_meta or not len(tokens):
            return tokens, lengths
        rows, width = tokens.shape
        ends = tokens.new_full((rows,), width, dtype=torch.int64) if lengths is None else lengths
        extremes = [*ends.aminmax(), *(tokens.aminmax() if width else ends.new_zeros(2))]
        shortest, longest, lowest, highest = torch.stack(extremes).tolist()
        if shortest < 0 or longest > width:
            row = int(((ends < 0) | (ends > width)).nonzero()[0])
            raise FologicError(
                f"row {row} has length {int(ends[row])}, but lengths run from 0 to {width}"
            )
        if lowest < 0 or highest >= len(self):
            self._check_tokens(tokens, ends)
        return tokens, lengths

    def _check_tokens(self, tokens: Tensor, lengths: Tensor) -> None:
        columns = torch.arange(tokens.shape[1], device=tokens.device)
        last = min(len(self) - 1, torch.iinfo(tokens.dtype).max)

        def faults(tokens: Tensor, lengths: Tensor) -> Tensor:
            return ((tokens < 0) | (tokens > last)) & (columns < lengths[:, None])

        step = max(1, _TOKENS_A_BLOCK // len(columns))
        blocks = zip(tokens.split(step), lengths.split(step), strict=True)
        for row in torch.cat([faults(*block).any(1) for block in blocks]).nonzero()[:1, 0].tolist():
            column = int(faults(tokens[row], lengths[row, None]).byte().argmax())
            raise FologicError(
                f"row {row} has token {int(tokens[row, column])} at position {column + 1}, "
                f"but the alphabet's indices run from 0 to {len(self) - 1}"
            )


def as_batch(tokens: Any, lengths: Any = None) -> tuple[Tensor, Tensor | None]:
    """Integer tokens [batch, length] and int64 lengths [batch] beside them. No value is read."""
    tokens = _integers("tokens", tokens)
    if tokens.dim() != 2:
        raise FologicError(f"tokens have shape {list(tokens.shape)}, but must be [batch, length]")
    if lengths is None:
        return tokens, None
    lengths = _integers("lengths", lengths)
    if lengths.shape != tokens.shape[:1]:
        raise FologicError(f"lengths have shape {list(lengths.shape)}, but must be [{len(tokens)}]")
    return tokens, lengths.to(tokens.device, torch.int64)


def _integers(name: str, values: Any) -> Tensor:
    if not isinstance(values, Tensor):
        try:
            values = torch.tensor(values)
        except (TypeError, ValueError, RuntimeError, OverflowError):
            found = type(values).__name__
            raise FologicError(
                f"{name} must be a tensor of integers, but found a {found}; for strings use accepts"
            ) from None
    if values.dtype in _NATIVE:
        return values
    if values.dtype not in _WIDENED and values.numel():
        raise FologicError(f"{name} must be integers, but their type is {values.dtype}")
    return values.to(_WIDENED.get(values.dtype, torch.int64))


def tokenized(strings: Strings, tokenizer: Tokenizer) -> Sequence[Any]:
    rows = as_rows(strings)
    if tokenizer == "characters":  # a str is already a sequence of them
        return rows
    split = SPLITS[tokenizer]
    return [split(row) if isinstance(row, str) else row for row in rows]
