"""Several tables of weights in one of 64-bit entries, so that each token is looked up once."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fologic.batch.plan import Array, Plan, Table
from fologic.circuit.nodes import Bit, Total

_FEW_RUNS = 4


def is_looked_up(table: Table) -> bool:
    """If not, comparing a token with the ends of each run costs less."""
    return len(table.runs) > _FEW_RUNS


class Field(NamedTuple):
    total: Total
    shift: int
    bits: int


class Pack(NamedTuple):
    """Totals over one region. The sum of the entries holds each of them in a signed field."""

    region: Bit
    fields: list[Field]

    def entries(self, plan: Plan) -> Array:
        tables = (plan.tables[f.total.weights].dense(plan.size) << f.shift for f in self.fields)
        return sum(tables)  # type: ignore[return-value]

    def unpacked(self, name: str) -> Iterator[tuple[Total, str]]:
        """Each total, as an expression in that sum. The bias keeps the fields from borrowing."""
        bias = sum(1 << f.shift + f.bits - 1 for f in self.fields)
        for total, shift, bits in self.fields:
            field = f"(({name} + {bias:d}) >> {shift:d} & {(1 << bits) - 1:d}) - {1 << bits - 1:d}"
            yield total, field if len(self.fields) > 1 else name


def packs(plan: Plan, totals: Iterable[Total], width: int) -> list[Pack]:
    """The totals, packed for rows up to `width`."""
    found: list[Pack] = []
    latest: dict[Bit, Pack] = {}
    for total in totals:
        bits = (plan.tables[total.weights].largest * width).bit_length() + 1
        pack = latest.get(total.region)
        shift = sum(field.bits for field in pack.fields) if pack else 0
        if not pack or shift + bits > 63:
            pack, shift = Pack(total.region, []), 0
            latest[total.region] = pack
            found.append(pack)
        pack.fields.append(Field(total, shift, bits))
    return found
