"""The logic FOC[+;MOD], with C-RASP's order. Importing it loads neither torch, z3 nor sympy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fologic import methods
from fologic.circuit import normalize
from fologic.circuit.evaluator import evaluate, evaluate_prefixes
from fologic.errors import FologicError, LimitError, UndecidedError
from fologic.logic.builders import (
    back,
    before,
    count,
    exists,
    forall,
    if_then_else,
    mod,
    symbol_at,
    up_to,
)
from fologic.logic.classifier import Classifier
from fologic.logic.order import LAST
from fologic.logic.parser import load, parse
from fologic.logic.syntax import FALSE, LENGTH, TRUE, Formula, Term, Variable, all_of, any_of

if TYPE_CHECKING:
    from fologic.checker import counterexample, equivalent, witness

__all__ = [
    "FALSE",
    "LAST",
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
    "back",
    "before",
    "count",
    "counterexample",
    "equivalent",
    "evaluate",
    "evaluate_prefixes",
    "exists",
    "forall",
    "if_then_else",
    "load",
    "mod",
    "normalize",
    "parse",
    "symbol_at",
    "up_to",
    "witness",
]

methods.attach()


def __getattr__(name: str) -> Any:
    if name in ("counterexample", "equivalent", "witness"):
        return getattr(import_module("fologic.checker"), name)
    raise AttributeError(f"module 'fologic' has no attribute {name!r}")
