"""Many tallies, or large tables, as look-ups whose cost does not grow with the circuit."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fologic.batch.plan import Plan
from fologic.batch.regions import columns
from fologic.batch.rows import Array
from fologic.circuit.nodes import Bit, Total
from fologic.circuit.stages import period, totals_of
from fologic.logic.syntax import Weights

_MOST_SIDE_BY_SIDE = 64  # tables in one entry
_FEW_BINS = 32  # more counts than these are taken by a histogram
_MOST_WASTE = 4  # sums taken for each one that is wanted


class Group:
    """Every one of some tables, summed over every one of some regions.

    `entries` has each token's weights side by side, or if `is_binned` the one table that counts
    the token. Its last entry, for a token that is out of range, adds to no table.
    """

    def __init__(
        self, plan: Plan, regions: Sequence[Bit], tables: Sequence[Weights], *, is_binned: bool
    ) -> None:
        self.regions, self.is_binned, self.period = regions, is_binned, period(*regions)
        found = [plan.tables[table] for table in tables]
        self.largest = max(table.largest for table in found)
        self.sums_a_region = len(found) + 1 if is_binned else 1 << (len(found) - 1).bit_length()
        if is_binned:
            self.entries = np.full((plan.size + 1, 1), len(found), np.int32)
            for index, table in enumerate(found):
                self.entries[list(table.listed)] = index
        else:
            narrow = np.min_scalar_type(~self.largest)
            self.entries = np.zeros((plan.size + 1, self.sums_a_region), narrow)
            for index, table in enumerate(found):
                self.entries[:-1, index] = table.dense(plan.size)[:-1]
        wanted = [
            (slot, cell * self.sums_a_region + index)
            for cell, region in enumerate(regions)
            for index, table in enumerate(tables)
            if (slot := plan.slots.get(Total(region, table))) is not None
        ]
        # Of each tally, among the plan's outcomes and among this group's sums.
        self.slots, self.places = np.array(wanted).T
        self._columns = lru_cache(maxsize=8)(self._find_columns)

    def columns(self, offset: int, width: int) -> tuple[Array, Array]:
        """Each region's columns in a tile, closed by `width`, and where each such list begins."""
        return self._columns(offset % self.period, width)

    def _find_columns(self, offset: int, width: int) -> tuple[Array, Array]:
        lists = [part for r in self.regions for part in (columns(r, offset, width), [width])]
        joined = np.concatenate(lists, dtype=np.int32)
        return joined, np.append(0, np.flatnonzero(joined == width)[:-1] + 1)

    def add(self, totals: Array, sums: Array) -> None:
        """From [rows, regions, `sums_a_region`] into the plan's [outcomes, rows]."""
        totals[self.slots] += sums.reshape(len(sums), -1).T[self.places].astype(totals.dtype)


def groups_of(plan: Plan) -> list[Group]:
    """For a plan without order."""
    by_region: dict[Bit, list[Weights]] = {}
    for tally in totals_of(plan.outcomes):
        by_region.setdefault(tally.region, []).append(tally.weights)
    # Regions join a group whose tables include theirs, if they need enough of those.
    shared: list[tuple[dict[Weights, None], list[Bit]]] = []
    for region, tables in sorted(by_region.items(), key=lambda item: -len(item[1])):
        for have, regions in shared[-8:]:
            if len(have) <= _MOST_WASTE * len(tables) and all(table in have for table in tables):
                regions.append(region)
                break
        else:
            shared.append((dict.fromkeys(tables), [region]))
    groups = []
    for have, regions in shared:
        bins = _disjoint_counts(plan, list(have))
        rest = [table for table in have if table not in bins]
        groups += [Group(plan, regions, list(bins), is_binned=True)] if bins else []
        groups += [
            Group(plan, regions, rest[k : k + _MOST_SIDE_BY_SIDE], is_binned=False)
            for k in range(0, len(rest), _MOST_SIDE_BY_SIDE)
        ]
    return groups


def _disjoint_counts(plan: Plan, tables: Sequence[Weights]) -> dict[Weights, None]:
    """Tables of which at most one counts any token, if there are many."""
    taken: set[int] = set()
    found: dict[Weights, None] = {}
    for weights in sorted(tables, key=lambda weights: len(weights.entries)):
        table = plan.tables[weights]
        if table.is_count and not table.other and taken.isdisjoint(table.listed):
            taken.update(table.listed)
            found[weights] = None
    return found if len(found) > _FEW_BINS else {}
