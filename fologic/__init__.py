"""The logic FOC[+;MOD]. Importing it loads neither torch, z3 nor sympy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fologic.classifier import Classifier
from fologic.errors import FologicError, LimitError, UndecidedError
from fologic.evaluator import evaluate
from fologic.normal import normalize
from fologic.parser import parse
from fologic.syntax import (
    FALSE,
    LENGTH,
    TRUE,
    Formula,
    Term,
    Variable,
    all_of,
    any_of,
    count,
    exists,
    forall,
    if_then_else,
    mod,
    symbol_at,
)

if TYPE_CHECKING:
    from fologic.checker import equivalent, witness

__all__ = [
    "FALSE",
    "LENGTH",
    "TRUE",
    "Classifier",
    "FologicError",
    "Formula",
    "LimitError",
    "Term",
    "UndecidedError",
    "Variable",
    "all_of",
    "any_of",
    "count",
    "equivalent",
    "evaluate",
    "exists",
    "forall",
    "if_then_else",
    "mod",
    "normalize",
    "parse",
    "symbol_at",
    "witness",
]


def __getattr__(name: str) -> Any:
    if name in ("equivalent", "witness"):
        return getattr(import_module("fologic.checker"), name)
    raise AttributeError(f"module 'fologic' has no attribute {name!r}")
