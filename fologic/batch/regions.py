"""The columns of a tile that lie in the region of a count."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from fologic.batch.rows import Array
from fologic.circuit.code import gate_function
from fologic.circuit.nodes import Bit, Residue
from fologic.circuit.stages import residues_of


def mask(region: Bit, offset: int, width: int) -> Array:
    """Whether each of the `width` positions after the first `offset` is in the region."""
    atoms, combine = _over_atoms(region)
    masks = np.zeros((len(atoms), width), bool)
    for row, atom in zip(masks, atoms, strict=True):
        row[stride(atom, offset)] = True
    return np.broadcast_to(combine(masks)[0], width)


def columns(region: Bit, offset: int, width: int) -> Array:
    """The indices at which `mask` is true."""
    if isinstance(region, Residue):
        return np.arange(*(min(n, width) for n in stride(region, offset).indices(width)))
    return np.flatnonzero(mask(region, offset, width))


def stride(atom: Residue, offset: int) -> slice:
    return slice((atom.remainder - 1 - offset) % atom.modulus, None, atom.modulus)


@lru_cache(maxsize=4096)
def _over_atoms(region: Bit) -> tuple[Sequence[Residue], Callable[[Any], list[Any]]]:
    atoms = residues_of(region)
    return atoms, gate_function([region], atoms)
