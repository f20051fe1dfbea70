"""Setting to zero the parts of a trained encoder that its data does not need.

What remains has a smaller sentence, and is more often right on longer strings.
"""

import torch
from torch import Tensor

from fologic.compiler.fixed_point.descent import Descent, Fit

_SLACK = 1.05  # errors may grow by this factor, so a perfect fit stays perfect


def pruned(descent: Descent, fit: Fit, steps: int) -> Fit:
    """Drop the most dispensable parts of each kind, as long as `steps` of training make up."""
    enough = int(fit.errors * _SLACK)
    free = torch.ones_like(fit.latent)
    for parts in _kinds(descent, torch.arange(len(free), device=free.device)):
        amount = len(parts)
        while amount := min(amount, (len(parts) + 1) // 2):
            without = (fit.latent.index_fill(0, part, 0) for part in parts)
            losses = torch.stack([descent.judge(w, slice(descent.batch))[0] for w in without])
            parts = parts[losses.mean(1).argsort(stable=True)]
            fewer = free.index_fill(0, parts[:amount].flatten(), 0)
            trial = descent.run("pruning", fit.latent, steps, free=fewer, enough=enough)
            if trial.errors <= enough:
                fit, free, parts = trial, fewer, parts[amount:]
            else:
                amount //= 2
    return fit


def _kinds(descent: Descent, indices: Tensor) -> list[Tensor]:
    """For each kind of part, a matrix with one row of weights' indices for each part."""
    shape, at = descent.shape, descent.views(indices)
    layers = range(shape.layers)
    queries = [torch.column_stack([at[f"query{n}_weight"], at[f"query{n}_bias"]]) for n in layers]
    return [
        at["positions"].reshape(1, -1),
        *(query.reshape(shape.heads, -1) for query in queries),  # a head then attends uniformly
        *(at[f"mix{n}_weight"].T for n in layers),  # channels of the attention's output
        *(at[f"down{n}_weight"].T for n in layers),  # hidden units
    ]
