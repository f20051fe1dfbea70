"""Counting by tables: several are packed into each 64-bit entry, which is looked up and summed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fologic.batch.regions import columns, density
from fologic.batch.rows import Array, Tile
from fologic.batch.tables import dense, largest, only_symbol
from fologic.circuit.nodes import (
    Bit,
    Residue,
    Total,
)
from fologic.circuit.stages import period
from fologic.logic.alphabet import Alphabet
from fologic.logic.syntax import Weights

MOST_PACKED_SYMBOLS = 32  # more single symbols than these are counted by a histogram
_WORK_A_TILE = 1 << 15
_MOST_WASTE = 8  # tallies taken for each one that is wanted

T = TypeVar("T")


class Lane(NamedTuple):
    """Tables side by side in the bits of one integer. The arrays of fields are [tables, 1, 1]."""

    entries: Array  # for each symbol, and then 0 for padding
    bias: int  # makes every field of a sum nonnegative
    shifts: Array
    halves: Array  # each field's part of the bias

    def unpack(self, sums: Any) -> Any:
        """[tables, regions, rows] from [regions, rows]. The fields may be arrays or tensors."""
        if len(self.shifts) == 1:
            return sums
        return ((sums + self.bias) >> self.shifts & 2 * self.halves - 1) - self.halves


class Layout(NamedTuple):
    """Where a group's regions lie in a tile."""

    columns: Array  # [depth, regions], filled up with the tile's width
    has_gaps: bool
    stride: slice | None  # takes the same columns, if they are evenly spaced
    depth: int  # the number of rows of `columns`, rounded up to a power of two


