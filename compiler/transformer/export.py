"""A compiled model in other frameworks."""

import warnings
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from fologic.compiler.transformer.model import Transformer, check_dtype
from fologic.data.files import PathLike, replacing
from fologic.errors import LimitError, require

MAX_ONNX_BYTES = 1 << 30  # a protocol buffer holds 2 GiB
MAX_LENS_LENGTH = 4096  # TransformerLens keeps a square mask in each layer


class _Graph(nn.Module):
    def __init__(self, model: Transformer) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """A graph cannot raise an error, so a row that is too long gives NaN."""
        refused = lengths > self.model.max_length
        refused = refused[:, None] if self.model.is_classifier else refused
        return self.model.unchecked(tokens, lengths).masked_fill(refused, torch.nan)


def to_onnx(model: Transformer, path: PathLike) -> None:
    """Write a graph from int64 `tokens` [batch, length] and `lengths` [batch] to `logits`."""
    require("onnxscript", extra="onnx")
    check_dtype(model.dtype, model.bits, model.max_length)
    if (size := model.parameter_count * model.dtype.itemsize) > MAX_ONNX_BYTES:
        raise LimitError(f"an ONNX file takes {MAX_ONNX_BYTES:,} bytes of weights, not {size:,}")
    with warnings.catch_warnings(action="ignore"):  # about the exporter's own internals
        program: Any = torch.onnx.export(
            _Graph(deepcopy(model).cpu()).eval(),
            (torch.zeros(2, 3, dtype=torch.long), torch.tensor([3, 1])),
            output_names=["logits"],
            dynamic_shapes={"tokens": {0: "batch", 1: "length"}, "lengths": {0: "batch"}},
            verbose=False,
        )
    with replacing(path) as scratch:
        program.save(scratch)


def to_transformer_lens(model: Transformer) -> tuple[Any, dict[str, dict[int, str]]]:
    """A `TransformerBridge`, and for each hook on its residual stream the labels of the slots.

    Its input starts with CLS, which is the token `len(model.alphabet)`, and the logits are those
    at that position.
    """
    require("transformer_lens", extra="lens")
    from transformer_lens.model_bridge import TransformerBridge

    check_dtype(model.dtype, model.bits, model.max_length)
    eps, length = model.config["layer"]["layer_norm_eps"], min(model.max_length, MAX_LENS_LENGTH)
    config = {
        "n_layers": model.layers,
        "d_model": model.width,
        "n_heads": 1,
        "d_head": model.width,
        "d_mlp": model.hidden,
        "d_vocab": len(model.alphabet) + 1,
        "d_vocab_out": model.readout.out_features,
        "n_ctx": length + 1,
        "act_fn": "relu",
        "eps": eps,
        "attention_dir": "bidirectional",
    }
    bridge = TransformerBridge.boot_native(config, device=model.device, dtype=model.dtype)
    positions = model.positions[torch.arange(length) % len(model.positions)]
    _assign(bridge.embed, functional.pad(model.symbols, (0, 0, 0, 1)))
    _assign(bridge.pos_embed, functional.pad(positions, (0, 0, 1, 0)))
    layer: Any
    for block, layer in zip(bridge.blocks, model.encoder.layers, strict=True):
        inward = layer.self_attn.in_proj_weight.chunk(3), layer.self_attn.in_proj_bias.chunk(3)
        for part, weight, bias in zip("qkv", *inward, strict=True):
            _assign(getattr(block.attn, part), weight, bias)
        _assign(block.attn.o, layer.self_attn.out_proj.weight)
        _assign(getattr(block.mlp, "in"), layer.linear1.weight)
        _assign(block.mlp.out, layer.linear2.weight)
    # It has a last LayerNorm. The read-out already cancels the mean, so only the gain is new.
    _assign(bridge.unembed, model.readout.weight * eps**0.5)

    hooks = ["blocks.0.hook_resid_pre"]
    hooks += [f"blocks.{i}.hook_resid_{at}" for i in range(model.layers) for at in ("mid", "post")]
    labels = {
        hook: {channel.slot: channel.label for channel in model.channels_at(point)}
        for point, hook in enumerate(hooks)
    }
    return bridge.eval(), labels


def _assign(component: Any, weight: Tensor, bias: Tensor | float = 0) -> None:
    module = component.original_component
    module.weight.data[:] = weight
    if getattr(module, "bias", None) is not None:
        module.bias.data[:] = bias
