"""Checks of Theorem 1 and of its proof. Each loads torch when it is first named."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fologic.proofs.properties.at_random import check_random
    from fologic.proofs.properties.exhaustively import check_exhaustive
    from fologic.proofs.properties.on_data import check_theorem
    from fologic.proofs.properties.on_strings import check_strings

__all__ = ["check_exhaustive", "check_random", "check_strings", "check_theorem"]

_MODULES = {
    "check_exhaustive": "exhaustively",
    "check_random": "at_random",
    "check_strings": "on_strings",
    "check_theorem": "on_data",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.properties.{_MODULES[name]}"), name)
