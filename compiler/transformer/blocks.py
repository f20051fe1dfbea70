"""Strings that are laid end to end, as padded blocks, and back."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor
from torch.nn import functional

BLOCK_ACTIVATIONS = 1 << 20  # computed at a time


def in_blocks(
    run: Callable[[Tensor, Tensor], Tensor],
    tokens: Tensor,
    lengths: Tensor,
    activations: Callable[[int], int],
) -> Iterator[tuple[Tensor, Tensor]]:
    """The rows of each block, and `run(its tokens, its lengths)`.

    A block has strings of about one length. `activations` says what a string of a length takes.
    """
    starts, (ordered, order) = lengths.cumsum(0) - lengths, lengths.sort(descending=True)
    tokens, sizes, done = functional.pad(tokens, (0, 1)), ordered.tolist(), 0
    while done < len(sizes):
        rows = order[done : done + max(1, BLOCK_ACTIVATIONS // activations(sizes[done]))]
        places = starts[rows, None] + torch.arange(sizes[done], device=tokens.device)
        yield rows, run(tokens[places.clamp(max=len(tokens) - 1)], lengths[rows])
        done += len(rows)


def end_to_end(tokens: Tensor, lengths: Tensor | None) -> tuple[Tensor, Tensor]:
    if lengths is None:
        return tokens.flatten(), torch.full((len(tokens),), tokens.shape[1], device=tokens.device)
    return tokens[torch.arange(tokens.shape[1], device=tokens.device) < lengths[:, None]], lengths


def past_ends(tokens: Tensor, lengths: Tensor) -> Tensor:
    """Which of the positions [batch, 1 + length] are padding. The first is CLS."""
    return torch.arange(tokens.shape[1] + 1, device=tokens.device) > lengths[:, None]


def at_ends(prefixes: Tensor, lengths: Tensor | None) -> Tensor:
    """From the logits of every prefix, those of the whole strings."""
    if lengths is None:
        return prefixes[:, -1]
    return prefixes[torch.arange(lengths.shape[0], device=lengths.device), lengths]
