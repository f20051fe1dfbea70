"""What the graft knows about each family of encoders, and T as it reads it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from torch import Tensor

from fologic.compiler.graft.vectors import Vector, tensor
from fologic.errors import FologicError, LimitError

MAX_POSITIONS = 1026  # beyond, float32 rounds away the differences of positions' squares

_FRONT_END = "the front end, fologic.probes.negation.NegationProof, takes any model"


class Family(NamedTuple):
    name: str
    base: str  # the module that holds the embeddings and the encoder
    projections: tuple[str, str, str]  # the query, key and value, in a layer's attention
    pooler: str  # the head is classifier(activation(pooler(first position)))
    activation: str
    classifier: str
    counts_from_pad: bool  # whether the first position is the one after the pad's id
    options: Mapping[str, object]  # the only values that are covered, where a config has one


_PLAIN = ("query", "key", "value")
_ENCODER = {"hidden_act": "gelu", "is_decoder": False, "add_cross_attention": False}
_ABSOLUTE = _ENCODER | {"position_embedding_type": "absolute"}

FAMILIES = {
    "bert": Family(
        name="BERT",
        base="bert",
        projections=_PLAIN,
        pooler="bert.pooler.dense",
        activation="tanh",
        classifier="classifier",
        counts_from_pad=False,
        options=_ABSOLUTE,
    ),
    "roberta": Family(
        name="RoBERTa",
        base="roberta",
        projections=_PLAIN,
        pooler="classifier.dense",
        activation="tanh",
        classifier="classifier.out_proj",
        counts_from_pad=True,
        options=_ABSOLUTE,
    ),
    "deberta-v2": Family(
        name="DeBERTa-v3",
        base="deberta",
        projections=("query_proj", "key_proj", "value_proj"),
        pooler="pooler.dense",
        activation="gelu",
        classifier="classifier",
        counts_from_pad=False,
        options=_ENCODER | {"conv_kernel_size": 0, "pooler_hidden_act": "gelu"},
    ),
}


def family_of(config: Any) -> Family:
    """The family, if the construction covers it and all of its options."""
    if config.model_type not in FAMILIES:
        names = ", ".join(family.name for family in FAMILIES.values())
        raise FologicError(
            f"a graft takes one of {names}, and this model's type is {config.model_type}; "
            + _FRONT_END
        )
    family = FAMILIES[config.model_type]
    sizes = {
        "embedding_size": config.hidden_size,
        "attention_head_size": config.hidden_size // config.num_attention_heads,
    }
    for option, covered in {**family.options, **sizes}.items():
        if getattr(config, option, covered) != covered:
            raise _uncovered(option, getattr(config, option))
    if _relative_terms(config) and is_relative(config) and not getattr(config, "share_att_key", 0):
        raise _uncovered("share_att_key", False)
    if config.max_position_embeddings > MAX_POSITIONS:
        raise LimitError(
            f"a graft takes a max_position_embeddings of at most {MAX_POSITIONS:,}, and this "
            f"model's is {config.max_position_embeddings:,}; {_FRONT_END}"
        )
    return family


def _uncovered(option: str, value: object) -> FologicError:
    return FologicError(f"a graft does not cover {option} = {value!r:.60}; {_FRONT_END}")


def is_relative(config: Any) -> bool:
    return getattr(config, "relative_attention", False)


def _relative_terms(config: Any) -> int:
    return len({"c2p", "p2c"} & set(getattr(config, "pos_att_type", None) or ()))


def score_divisor(config: Any, head_size: int) -> float:
    """What the network divides query · key by."""
    return math.sqrt(head_size * (1 + _relative_terms(config)))


def first_position(config: Any) -> int:
    return config.pad_token_id + 1 if family_of(config).counts_from_pad else 0


class AffineMap(NamedTuple):
    """One of T's linear maps, or the gains and biases of one of its LayerNorms."""

    weight: Tensor
    bias: Tensor

    def __call__(self, vector: Vector) -> Vector:
        return (self.weight @ vector if self.weight.ndim == 2 else vector * self.weight) + self.bias


class Original:
    """T's weights, by their names within its base module."""

    def __init__(self, network: Any) -> None:
        self.network, self.config = network, network.config
        self.family = family_of(self.config)
        self.width, self.heads = self.config.hidden_size, self.config.num_attention_heads
        self.head_size = self.width // self.heads
        self.pooler, self.classifier = map(
            self._affine, (self.family.pooler, self.family.classifier)
        )

    def __getitem__(self, name: str) -> AffineMap:
        return self._affine(f"{self.family.base}.{name}")

    def embedding(self, kind: str) -> Tensor | None:
        """The table for word, position or token_type, if T has one."""
        table = getattr(self.network.base_model.embeddings, f"{kind}_embeddings")
        return None if table is None else tensor(table.weight.detach().cpu())

    def _affine(self, name: str) -> AffineMap:
        module = self.network.get_submodule(name)
        return AffineMap(tensor(module.weight.detach().cpu()), tensor(module.bias.detach().cpu()))
