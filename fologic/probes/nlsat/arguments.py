"""Checks of what callers pass to the documented functions."""

from collections.abc import Collection
from types import UnionType

from fologic.errors import FologicError


def expect(value: object, kind: type | UnionType, wanted: str) -> None:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise FologicError(f"expected {wanted}, but found {value!r:.60}")


def expect_list(values: Collection[object], kind: type | UnionType, wanted: str) -> None:
    listed = isinstance(values, Collection) and not isinstance(values, str | bytes)
    if not (listed and all(isinstance(value, kind) for value in values)):
        raise FologicError(f"expected a list of {wanted}, but found {values!r:.60}")


def expect_seed(seed: int) -> None:
    expect(seed, int, "a whole number for seed")
