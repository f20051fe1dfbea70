"""Negation prefixes, and the condition under which a run of them reads in one way only."""

from collections.abc import Sequence
from itertools import product

from fologic.errors import FologicError
from fologic.nli.tokens import SEPARATOR

DEFAULT_PREFIXES = ("it is not true that", "it is false that")
MAX_DEPTH = 1000  # prefixes put in front of one hypothesis


def check_prefixes(prefixes: Sequence[Sequence[str]]) -> None:
    """Condition (N): no prefix contains or overlaps another, or overlaps itself.

    Each prefix is a sequence of tokens.
    """
    if not prefixes:
        raise FologicError("there must be at least one prefix")
    for prefix in prefixes:
        if not prefix:
            raise FologicError("a prefix cannot be empty")
        if SEPARATOR in tuple(prefix):
            raise FologicError(f"the prefix {_show(prefix)} holds the separator {SEPARATOR}")
    for (i, first), (j, second) in product(enumerate(map(tuple, prefixes)), repeat=2):
        if i != j and first == second:
            raise FologicError(f"the prefix {_show(first)} is given twice")
        if i != j and any(first[k : k + len(second)] == second for k in range(len(first))):
            raise FologicError(
                f"the prefixes overlap: {_show(first)} contains {_show(second)}; drop one of them"
            )
        for size in range(1, min(len(first), len(second))):
            if first[-size:] == second[:size]:
                other = "itself" if i == j else _show(second)
                raise FologicError(
                    f"the prefix {_show(first)} overlaps {other}: {_show(second[:size])} "
                    "could end one prefix and start the next"
                )


def _show(tokens: Sequence[str]) -> str:
    return repr(" ".join(tokens))
