"""A compiled model in other frameworks."""

import json
import warnings
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from fologic.compiler.transformer.model import Transformer, expect_compiled
from fologic.data.files import PathLike, replacing
from fologic.errors import FologicError, LimitError, require

MAX_ONNX_BYTES = 1 << 30  # a protocol buffer holds 2 GiB
MAX_LENS_LENGTH = 4096  # TransformerLens keeps a square mask in each layer


class _Graph(nn.Module):
    """It computes in float64: on CUDA, ONNX Runtime cuts float32 factors to 11 bits (TF32)."""

    def __init__(self, model: Transformer) -> None:
        super().__init__()
        self.model, self.dtype = deepcopy(model).to("cpu", torch.float64), model.dtype

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """A graph cannot raise an error, so a row with a bad length or token gives NaN."""
        valid = tokens.clamp(0, len(self.model.alphabet) - 1)
        inside = torch.arange(tokens.shape[1]) < lengths[:, None]
        # The sum differs from a length that is negative or more than the row holds, too.
        refused = (inside & (valid == tokens)).sum(1) != lengths
        refused |= lengths > self.model.max_length
        refused = refused[:, None] if self.model.is_classifier else refused
        return self.model.unchecked(valid, lengths).to(self.dtype).masked_fill(refused, torch.nan)


def to_onnx(model: Transformer, path: PathLike) -> None:
    """Write a graph from int64 `tokens` [batch, length] and `lengths` [batch] to `logits`."""
    expect_compiled(model)
    require("onnxscript", extra="onnx")
    model.check_precision()
    if (size := model.parameter_count * torch.float64.itemsize) > MAX_ONNX_BYTES:
        raise LimitError(f"an ONNX file takes {MAX_ONNX_BYTES:,} bytes of weights, not {size:,}")
    # The warnings are about the exporter's own internals.
    with replacing(path) as scratch, warnings.catch_warnings(action="ignore"):
        program: Any = torch.onnx.export(
            _Graph(model).eval(),
            (torch.zeros(2, 3, dtype=torch.long), torch.tensor([3, 1])),
            output_names=["logits"],
            dynamic_shapes={"tokens": {0: "batch", 1: "length"}, "lengths": {0: "batch"}},
            verbose=False,
        )
        for key in ("alphabet", "open", "tokenizer", "max_length"):
            program.model.metadata_props[key] = json.dumps(model.config[key])
        program.save(scratch)


def to_transformer_lens(model: Transformer) -> tuple[Any, dict[str, dict[int, str]]]:
    """A `TransformerBridge`, and for each hook on its residual stream the labels of the slots.

    Its input starts with CLS, which is the token `len(model.alphabet)`, and the logits are those
    at that position.
    """
    expect_compiled(model)
    require("transformer_lens", extra="lens")
    from transformer_lens.model_bridge import TransformerBridge

    model.check_precision()
    if model.exact is False:  # the bridge's last LayerNorm is harmless only at the compiled scale
        raise FologicError("this model was changed; export it as compiled, and change the bridge")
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
