"""Checks of Theorem 1 and of its proof. Each loads torch when it is first named."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fologic.proofs.properties.checks import check_exhaustive, check_random, check_strings
    from fologic.proofs.properties.on_data import check_theorem

__all__ = ["check_exhaustive", "check_random", "check_strings", "check_theorem"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "properties.on_data" if name == "check_theorem" else "properties.checks"
    return getattr(import_module(f"{__name__}.{module}"), name)
