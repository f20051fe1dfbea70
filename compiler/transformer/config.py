"""The config of a compiled model, and how those of earlier format versions become it."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from fologic.compiler.runtime.saving import Config, Format
from fologic.nli.tokenizers import Tokenizer, pick_tokenizer

MAX_LAYERS = 1_000

_Size = Annotated[int, Meta(ge=1, le=2**53)]
_Index = Annotated[int, Meta(ge=0)]


class _Layer(TypedDict):
    """The keywords of `nn.TransformerEncoderLayer`."""

    d_model: _Size
    nhead: _Size
    dim_feedforward: _Size
    dropout: float
    layer_norm_eps: Annotated[float, Meta(gt=0)]
    norm_first: bool


class _Channel(TypedDict):
    slot: _Index
    first: _Index
    last: _Index
    scale: float
    label: str
    averaged: bool


class _Config(TypedDict):
    max_length: _Size
    bits: _Size
    layers: Annotated[int, Meta(ge=1, le=MAX_LAYERS)]
    layer: _Layer
    causal: bool
    counting_layer: _Index  # the first that counts, and with no mask the only one
    offsets: list[list[_Index]]  # for each causal layer, how far back each head looks, or 0
    positions: _Size
    outputs: Literal[1, 3]
    alphabet: list[str]
    open: bool
    tokenizer: Tokenizer
    compiled_sha256: str | None  # of the weights that the compiler gave, if that is known
    channels: list[_Channel]
    definitions: str


def _from_version_1(config: Config) -> Config:
    symbols, classifier = config["alphabet"], config["outputs"] > 1
    words = any(len(symbol) != 1 for symbol in symbols)
    tokenizer = pick_tokenizer(None, symbols, classifier=classifier, words=words)
    channels = [
        c | {"averaged": c["first"] > 2 * config["counting_layer"]} for c in config["channels"]
    ]
    unmasked = {"causal": False, "offsets": [], "channels": channels}
    return config | unmasked | {"tokenizer": tokenizer, "compiled_sha256": None}


FORMAT = Format("compiled", _Config, upgrades=[_from_version_1])
