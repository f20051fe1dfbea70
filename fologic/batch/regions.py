"""The columns of a tile that lie in the region of a count."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from fologic.batch.vocabulary import Array
from fologic.circuit.code import gate_function
from fologic.logic.dag import fold, walk
from fologic.logic.syntax import And, Formula, Mod, Or


def mask(region: Formula, offset: int, width: int) -> Array:
    """Whether each of the `width` positions after the first `offset` is in the region."""
    atoms, combine = _over_atoms(region)
    masks = np.zeros((len(atoms), width), bool)
    for row, atom in zip(masks, atoms, strict=True):
        row[stride(atom, offset)] = True
    return np.broadcast_to(combine(masks)[0], width)


def columns(region: Formula, offset: int, width: int) -> Array:
    """The indices at which `mask` is true."""
    if isinstance(region, Mod):
        return np.arange(*(min(n, width) for n in stride(region, offset).indices(width)))
    return np.flatnonzero(mask(region, offset, width))


def density(region: Formula) -> float:
    """An estimate, from above, of the share of all positions that are in the region."""

    def visit(node: Formula, shares: list[float]) -> float:
        if isinstance(node, Mod):
            return 1 / node.modulus
        return min(shares) if isinstance(node, And) else sum(shares) if isinstance(node, Or) else 1

    return min(1, fold([region], visit)[region])


def stride(atom: Mod, offset: int) -> slice:
    return slice((atom.residue - 1 - offset) % atom.modulus, None, atom.modulus)


@lru_cache(maxsize=4096)
def _over_atoms(region: Formula) -> tuple[Sequence[Mod], Callable[[Any], list[Any]]]:
    atoms = [node for node in walk([region]) if isinstance(node, Mod)]
    return atoms, gate_function([region], atoms)
