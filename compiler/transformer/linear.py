"""The logits of a compiled model, in linear time and memory.

Uniform attention is a mean. With no mask only the counting layer's has values, so after it CLS is
the only position that matters, and before it each distinct pair of a symbol and a position is done
once. Under a causal mask it is a running mean, and a head with an offset copies from one position.

No hook is set, so `forward` is all that calling a module would do.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.nn import functional

from fologic.compiler.transformer.blocks import BLOCK_ACTIVATIONS

if TYPE_CHECKING:
    from fologic.compiler.transformer.model import Transformer

_TOKENS_A_PAIR = 16  # with more, doing every pair is cheaper than finding those that occur
_FEW_PAIRS = 8  # and so it is with this few
_TOKENS_A_BAG = 1 << 12  # one thread sums a bag
_TAME = 2.0**64  # a LayerNorm with smaller weights cannot overflow


def attends_uniformly(model: "Transformer") -> bool:
    """Whether each layer that counts has no queries or keys, and each other has no attention.

    Then the linear path equals the stock pass, whatever the other weights are.
    """
    zeros: list[Tensor] = []
    unread: list[Any] = []
    layer: Any
    for index, layer in enumerate(model.encoder.layers):
        attention = layer.self_attn
        inward = attention._parameters.values()  # quicker than by name, and this runs on each call
        if model.causal or index == model.counting_layer:
            zeros += [tensor[: 2 * model.width] for tensor in inward if tensor is not None]
        else:  # its output is 0 times whatever comes in, which is NaN if that is not finite
            zeros += [tensor for tensor in inward if tensor is not None]
            zeros += attention.out_proj._parameters.values()
            unread += layer.norm1._parameters.values()
    if unread and not torch.cat(unread).norm().item() < _TAME:
        return False
    return not any(torch.stack([tensor.count_nonzero() for tensor in zeros]).tolist())


def unmasked_logits(model: "Transformer", tokens: Tensor, lengths: Tensor) -> Tensor:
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
    # The last row is CLS, which starts as zeros.
    stream = _feed_forward(before, functional.pad(embedded, (0, 0, 0, 1)), model)
    values = _values(after[0], stream)
    totals = _sums(values, pairs, starts, int(lengths.max())) + values[-1]
    cls = stream[-1] + after[0].self_attn.out_proj.forward(totals / (lengths[:, None] + 1))
    return model.read_out(_feed_forward(after, cls, model))


def causal_logits(model: "Transformer", tokens: Tensor) -> Tensor:
    """The logits [1 + length, batch] for valid tokens, from a piece of the length at a time."""
    step = max(256, BLOCK_ACTIVATIONS // max(1, len(tokens)) // max(model.width, model.hidden))
    carried: list[dict[int, Tensor]] = [{} for _ in range(model.layers)]
    logits = []
    layer: Any
    for done in range(0, max(1, tokens.shape[1]), step):
        stream = model.embed(tokens[:, done : done + step], done)
        attended = torch.arange(done + 1, done + 1 + len(stream), device=stream.device)
        if done:  # CLS is in the first piece alone
            stream, attended = stream[1:], attended[1:]
        layers = zip(model.encoder.layers, model.config["offsets"], carried, strict=True)
        for layer, offsets, before in layers:
            mixed = _attended(_values(layer, stream), offsets, attended[:, None, None], before)
            stream = stream + layer.self_attn.out_proj.forward(mixed)
            stream = _feed_forward([layer], stream.flatten(0, 1), model).view_as(stream)
        logits.append(model.read_out(stream))
    return torch.cat(logits)


def _attended(
    values: Tensor, offsets: Sequence[int], attended: Tensor, carried: dict[int, Tensor]
) -> Tensor:
    """Each head carries to the next piece its sum so far, or with an offset its last values."""
    mixed = []
    for head, (own, offset) in enumerate(zip(values.chunk(len(offsets), -1), offsets, strict=True)):
        if offset:
            own = torch.cat([carried.get(head, own[:1].expand(offset, -1, -1)), own])
            mixed.append(own[:-offset])
        else:
            own = own.cumsum(0) + carried.get(head, 0)
            mixed.append(own / attended)
        carried[head] = own[-max(1, offset) :]
    return torch.cat(mixed, dim=-1)


def _values(layer: Any, x: Tensor) -> Tensor:
    attention, width = layer.self_attn, x.shape[-1]
    weight, bias = attention.in_proj_weight[-width:], attention.in_proj_bias[-width:]
    return functional.linear(layer.norm1.forward(x), weight, bias)


def _sums(values: Tensor, indices: Tensor, starts: Tensor, longest: int) -> Tensor:
    """The sum of `values[indices]` from each start to the next."""
    if longest > _TOKENS_A_BAG:
        cuts = torch.arange(0, len(indices), _TOKENS_A_BAG, device=starts.device)
        cuts = torch.cat([starts, cuts]).sort().values
        values = functional.embedding_bag(indices, values, cuts, mode="sum")
        indices = torch.arange(len(cuts), device=starts.device)
        starts = torch.searchsorted(cuts, starts)
    return functional.embedding_bag(indices, values, starts, mode="sum")


def _feed_forward(layers: Sequence[Any], x: Tensor, model: "Transformer") -> Tensor:
    """The layers without their attention, on a block of positions at a time."""
    if layers and len(x) > (rows := max(256, BLOCK_ACTIVATIONS // max(model.width, model.hidden))):
        return torch.cat([_feed_forward(layers, block, model) for block in x.split(rows)])
    for layer in layers:
        hidden = layer.activation(layer.linear1.forward(layer.norm2.forward(x)))
        x = x + layer.linear2.forward(hidden)
    return x
