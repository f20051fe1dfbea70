"""Checks of Theorem 1 and of its proof."""

from fologic.proofs.properties.at_random import check_random
from fologic.proofs.properties.exhaustively import check_exhaustive
from fologic.proofs.properties.on_data import check_theorem
from fologic.proofs.properties.on_strings import check_strings

__all__ = ["check_exhaustive", "check_random", "check_strings", "check_theorem"]
