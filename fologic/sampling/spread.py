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

    def tokens(self, lengths: Array) -> Array:
        """Strings of these lengths, end to end."""
        if self._periods == [1] and not self._has_order:
            return self._tilted(lengths)
        plain, *others = np.array_split(lengths, 2 + self._has_order)
        parts = [self._tilted(plain), self._periodic(others[0]), *map(self._changing, others[1:])]
        return np.concatenate(parts)

    def even(self, size: int) -> Array:
        """Uniform tokens. For 2, 4, 8, … symbols, raw bytes give them several times as quickly."""
        symbols = len(self._language.alphabet)
        if symbols.bit_count() > 1 or symbols > _LEVELS:
            return self._language.random(self._rng, size)
        return self._below(symbols, size)

    def _below(self, power_of_two: int, size: int) -> Array:
        words = self._rng.bit_generator.random_raw(size // 8 + 1)
        return words.view(np.uint8)[:size] & np.uint8(power_of_two - 1)

    def _periodic(self, lengths: Array) -> Array:
        period, ends = self._rng.choice(self._periods), np.append(0, lengths.cumsum())
        tokens = np.empty(ends[-1], self._language.index_type)
        for first in range(period):
            tokens[first::period] = self._tilted(np.diff((ends - first - 1) // period))
        return tokens

    def _changing(self, lengths: Array) -> Array:
        firsts = self._rng.integers(lengths + 1)
        return self._tilted(np.column_stack([firsts, lengths - firsts]).ravel())

    def _tilted(self, lengths: Array) -> Array:
        symbols = len(self._language.alphabet)
        if symbols <= _FEW_SYMBOLS:
            return self._picks(symbols, lengths)
        picks = self._picks(3, lengths)
        tokens = self._language.random(self._rng, len(picks))
        for pick in range(2):
            favourites = self._rng.choice(self._named, len(lengths)).repeat(lengths)
            tokens += (favourites - tokens) * (picks == pick)
        return tokens

    def _picks(self, choices: int, lengths: Array) -> Array:
        """Numbers below `choices`. Each stretch has shares that are uniform over the simplex."""
        size = int(lengths.sum())
        weights = self._rng.standard_exponential((choices, len(lengths)), np.float32)
        sums = np.maximum(weights - _ABSENT, 1e-6).cumsum(axis=0)
        levels, picks = self._below(_LEVELS, size), np.zeros(size, np.uint8)
        for cuts in (sums[:-1] * (_LEVELS / sums[-1]) + 0.5).astype(np.uint8):
            picks += (levels >= cuts.repeat(lengths)).view(np.uint8)
        return picks
