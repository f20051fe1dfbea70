"""A one-layer encoder's label as a decision diagram over the attention's output."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from numpy.typing import NDArray

from fologic.compiler.fixed_point.arithmetic import labels_of
from fologic.compiler.fixed_point.quantities import Rounded
from fologic.compiler.fixed_point.symbolic import Symbolic
from fologic.normal.gates import negate
from fologic.syntax import FALSE, TRUE, Formula, all_of, any_of

_MOST_CELLS = 1 << 16
_CELLS_AT_ONCE = 4096


def diagrams(symbolic: Symbolic, labels: Sequence[int]) -> list[Formula] | None:
    """A sentence for each label, or None if the output takes too many values to list."""
    means, used = (
        symbolic.first_means(0),
        symbolic.arithmetic.weights["mix0_weight"].any(0).tolist(),
    )
    live = [j for j, mean in enumerate(means) if used[j] and mean.low < mean.high]
    sizes = [means[j].high - means[j].low + 1 for j in live]
    if math.prod(sizes) > _MOST_CELLS:
        return None
    cells = np.tile([float(mean.low) for mean in means], (math.prod(sizes), 1))
    cells[:, live] += np.indices(sizes).reshape(len(live), len(cells)).T
    arithmetic, cls = symbolic.arithmetic, symbolic.embeddings[0]
    streams = (arithmetic.finish(0, cls, x) for x in torch.from_numpy(cells).split(_CELLS_AT_ONCE))
    table = torch.cat([labels_of(arithmetic.read("readout", x)) for x in streams]).numpy()
    return [_reduced((table == label).astype(int), [means[j] for j in live]) for label in labels]


def _reduced(table: NDArray[np.int64], means: Sequence[Rounded]) -> Formula:
    """From the last channel to the first, each distinct row of the table becomes one node."""
    nodes = [FALSE, TRUE]
    for mean in reversed(means):
        rows = table.reshape(-1, mean.high - mean.low + 1)
        rows, table = np.unique(rows, axis=0, return_inverse=True)
        nodes = [_branch(mean, [nodes[index] for index in row]) for row in rows]
    return nodes[table.item()]


def _branch(mean: Rounded, children: Sequence[Formula]) -> Formula:
    """One case for each run of values that lead to the same child."""
    cases, start = [], mean.low
    for child, run in groupby(children):
        end = start + len(list(run))
        if child is not FALSE:
            conditions = mean.at_least(start), negate(mean.at_least(end)), child
            cases.append(all_of(condition for condition in conditions if condition is not TRUE))
        start = end
    return any_of(cases)
