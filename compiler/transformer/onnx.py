"""A compiled model as an ONNX graph."""

import json
import warnings
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from fologic.compiler.transformer.blocks import at_ends
from fologic.compiler.transformer.model import Transformer, expect_compiled
from fologic.data.files import PathLike, replacing
from fologic.errors import LimitError, require

MAX_ONNX_BYTES = 1 << 30  # a protocol buffer holds 2 GiB


class _Graph(nn.Module):
    """It computes in float64: on CUDA, ONNX Runtime cuts float32 factors to 11 bits (TF32)."""

    def __init__(self, model: Transformer) -> None:
        super().__init__()
        self.model, self.dtype = deepcopy(model).to("cpu", torch.float64), model.dtype

    def forward(self, tokens: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        """A graph cannot raise an error, so a row with a bad length or token gives NaN."""
        valid = tokens.clamp(0, len(self.model.alphabet) - 1)
        inside = torch.arange(tokens.shape[1]) < lengths[:, None]
        # The sum differs from a length that is negative or more than the row holds, too.
        refused = (inside & (valid == tokens)).sum(1) != lengths
        refused |= lengths > self.model.max_length
        if self.model.causal:
            prefixes = self.model.unchecked_prefixes(valid, lengths)
            outputs = [at_ends(prefixes, lengths.clamp(0, tokens.shape[1])), prefixes]
        else:
            outputs = [self.model.unchecked(valid, lengths)]
        return tuple(
            logits.to(self.dtype).masked_fill(refused.view(-1, *[1] * logits[0].dim()), torch.nan)
            for logits in outputs
        )


def check_exportable(parameters: int) -> None:
    require("onnxscript", extra="onnx")
    if (size := parameters * torch.float64.itemsize) > MAX_ONNX_BYTES:
        raise LimitError(f"an ONNX file takes {MAX_ONNX_BYTES:,} bytes of weights, not {size:,}")


def to_onnx(model: Transformer, path: PathLike) -> None:
    """Write a graph from int64 `tokens` [batch, length] and `lengths` [batch] to `logits`.

    That of a causal model also gives `prefixes`.
    """
    expect_compiled(model)
    check_exportable(model.parameter_count)
    model.check_precision()
    # The warnings are about the exporter's own internals.
    with replacing(path) as scratch, warnings.catch_warnings(action="ignore"):
        program: Any = torch.onnx.export(
            _Graph(model).eval(),
            (torch.zeros(2, 3, dtype=torch.long), torch.tensor([3, 1])),
            output_names=["logits", "prefixes"] if model.causal else ["logits"],
            dynamic_shapes={"tokens": {0: "batch", 1: "length"}, "lengths": {0: "batch"}},
            verbose=False,
        )
        for key in ("alphabet", "open", "tokenizer", "max_length"):
            program.model.metadata_props[key] = json.dumps(model.config[key])
        program.save(scratch)
