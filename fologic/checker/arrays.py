"""Gates on NumPy arrays, which stay exact however large their numbers are."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fologic.batch.rows import Array
from fologic.circuit.code import gate_function


def exact_type(largest: int) -> Any:
    """Python's own integers where int64 could wrap."""
    return np.int64 if largest < 2**62 else object


def array_function(outputs: Sequence[Any], inputs: Sequence[Any], dtype: Any) -> Any:
    """`gate_function`, for inputs that are arrays of this type."""

    def where(condition: Array, then: Any, otherwise: Any) -> Array:
        return np.where(condition, np.asarray(then, dtype), np.asarray(otherwise, dtype))

    return gate_function(outputs, inputs, where)