class Group:
    """Every one of some tables over every one of some regions of like size."""

    def __init__(self, tallies: Sequence[Total], alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.regions = _in_order([*dict.fromkeys(tally.region for tally in tallies)])
        tables = dict.fromkeys(tally.weights for tally in tallies)
        singles = {t: symbol for t in tables if (symbol := only_symbol(t)) is not None}
        self.binned = singles if len(singles) > MOST_PACKED_SYMBOLS else {}
        self.packed = sorted((table for table in tables if table not in self.binned), key=largest)
        self.tables = [*self.packed, *self.binned]
        self.density = sum(map(density, self.regions))
        self.layout = lru_cache(maxsize=64)(self._layout)
        self.lanes = lru_cache(maxsize=None)(self._pack)

    @cached_property
    def bins(self) -> Array:
        """Each index's bin of the histogram. The last takes every other symbol, and padding."""
        bins = np.full(len(self.alphabet) + 1, len(self.binned))
        bins[[self.alphabet.indices[s] for s in self.binned.values()]] = range(len(self.binned))
        return bins

    def _layout(self, offset: int, width: int) -> Layout:
        found = [columns(region, offset, width) for region in self.regions]
        grid = np.full((max(map(len, found)), len(found)), width)
        for index, some in enumerate(found):
            grid[: len(some), index] = some
        has_gaps = bool((grid == width).any())
        depth = 1 << max(0, len(grid) - 1).bit_length()
        return Layout(grid, has_gaps, None if has_gaps else _as_slice(grid.ravel()), depth)

    def _pack(self, depth: int) -> list[Lane]:
        """Lanes whose fields hold any sum of `depth` weights."""
        lanes: list[dict[Weights, int]] = []
        for table in self.packed:
            bits = (depth * largest(table)).bit_length() + 1
            if not lanes or sum(lanes[-1].values()) + bits > 63:
                lanes.append({})
            lanes[-1][table] = bits
        return [self._lane(fields) for fields in lanes]

    def _lane(self, fields: dict[Weights, int]) -> Lane:
        bits = np.array([*fields.values()])[:, None, None]
        shifts, halves = bits.cumsum(0) - bits, 1 << bits - 1
        tables = np.array([dense(table, self.alphabet) for table in fields])
        entries = (tables << shifts[:, 0]).sum(0)
        return Lane(entries, int((halves << shifts).sum()), shifts, halves)

    def add(self, totals: Array, tile: Tile) -> None:
        """`totals` is [tables, regions, rows]."""
        rows, width = tile.tokens.shape
        layout = self.layout(tile.offset, width)
        if layout.stride:
            tokens = tile.tokens[:, layout.stride].reshape(rows, *layout.columns.shape)
        else:
            tokens = tile.tokens.take(layout.columns, axis=1, mode="clip")
        if tile.lengths is not None or layout.has_gaps:
            narrow = np.min_scalar_type(len(self.alphabet))
            # All ones is clipped to a table's last entry, the one for padding.
            tokens = tokens.astype(narrow) | -tile.outside(layout.columns).astype(narrow)
        if len(self.tables) == 1 and (symbol := only_symbol(self.tables[0])) is not None:
            found = tokens == self.alphabet.indices[symbol]  # quicker than looking each one up
            totals[0] += np.einsum("bdr->rb", found.view(np.uint8), dtype=np.int32)
            return
        indices = tokens.astype(np.intp, copy=False)
        first = 0
        for lane in self.lanes(layout.depth):
            sums = np.einsum("bdr->rb", lane.entries.take(indices, mode="clip"))
            totals[first : first + len(lane.shifts)] += lane.unpack(np.ascontiguousarray(sums))
            first += len(lane.shifts)
        if self.binned:
            cells = np.arange(totals[0].size).reshape(-1, rows).T[:, None]
            keys = self.bins.take(indices, mode="clip") * cells.size + cells
            size = totals[first:].size
            totals[first:] += np.bincount(keys.ravel(), minlength=size)[:size].reshape(
                totals[first:].shape
            )


class Lookups:
    """Takes tallies with any tables of small weights, over any regions."""

    def __init__(self, tallies: Sequence[Total], alphabet: Alphabet) -> None:
        self.regions = list(dict.fromkeys(tally.region for tally in tallies))
        self.groups = [Group(some, alphabet) for some in _grouped(tallies)]
        self.tallies = [
            Total(region, table)
            for group in self.groups
            for table in group.tables
            for region in group.regions
        ]
        self.cost = sum(
            group.density * (1000 + 200 * len(group.packed) + 2000 * bool(group.binned))
            for group in self.groups
        )

    def tile_size(self, itemsize: int) -> int:
        """Tokens, of which about a fixed number are looked up."""
        densest = max([2**-9 * itemsize, *(group.density for group in self.groups)])
        return max(1024, int(_WORK_A_TILE / densest))

    def add(self, totals: Array, tile: Tile) -> None:
        for group, some in self.split(totals):
            group.add(some, tile)

    def split(self, totals: Any) -> Iterator[tuple[Group, Any]]:
        """Each group's part of an array or tensor [tallies, rows], as [tables, regions, rows]."""
        end = 0
        for group in self.groups:
            shape = len(group.tables), len(group.regions), totals.shape[1]
            start, end = end, end + shape[0] * shape[1]
            yield group, totals[start:end].reshape(shape)


def _grouped(tallies: Sequence[Total]) -> Iterator[list[Total]]:
    """By period; and also by tables, where every table over every region would be wasteful."""
    by_region = _classes(tallies, lambda tally: tally.region)
    for alike in _classes(
        by_region, lambda some: (period(some[0].region), isinstance(some[0].region, Residue))
    ):
        wanted = [*chain.from_iterable(alike)]
        if len(alike) * len({tally.weights for tally in wanted}) <= _MOST_WASTE * len(wanted):
            yield wanted
            continue
        for same in _classes(alike, lambda some: frozenset(tally.weights for tally in some)):
            yield [*chain.from_iterable(same)]


def _classes(items: Iterable[T], key: Callable[[T], object]) -> list[list[T]]:
    classes: dict[object, list[T]] = {}
    for item in items:
        classes.setdefault(key(item), []).append(item)
    return list(classes.values())


def _as_slice(indices: Array) -> slice | None:
    steps = np.diff(indices)
    if not len(steps) or not steps.min() == steps.max() > 0:
        return None
    return slice(int(indices[0]), int(indices[-1]) + 1, int(steps[0]))


def _in_order(regions: list[Bit]) -> list[Bit]:
    """Residues by first position, and all of them if most are wanted, to read a tile in place."""
    atoms = [region for region in regions if isinstance(region, Residue)]
    if atoms and 2 * len(atoms) > (modulus := atoms[0].modulus):
        return [Residue(position % modulus, modulus) for position in range(1, modulus + 1)]
    return regions
