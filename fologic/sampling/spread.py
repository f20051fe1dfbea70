"""Random strings with unusual counts: each has shares of the symbols of its own.

Uniform strings of n symbols all have nearly the same counts, to within about √n.
"""

from math import lcm

import numpy as np

from fologic.batch.rows import Array
from fologic.logic.alphabet import named_symbols
from fologic.logic.dag import walk
from fologic.logic.syntax import Mod
from fologic.sampling.language import Language

_LEVELS = 128  # a share is a whole number of these, so that one random byte picks a symbol
_FEW_SYMBOLS = 8  # of more, a string favours two, and draws its other symbols uniformly
_LONGEST_PERIOD = 64
_ABSENT = 0.1  # about how often a symbol is left out altogether


class Spread:
    """With MOD the shares can also go by the position's remainder, and with order change midway."""

    def __init__(self, language: Language, rng: np.random.Generator) -> None:
        self._language, self._rng = language, rng
        nodes, indices = walk([language.sentence]), language.alphabet.indices
        self._has_order = language.has_order
        moduli = {node.modulus for node in nodes if isinstance(node, Mod)}
        moduli = {m for m in moduli if m <= _LONGEST_PERIOD} or {1 + self._has_order}
        self._periods = [lcm(*moduli)] if lcm(*moduli) <= 12 else sorted(moduli)
        named = [indices[s] for s in named_symbols(language.sentence) if s in indices]
        self._named = np.array(named or [0], language.index_type)

    def tokens(self, height: int, width: int) -> Array:
        tokens = self._tilted(height, width)
        if self._periods == [1] and not self._has_order:
            return tokens
        _, periodic, *changing = np.array_split(tokens, 2 + self._has_order)
        period = self._rng.choice(self._periods)
        for first in range(1, period):
            periodic[:, first::period] = self._tilted(*periodic[:, first::period].shape)
        for rows in changing:
            is_late = np.arange(width) >= self._rng.integers(width, size=(len(rows), 1))
            np.copyto(rows, self._tilted(*rows.shape), where=is_late)
        return tokens

    def _tilted(self, height: int, width: int) -> Array:
        symbols = len(self._language.alphabet)
        if symbols <= _FEW_SYMBOLS:
            return self._picks(symbols, height, width)
        picks = self._picks(3, height, width)
        tokens = self._language.random(self._rng, height, width)
        for pick in range(2):
            tokens += (self._rng.choice(self._named, (height, 1)) - tokens) * (picks == pick)
        return tokens

    def _picks(self, choices: int, height: int, width: int) -> Array:
        """Numbers below `choices`. Each row has shares that are uniform over the simplex."""
        weights = self._rng.standard_exponential((choices, height, 1), np.float32)
        sums = np.maximum(weights - _ABSENT, 1e-6).cumsum(axis=0)
        noise = self._rng.bit_generator.random_raw(height * width // 8 + 1).view(np.uint8)
        levels = noise[: height * width].reshape(height, width) & (_LEVELS - 1)
        picks = np.zeros_like(levels)
        for cuts in (sums[:-1] * (_LEVELS / sums[-1]) + 0.5).astype(np.uint8):
            picks += (levels >= cuts).view(np.uint8)
        return picks
