"""From blocks to the config and the weights of a stock Hugging Face network."""

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from fologic.compiler.graft.blocks import Attention, Block, EmbeddingBlock, FeedForward, Layer, Norm
from fologic.compiler.graft.families import Original, is_relative, score_divisor
from fologic.compiler.graft.vectors import Channel, Vector, tensor

StateDict = dict[str, Tensor]


class StreamShape(NamedTuple):
    heads: int
    head_size: int

    @property
    def width(self) -> int:
        return self.heads * self.head_size


class Writer:
    """Lays blocks out in a network of T's class and of this shape."""

    def __init__(self, t: Original, shape: StreamShape) -> None:
        self.t, self.shape = t, shape
        # The new slots of T's stream hold its mean, which dilutes its variance by this much.
        self.dilution = t.width / shape.width
        self.eps = t.config.layer_norm_eps * self.dilution

    def network(
        self, embeddings: EmbeddingBlock, layers: Iterable[Layer], head: FeedForward, logits: Vector
    ) -> Any:
        # T's layers come one at a time, so that only one is ever held in float64.
        written = [self._attention(layer.attention) | self._feed(layer.feed) for layer in layers]
        units = max(len(layer["intermediate.dense.bias"]) for layer in written)
        base = _within("embeddings", self._embeddings(embeddings)) | self._relative_positions()
        for index, layer in enumerate(written):
            base |= _within(f"encoder.layer.{index}", _with_units(layer, units))
        family = self.t.family
        weights = (
            _within(family.base, base)
            | _within(family.pooler, self._reading(_in_turn(head.inputs), self.shape.width))
            | _within(family.classifier, self._reading([(range(len(logits)), logits)], len(logits)))
        )
        config = self._config(len(written), units)
        return type(self.t.network).from_pretrained(None, config=config, state_dict=weights).eval()

    def _config(self, layers: int, units: int) -> Any:
        config = copy.deepcopy(self.t.config)
        config.update({"num_hidden_layers": layers, "intermediate_size": units})
        config.update({"hidden_size": self.shape.width, "num_attention_heads": self.shape.heads})
        config.update({"layer_norm_eps": self.eps, "dtype": torch.float32})
        where_present = {
            "embedding_size": self.shape.width,
            "pooler_hidden_size": self.shape.width,
            "attention_head_size": self.shape.head_size,
            "position_biased_input": True,
            "norm_rel_ebd": "none",
        }
        config.update({key: value for key, value in where_present.items() if hasattr(config, key)})
        return config

    def _embeddings(self, block: EmbeddingBlock) -> StateDict:
        inputs = {"word": block.word, "position": block.position, "token_type": block.type}
        sizes = [*map(len, inputs.values())]
        tables = self._writing(block, sum(sizes))["weight"].T.split(sizes)
        return _within("LayerNorm", self._norm(block)) | {
            f"{name}_embeddings.weight": table.contiguous()
            for name, table in zip(inputs, tables, strict=True)
            if len(table)
        }

    def _relative_positions(self) -> StateDict:
        """DeBERTa's, already normalised, and with zeros in the new slots."""
        if not is_relative(self.t.config):
            return {}
        table = self.t.network.base_model.encoder.get_rel_embedding().detach().cpu()
        return {"encoder.rel_embeddings.weight": pad(table, (0, self.shape.width - self.t.width))}

    def _attention(self, block: Attention) -> StateDict:
        size, width = self.shape.head_size, self.shape.width
        divisor = score_divisor(self.t.config, size)
        parts = [(head.query * divisor, head.key, head.value) for head in block.heads]
        weights: StateDict = {}
        for name, vectors in zip(
            self.t.family.projections, [*zip(*parts, strict=True)] or [()] * 3, strict=True
        ):
            rows = [(range(n * size, n * size + len(f)), f) for n, f in enumerate(vectors)]
            weights |= _within(f"attention.self.{name}", self._reading(rows, width))
        starts = {head.output: n * size for n, head in enumerate(block.heads)}
        weights |= _within("attention.output.dense", self._writing(block, width, starts))
        return weights | _within("attention.output.LayerNorm", self._norm(block))

    def _feed(self, block: FeedForward) -> StateDict:
        return (
            _within("intermediate.dense", self._reading(_in_turn(block.inputs), block.units))
            | _within("output.dense", self._writing(block, block.units))
            | _within("output.LayerNorm", self._norm(block))
        )

    def _reading(self, rows: Iterable[tuple[Sequence[int], Vector]], outputs: int) -> StateDict:
        return _linear(rows, outputs, self.shape.width, {})

    def _writing(
        self, block: Block, inputs: int, starts: Mapping[Channel, int] | None = None
    ) -> StateDict:
        rows = ((channel.slots, value * channel.scale) for channel, value in block.writes)
        return _linear(rows, self.shape.width, inputs, starts or {})

    def _norm(self, block: Block) -> StateDict:
        gain, bias = tensor(0).repeat(2, self.shape.width)
        if isinstance(block.norm, Norm):
            for channel, value in block.norm.gains.items():
                gain[channel.slots] = tensor(value) * channel.scale * math.sqrt(self.dilution)
            for channel, value in block.norm.biases.items():
                bias[channel.slots] = tensor(value) * channel.scale
        else:
            gain += math.sqrt(self.eps)
            for before, after in block.norm.changes.items():
                gain[before.slots] *= after.scale / before.scale
        return {"weight": gain.float(), "bias": bias.float()}


def _linear(
    rows: Iterable[tuple[Sequence[int], Vector]],
    outputs: int,
    inputs: int,
    starts: Mapping[Channel, int],
) -> StateDict:
    """The linear map that adds each vector to its rows. A channel's slots count from `starts`."""
    weight, bias = tensor(0).repeat(outputs, inputs), tensor(0).repeat(outputs)
    for slots, vector in rows:
        places = torch.tensor(slots)
        bias[places] += vector.constant
        for channel, matrix in vector.terms.items():
            columns = torch.tensor(channel.slots) + starts.get(channel, 0)
            weight[places[:, None], columns] += matrix / channel.scale
    return {"weight": weight.float(), "bias": bias.float()}


def _in_turn(vectors: Iterable[Vector]) -> Iterable[tuple[range, Vector]]:
    start = 0
    for vector in vectors:
        yield range(start, start + len(vector)), vector
        start += len(vector)


def _with_units(layer: StateDict, units: int) -> StateDict:
    """Every layer has as many units as the fullest, so the others get idle ones."""
    idle = units - len(layer["intermediate.dense.bias"])
    for name, padding in [
        ("intermediate.dense.weight", (0, 0, 0, idle)),
        ("intermediate.dense.bias", (0, idle)),
        ("output.dense.weight", (0, idle)),
    ]:
        layer[name] = pad(layer[name], padding)
    return layer


def _within(module: str, weights: StateDict) -> StateDict:
    return {f"{module}.{name}": value for name, value in weights.items()}
