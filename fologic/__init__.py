"""The logic FOC[+;MOD]. Importing it loads neither torch, z3 nor sympy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fologic import methods
from fologic.circuit import normalize
from fologic.circuit.evaluator import evaluate
from fologic.errors import FologicError, LimitError, UndecidedError
from fologic.logic.builders import count, exists, forall, if_then_else, mod, symbol_at
from fologic.logic.classifier import Classifier
from fologic.logic.parser import parse
from fologic.logic.syntax import FALSE, LENGTH, TRUE, Formula, Term, Variable, all_of, any_of

if TYPE_CHECKING:
    from fologic.checker import counterexample, equivalent, witness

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
    "counterexample",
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

methods.attach()


def __getattr__(name: str) -> Any:
    if name in ("counterexample", "equivalent", "witness"):
        return getattr(import_module("fologic.checker"), name)
    raise AttributeError(f"module 'fologic' has no attribute {name!r}")
