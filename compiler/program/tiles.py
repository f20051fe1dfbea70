"""The sources of a circuit as plain torch operations. None reads a value on the host."""

from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from fologic.batch.plan import Table

Flags = Tensor | bool  # they broadcast to the tile

_WORDS_A_SUM = 16  # their 128 flags add up to less than 255


class Histogram(NamedTuple):
    """Many totals at once. Each token adds to the bin of its class and its position's residue."""

    modulus: int
    weights: Tensor | None  # with None, each token adds 1
    classes: Tensor | None  # for each token, the first bin of its class
    size: int
    bins: Tensor  # of each total


class TorchTile:
    """What the sources of a sweep are, on some columns. Scans leave their state in `carried`."""

    def __init__(
        self,
        tokens: Tensor,
        offset: int,
        ends: Tensor | int,
        carried: dict[int, Tensor],
        size: int,
        dtype: torch.dtype,
    ) -> None:
        self.offset, self.carried, self.size, self.dtype = offset, carried, size, dtype
        self.width, self.ends = tokens.shape[1], ends - offset if offset else ends
        self._words = min(_WORDS_A_SUM, -(-self.width // 8))
        spare = -self.width % (8 * self._words)
        self.tokens = functional.pad(tokens, (0, spare)) if spare else tokens.contiguous()
        self._found: dict[Table, Flags] = {}

    @cached_property
    def columns(self) -> Tensor:
        return torch.arange(self.tokens.shape[1], dtype=torch.int32, device=self.tokens.device)

    @cached_property
    def inside(self) -> Flags:
        if isinstance(self.ends, Tensor):
            return self.columns < self.ends.clamp(0, self.width).int()[:, None]
        return self.width == self.tokens.shape[1] or self.columns < self.width

    @cached_property
    def indices(self) -> Tensor:
        """An index out of range would end the process, so even unchecked tokens are clamped."""
        return self.tokens.int().clamp(0, self.size).flatten()

    def look_up(self, entries: Tensor) -> Tensor:
        return entries.index_select(0, self.indices).view(self.tokens.shape)

    def between(self, first: int, last: int) -> Flags:
        most = torch.iinfo(self.tokens.dtype).max  # torch would wrap a larger number around
        if first == last or first > most:
            return first <= most and self.tokens == first
        return (self.tokens >= first) & (self.tokens <= min(last, most))

    def weights(self, table: Table) -> Tensor:
        found = self.tokens.new_full(self.tokens.shape, table.other, dtype=self.dtype)
        for first, last, weight in table.runs:
            found.masked_fill_(self._spread(self.between(first, last)), weight)
        return found

    def found(self, table: Table) -> Flags:
        """The weights of a table of 0s and 1s."""
        if table not in self._found:
            runs = [self.between(first, last) for first, last, _ in table.runs]
            listed = reduce(or_, runs) if runs else False
            self._found[table] = listed ^ True if table.other else listed
        return self._found[table]

    def residue(self, remainder: int, modulus: int) -> Tensor:
        flags = self.tokens.new_zeros(self.tokens.shape[1], dtype=torch.bool)
        first = (remainder - 1 - self.offset) % modulus
        flags[min(first, len(flags)) :: min(modulus, len(flags))].fill_(True)
        return flags

    def count(self, region: Flags, found: Flags) -> Tensor:
        """torch widens what it sums, so eight flags are summed as one word."""
        flags = self._spread(_both(found, _both(region, self.inside))).contiguous()
        sums = flags.view(torch.int64).unflatten(1, (-1, self._words)).sum(2)
        return sums.remainder_(255).sum(1)  # a word is congruent to the sum of its bytes

    def total(self, region: Flags, weights: Tensor) -> Tensor:
        return _only(_both(region, self.inside), weights).sum(1)

    def histogram(self, region: Flags, histogram: Histogram) -> Tensor:
        """[totals, rows]."""
        modulus, weights, classes, size, wanted = histogram
        bins = (self.columns.long() + (self.offset + 1)) % modulus
        if classes is not None:
            bins = bins + self.look_up(classes)
        added = bins.new_ones(()) if weights is None else self.look_up(weights)
        added = _only(_both(region, self.inside), added)
        sums = bins.new_zeros((len(self.tokens), size))
        sums.scatter_add_(1, bins.expand(self.tokens.shape), added.expand(self.tokens.shape))
        return sums.T.index_select(0, wanted)

    def last(self, bit: Flags) -> Tensor:
        """The bit at each row's end, or 0 if that is in another tile."""
        flags = self._spread(bit)
        if not isinstance(self.ends, Tensor):
            return flags[:, self.width - 1] & (self.ends == self.width)
        column = self.ends.clamp(1, self.width)
        return flags.gather(1, column[:, None] - 1)[:, 0] & (column == self.ends)

    def prefix(self, key: int, region: Flags, weights: Tensor) -> Tensor:
        sums = _only(region, weights).cumsum(1, dtype=self.dtype)
        if self.offset:
            sums += self.carried[key]
        self.carried[key] = sums[:, self.width - 1, None].clone()
        return sums

    def shift(self, key: int, bit: Flags, offset: int) -> Tensor:
        flags = self._spread(bit)
        before = self.carried[key] if self.offset else flags.new_zeros((len(flags), offset))
        both = torch.cat([before, flags], 1)
        self.carried[key] = both[:, self.width : self.width + offset].clone()
        return both[:, :-offset]

    def at_each_position(self, bit: Flags) -> Tensor:
        return self._spread(bit)[:, : self.width]

    def _spread(self, flags: Flags) -> Tensor:
        if not isinstance(flags, Tensor):
            flags = self.tokens.new_full((), flags, dtype=torch.bool)
        return flags.expand(self.tokens.shape)


def _both(left: Flags, right: Flags) -> Flags:
    return left if right is True else right if left is True else left & right


def _only(flags: Flags, values: Tensor) -> Tensor:
    return values if flags is True else values * flags
