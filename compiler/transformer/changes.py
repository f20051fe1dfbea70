"""Noticing what a user has done to a compiled model.

torch keeps no record of an edit through `.data`, so these look at the model as it is now.
"""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.modules import module as registry

# Besides weights and hooks, the attributes that change what an encoder's modules compute.
_SETTINGS = (
    *("forward", "_sa_block", "_ff_block", "unchecked", "activation", "eps", "p", "dropout"),
    *("norm_first", "batch_first", "add_zero_attn", "num_heads"),
)


def parts_of(model: nn.Module) -> list[nn.Module]:
    """As `model.modules()`, which is too slow to ask on every call, as it builds their names."""
    parts: list[Any] = [model]
    for part in parts:
        parts += filter(None, part._modules.values())
    return parts


def outline(parts: Iterable[nn.Module]) -> list[tuple[Any, ...]]:
    """The type and settings of each module, and which of its weights it has."""
    return [
        (type(part), *map(vars(part).get, _SETTINGS), *map(type, part._parameters.values()))
        for part in parts
    ]


def hooked(parts: Iterable[nn.Module]) -> bool:
    everywhere = (
        *(registry._global_forward_hooks, registry._global_forward_pre_hooks),
        *(registry._global_backward_hooks, registry._global_backward_pre_hooks),
    )
    return any(everywhere) or any(
        part._forward_hooks
        or part._forward_pre_hooks
        or part._backward_hooks
        or part._backward_pre_hooks
        for part in parts
    )


def fingerprint(weights: Mapping[str, Tensor]) -> str:
    """A digest of their values, which a wider dtype or another device leaves as it is."""
    digest = hashlib.sha256()
    for _, tensor in sorted(weights.items()):
        values = tensor.to(torch.promote_types(tensor.dtype, torch.float32)).numpy(force=True)
        present = values != 0  # few are
        digest.update(np.packbits(present).data)
        digest.update(values[present].astype("<f8").data)
    return digest.hexdigest()
