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
_FEW_PAIRS = 8  # and so it is with this few


def attends_as_compiled(model: "Transformer") -> bool:
    """Whether the counting layer's attention is uniform, and no other layer's writes anything.

    Then `linear_logits` equals the stock pass, whatever the other weights are.
    """
    zeros = []
    layer: Any
    for index, layer in enumerate(model.encoder.layers):
        attention = layer.self_attn
        if index == model.counting_layer:  # its queries and keys
            weight, bias = attention.in_proj_weight, attention.in_proj_bias
            zeros += [weight[: 2 * model.width], bias[: 2 * model.width]]
        else:
            output = attention.out_proj
            zeros += [output.weight, output.bias]
    return not any(torch.stack([tensor.count_nonzero() for tensor in zeros]).tolist())


def linear_logits(model: "Transformer", tokens: Tensor, lengths: Tensor) -> Tensor:
    """For valid strings that are laid end to end in `tokens`."""
    symbols, positions = model.symbols, model.positions
    period, starts = positions.shape[0], lengths.cumsum(0) - lengths
    pairs = tokens.long()
    if period > 1:
        places = torch.arange(len(tokens), device=tokens.device)
        places -= starts.repeat_interleave(lengths, output_size=len(tokens))
        pairs = (places % period).add_(pairs, alpha=period)
    if len(symbols) * period <= max(_FEW_PAIRS, len(pairs) // _TOKENS_A_PAIR):
        embedded = (symbols[:, None] + positions).flatten(0, 1)
    else:
        distinct, pairs = pairs.unique(return_inverse=True)
        embedded = symbols[distinct // period] + positions[distinct % period]

    layers: list[Any] = list(model.encoder.layers)
    before, after = layers[: model.counting_layer], layers[model.counting_layer :]
    attention, rows = after[0].self_attn, BLOCK_ACTIVATIONS // max(model.width, model.hidden)
    # The last row is CLS, which starts as zeros.
    stream = _feed_forward(before, functional.pad(embedded, (0, 0, 0, 1)), rows)
    weight, bias = attention.in_proj_weight[-model.width :], attention.in_proj_bias[-model.width :]
    values = functional.linear(after[0].norm1(stream), weight, bias)
    totals = functional.embedding_bag(pairs, values, starts, mode="sum") + values[-1]
    cls = stream[-1] + attention.out_proj(totals / (lengths[:, None] + 1))
    return model.read_out(_feed_forward(after, cls, rows))


def _feed_forward(layers: Sequence[Any], x: Tensor, rows: int) -> Tensor:
    """The layers without their attention, on about `rows` positions at a time."""
    if layers and len(x) > (step := max(256, rows)):
        return torch.cat([_feed_forward(layers, block, rows) for block in x.split(step)])
    for layer in layers:
        # No hook is set, so `forward` is all that calling a module would do.
        hidden = layer.activation(layer.linear1.forward(layer.norm2.forward(x)))
        x = x + layer.linear2.forward(hidden)
    return x
