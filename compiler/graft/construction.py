"""Theorem 1's T′ for a pretrained encoder T, as weights for T's own class.

Each head gets a few more channels, and the stream's new slots hold named values. The added layers
keep the stream so faint that LayerNorm's eps outweighs its variance, which makes LayerNorm linear.

match    (`matching`, one layer or two) Each head fetches the token at one offset, and the units
         recognise the longest prefix that starts at each position.
link     (`front`) The separator and each prefix look at what follows them.
measure  (`front`) The first of them that no prefix follows ends the run.
move     (`front`) The words after the run move back over it, and get T's position embeddings.
T's own  (`trunk`) Flags mask the emptied positions, and mark one position for each prefix.
head     (`back`, one layer or two) Uniform attention counts the marks. GELU units compute T's head,
         and the new head swaps two logits if the count is odd.

The layers are affine `vectors` over channels, which `weights` lays out as a stock network.
"""

import math
from itertools import chain
from typing import Any

from fologic.compiler.graft.back import ACTIVATIONS, Back
from fologic.compiler.graft.families import Original
from fologic.compiler.graft.front import Front
from fologic.compiler.graft.spelling import Spelling
from fologic.compiler.graft.trunk import Trunk
from fologic.compiler.graft.weights import StreamShape, Writer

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


def _shape(t: Original, front: Front) -> StreamShape:
    """T's heads, unless the front needs more, each widened until the stream holds the front's."""
    heads = max(t.heads, *(len(layer.attention.heads) for layer in front.layers))
    size = max(t.head_size + 1, math.ceil(front.stream.width / heads))
    return StreamShape(heads, size + size % 2)
