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
from fologic.logic.pattern import regex
from fologic.logic.syntax import FALSE, LENGTH, TRUE, Formula, Term, Variable, all_of, any_of

if TYPE_CHECKING:
    from fologic.checker import counterexample, equivalent, witness
    from fologic.probes.auditing import audit
    from fologic.regular.expressibility import expressible

__version__ = "0.3.0"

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
    "audit",
    "back",
    "before",
    "count",
    "counterexample",
    "equivalent",
    "evaluate",
    "evaluate_prefixes",
    "exists",
    "expressible",
    "forall",
    "if_then_else",
    "load",
    "mod",
    "normalize",
    "parse",
    "regex",
    "symbol_at",
    "up_to",
    "witness",
]

methods.attach()


# These load Z3, NumPy or sympy, so each is imported when it is first named.
_MODULES = {
    "audit": "probes.auditing",
    "counterexample": "checker",
    "equivalent": "checker",
    "expressible": "regular.expressibility",
    "witness": "checker",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(import_module(f"fologic.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'fologic' has no attribute {name!r}")
