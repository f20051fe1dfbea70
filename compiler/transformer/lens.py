"""A compiled model in TransformerLens."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from fologic.compiler.transformer.model import Transformer, expect_compiled
from fologic.errors import FologicError, LimitError, require

MAX_LENS_LENGTH = 4096  # TransformerLens keeps a square mask in each layer


def to_transformer_lens(model: Transformer) -> tuple[Any, dict[str, dict[int, str]]]:
    """A `TransformerBridge`, and for each hook on its residual stream the labels of the slots.

    It takes strings, or tokens that start with CLS, which is `len(model.alphabet)`. A string's
    logits are at CLS, or for a causal model at its last token.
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
        "n_heads": model.heads,
        "d_head": model.width // model.heads,
        "d_mlp": model.hidden,
        "d_vocab": len(model.alphabet) + 2,
        "d_vocab_out": model.readout.out_features,
        "n_ctx": length + 1,
        "act_fn": "relu",
        "eps": eps,
        "attention_dir": "causal" if model.causal else "bidirectional",
    }
    bridge = TransformerBridge.boot_native(config, device=model.device, dtype=model.dtype)
    bridge.tokenizer = tokenizer = _Tokenizer(model, length)
    bridge.embed.register_forward_pre_hook(lambda _, given: tokenizer.check(given[0]))
    _copy_weights(model, bridge, length)

    hooks = ["blocks.0.hook_resid_pre"]
    hooks += [f"blocks.{i}.hook_resid_{at}" for i in range(model.layers) for at in ("mid", "post")]
    labels = {
        hook: {channel.slot: channel.label for channel in model.channels_at(point)}
        for point, hook in enumerate(hooks)
    }
    return bridge.eval(), labels


def _copy_weights(model: Transformer, bridge: Any, length: int) -> None:
    positions = model.positions[torch.arange(length) % len(model.positions)]
    _assign(bridge.embed, functional.pad(model.symbols, (0, 0, 0, 2)))
    _assign(bridge.pos_embed, functional.pad(positions, (0, 0, 1, 0)))
    layer: Any
    for block, layer in zip(bridge.blocks, model.encoder.layers, strict=True):
        inward = layer.self_attn.in_proj_weight.chunk(3), layer.self_attn.in_proj_bias.chunk(3)
        for part, weight, bias in zip("qkv", *inward, strict=True):
            _assign(getattr(block.attn, part), weight, bias)
        for theirs, ours in (
            (block.ln1, layer.norm1),
            (block.attn.o, layer.self_attn.out_proj),
            (block.ln2, layer.norm2),
            (getattr(block.mlp, "in"), layer.linear1),
            (block.mlp.out, layer.linear2),
        ):
            _assign(theirs, ours.weight, ours.bias)
    # With this gain its last LayerNorm only takes off the mean, which the read-out cancels.
    _assign(bridge.ln_final, bridge.cfg.eps**0.5)
    _assign(bridge.unembed, model.readout.weight)


def _assign(component: Any, weight: Tensor | float, bias: Tensor | float = 0) -> None:
    module = component.original_component
    module.weight.data[:] = weight
    if getattr(module, "bias", None) is not None:
        module.bias.data[:] = bias


class _Tokenizer:
    """What the bridge asks of a Hugging Face tokenizer. It reads a str as the model does."""

    padding_side = "right"
    eos_token_id = None

    def __init__(self, model: Transformer, longest: int) -> None:
        self.alphabet, self.longest = model.alphabet, longest
        self.names = [*self.alphabet.decode(range(len(self.alphabet))), "[CLS]", "[PAD]"]
        self.bos_token_id, self.pad_token_id = len(self.alphabet), len(self.alphabet) + 1
        self._joint = "" if model.tokenizer == "characters" else " "

    def __call__(self, strings: Sequence[str], **_: object) -> dict[str, Tensor]:
        tokens, lengths = self.alphabet.encode(strings)
        if (width := tokens.shape[1]) > self.longest:
            raise LimitError(f"the bridge takes at most {self.longest:,} tokens, not {width:,}")
        inside = torch.arange(width + 1) <= lengths[:, None]
        tokens = functional.pad(tokens.long(), (1, 0), value=self.bos_token_id)
        return {
            "input_ids": tokens.where(inside, self.pad_token_id),
            "attention_mask": inside.long(),
        }

    def decode(self, tokens: Sequence[int], **_: object) -> str:
        return self._joint.join(self.names[token] for token in tokens)

    def batch_decode(self, rows: Sequence[Sequence[int]], **_: object) -> list[str]:
        return [*map(self.decode, rows)]

    def check(self, tokens: Tensor) -> None:
        if not tokens.shape[-1] or (tokens[..., 0] != self.bos_token_id).any():
            raise FologicError(
                f"each row must start with CLS, the token {self.bos_token_id}; pass strings, "
                "and the bridge adds it"
            )
