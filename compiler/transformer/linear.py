"""The logits of a compiled model, in linear time and memory.

Uniform attention is a mean, and only the counting layer's has values. So after it CLS is the only
position that matters, and before it each distinct pair of a symbol and a position is done once.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.nn import functional

if TYPE_CHECKING:
    from fologic.compiler.transformer.model import Transformer

BLOCK_ACTIVATIONS = 1 << 20  # computed at a time
_TOKENS_A_PAIR = 16  # with more, doing every pair is cheaper than finding those that occur


def linear_logits(model: "Transformer", tokens: Tensor, lengths: Tensor) -> Tensor:
    """For valid strings that are laid end to end in `tokens`."""
    period, starts = len(model.positions), lengths.cumsum(0) - lengths
    pairs = tokens.long()
    if period > 1:
        places = torch.arange(len(tokens), device=tokens.device)
        places -= starts.repeat_interleave(lengths, output_size=len(tokens))
        pairs = pairs * period + places % period
    if len(model.symbols) * period * _TOKENS_A_PAIR <= len(pairs):
        distinct = torch.arange(len(model.symbols) * period, device=tokens.device)
    else:
        distinct, pairs = pairs.unique(return_inverse=True)

    layers: list[Any] = list(model.encoder.layers)
    before, after = layers[: model.counting_layer], layers[model.counting_layer :]
    attention = after[0].self_attn
    weight, bias = attention.in_proj_weight.chunk(3)[2], attention.in_proj_bias.chunk(3)[2]

    def values(block: Tensor) -> Tensor:
        embedded = model.symbols[block // period] + model.positions[block % period]
        return functional.linear(after[0].norm1(_feed_forward(before, embedded)), weight, bias)

    rows = max(256, BLOCK_ACTIVATIONS // max(model.width, model.hidden))
    table = torch.cat([values(block) for block in distinct.split(rows)])
    # CLS starts as zeros, so its value is the bias.
    totals = functional.embedding_bag(pairs, table, starts, mode="sum") + bias
    means = (totals / (lengths[:, None] + 1)).split(rows)
    return torch.cat([model.read_out(_feed_forward(after, attention.out_proj(m))) for m in means])


def _feed_forward(layers: Sequence[Any], x: Tensor) -> Tensor:
    for layer in layers:
        x = x + layer.linear2(layer.activation(layer.linear1(layer.norm2(x))))
    return x
