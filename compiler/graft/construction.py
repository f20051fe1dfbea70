"""Theorem 1's T′ for a pretrained encoder T, as weights for T's own class."""

import math
from itertools import chain
from typing import Any

from fologic.compiler.graft.back import ACTIVATIONS, Back
from fologic.compiler.graft.families import Original
from fologic.compiler.graft.front import Front
from fologic.compiler.graft.spelling import Spelling
from fologic.compiler.graft.trunk import Trunk
from fologic.compiler.graft.weights import Shape, Writer

MAX_ADDED_LAYERS = 6


def graft_network(network: Any, spelling: Spelling, pad_id: int | None, swapped: list[int]) -> Any:
    """A network that deletes the run of prefixes, applies `network`, and flips if the run is odd.

    `swapped` has the two outputs that a negation exchanges. The result is on the CPU.
    """
    t = Original(network)
    room = MAX_ADDED_LAYERS - ACTIVATIONS[t.family.activation].layers
    front = Front(t, spelling, pad_id, room)
    shape = _shape(t, front)
    trunk = Trunk(t, shape.width)
    trunk.enter(front.layers[-1].feed, front.position_embedding, front.flags)
    most_prefixes = t.config.max_position_embeddings // min(map(len, spelling.prefixes))
    back = Back(t, trunk, most_prefixes, swapped)
    layers = chain(front.layers, trunk.layers(), back.layers)
    return Writer(t, shape).network(front.embeddings, layers, back.head, back.logits)


def _shape(t: Original, front: Front) -> Shape:
    """T's heads, unless the front needs more, each widened until the stream holds the front's."""
    heads = max(t.heads, *(len(layer.attention.heads) for layer in front.layers))
    size = max(t.head_size + 1, math.ceil(front.stream.width / heads))
    return Shape(heads, size + size % 2)
