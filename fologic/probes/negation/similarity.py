"""Experiment 3: how close a model's embeddings of equivalent hypotheses are."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch

from fologic.data.files import PathLike
from fologic.nli.prefixes import check_depth
from fologic.probes.loading import load_nli_model
from fologic.probes.models import LoadedModel
from fologic.probes.negation.challenge import negate
from fologic.probes.negation.pairs import GoldPair
from fologic.probes.negation.pool import Pool, Source
from fologic.probes.negation.probe import PROBED_ROWS, fitting
from fologic.progress import progress

PHRASES = "false", "not true"  # of the paper's Table 4
A, B = 0, 1  # the prefix that inoculation saw, and the other one


class Pairing(NamedTuple):
    """H under m times one prefix, against H under a prefix `other_depth` times (None: m times)."""

    figure: int
    prefix: int
    other: int
    other_depth: int | None

    def depths(self, deepest: int) -> range:
        """The values of m at which both sides mean the same."""
        if self.other_depth is None:
            return range(1, deepest + 1)
        return range(2 - self.other_depth % 2, deepest + 1, 2)

    def __str__(self) -> str:
        times = {None: "ᵐ", 1: "¹", 2: "²"}.get(self.other_depth)
        return f"{'AB'[self.prefix]}ᵐH ~ {'AB'[self.other] + times if times else ''}H"


# Each is named by the paper's figure that plots it.
PAIRINGS = (
    Pairing(2, B, B, 1),
    Pairing(3, A, A, 1),
    Pairing(4, A, A, 2),
    Pairing(5, A, A, 0),
    Pairing(6, B, B, 2),
    Pairing(7, B, B, 0),
    Pairing(8, B, A, 2),
    Pairing(9, A, B, 2),
    Pairing(10, B, A, 1),
    Pairing(11, A, B, 1),
    Pairing(12, A, B, None),
)


class Similarities(NamedTuple):
    curves: dict[Pairing, dict[int, float]]  # the mean cosine at each m
    phrases: float


class EmbeddingStudy(NamedTuple):
    pool: Pool
    rows: int
    models: dict[str, Similarities]


def compare_embeddings(
    source: Source,
    models: Mapping[str, PathLike],
    *,
    depth: int,
    prefixes: tuple[str, str],
    phrases: tuple[str, str],
    rows: int | None = None,
    seed: int = 0,
    **loading: Any,
) -> EmbeddingStudy:
    """The similarities of each model, on the same rows. `loading` is for `load_model`."""
    check_depth(depth)
    pool = Pool.read(source, prefixes)
    loaded = {
        when: load_nli_model(name, read_options=source.read_options, **loading)
        for when, name in models.items()
    }
    for model in loaded.values():
        pool = fitting(pool, model, max(depth, 2), prefixes)
    [drawn] = pool.draw(rows, at_most=PROBED_ROWS, seed=seed)
    found = {
        when: similarities(model, pool, drawn, depth, prefixes, phrases)
        for when, model in loaded.items()
    }
    return EmbeddingStudy(pool, len(drawn), found)


def similarities(
    model: LoadedModel,
    pool: Pool,
    rows: Sequence[GoldPair],
    depth: int,
    prefixes: tuple[str, str],
    phrases: tuple[str, str],
) -> Similarities:
    """Mean cosine similarities of the hypotheses' mean-pooled embeddings."""
    embedded = {}
    depths = range(1, max(depth, 2) + 1)
    with progress("embedding", len(rows) * (1 + 2 * len(depths))) as advance:
        for prefix, m in [(A, 0), *((prefix, m) for prefix in (A, B) for m in depths)]:
            negated = negate(rows, pool.capitals, m, [prefixes[prefix]])
            embedded[prefix, m] = model.embed([row.hypothesis for row in negated])
            advance(len(rows))
    embedded[B, 0] = embedded[A, 0]

    def cosine(pairing: Pairing, m: int) -> float:
        _, prefix, other, other_depth = pairing
        against = embedded[other, m if other_depth is None else other_depth]
        return torch.cosine_similarity(embedded[prefix, m], against).mean().item()

    curves = {c: {m: cosine(c, m) for m in c.depths(depth)} for c in PAIRINGS}
    first, second = model.embed(phrases)
    return Similarities(curves, torch.cosine_similarity(first, second, dim=0).item())
