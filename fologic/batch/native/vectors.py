"""A plan as one kernel that validates, scans, counts and decides."""

from functools import reduce

from fologic.batch.groups import Group
from fologic.batch.native import lookups
from fologic.batch.native.code import WORD, Code, RowLayout, Value, constant, vector
from fologic.batch.native.reading import AHEAD, MOST_UNROLLED, STEP, Band, TokenStep
from fologic.batch.native.wires import Sources, Values, bits_for, gate_value
from fologic.batch.plan import Plan
from fologic.circuit.bounds import bounds
from fologic.circuit.nodes import Gate, Last
from fologic.circuit.sweeps import Sweep


def render(plan: Plan, layout: RowLayout, longest: int, fused: bool, group: Group | None) -> Code:
    """The kernel for rows up to `longest`, and for at least 64 / `longest` of them.

    It fills `out` with bool [rows, outputs] if `fused`, and otherwise with int64 [outcomes, rows];
    for a traced plan, with bits [outputs, rows, width]. A `group` takes the place of the sweep.
    """
    code, lanes = Code(layout), min(longest, STEP)
    height, count = code.given["height"], STEP // lanes
    with code.counting(height, count) as index:
        # The last rows overlap those before them, so that every band is full.
        first = code.intrinsic("umin", index, code.sub(height, WORD(count))) if count > 1 else index
        work = _Work(plan, Band(code, first, lanes), longest)
        if group:
            work.look_up(group)
        for sweep in [] if group else plan.sweeps or [Sweep([], [], [])]:
            work.sweep(sweep)
        if not plan.traced:
            (work.decide if fused else work.report)()
    return code.finish()


class _Work:
    """What is done with one band of rows."""

    def __init__(self, plan: Plan, band: Band, longest: int) -> None:
        self.plan, self.band, self.code, self.longest = plan, band, band.code, longest
        self.bounds, self.known = bounds(plan.outputs, longest), Values()

    def sweep(self, sweep: Sweep) -> None:
        code, band = self.code, self.band
        given: Values = {wire: band.spread(self.known[wire]) for wire in sweep.given}
        sources = Sources(self.plan, band, self.bounds)

        def take(column: Value, *, is_full: bool) -> None:
            step = TokenStep(band, column, self.plan.size, is_full=is_full)
            self._compute(sweep, sources, step, dict(given))

        if self.longest <= MOST_UNROLLED:
            for column in range(0, self.longest, STEP):
                is_full = column + STEP < self.longest and not code.layout.has_lengths
                take(WORD(column), is_full=is_full)
        else:
            if code.layout.has_lengths and not code.layout.has_starts and not self.known:
                self._fetch_ahead()
            length = code.bitcast(band.lengths, WORD)
            with code.whole_steps(length, STEP) as column:
                take(column, is_full=True)
            full = code.and_(length, constant(WORD, -STEP))
            with code.if_then(code.icmp_signed("<", full, length)):
                take(full, is_full=False)
        self.known |= {outcome: sources.outcome(outcome) for outcome in sweep.outcomes}

    def _fetch_ahead(self) -> None:
        """The start of a later row, since a processor does not foresee the jumps over padding."""
        code = self.code
        size = code.mul(code.given["width"], WORD(code.layout.dtype.itemsize))
        ahead = code.add(code.udiv(WORD(AHEAD), size), WORD(1))
        row = code.at(self.band.rows[0], ahead, code.given["row_stride"])
        with code.counting(code.intrinsic("umin", size, WORD(AHEAD // 2)), STEP) as offset:
            code.prefetch(code.add(row, offset))

    def _compute(self, sweep: Sweep, sources: Sources, step: TokenStep, values: Values) -> None:
        code, plan = self.code, self.plan
        if plan.valid and not self.known:
            code.stray(code.and_(code.not_(step.among(plan.valid)), step.inside))
        for wire in [*sweep.wires, *sweep.outcomes]:
            if isinstance(wire, Gate):
                values[wire] = gate_value(code, wire, values, STEP, bits_for(*self.bounds[wire]))
            else:
                values[wire] = sources.read(wire, step, values)
        for slot, output in enumerate(plan.outputs if plan.traced else []):
            words = code.udiv(code.add(code.given["width"], WORD(STEP - 1)), WORD(STEP))
            row = self._out(slot, code.mul(words, WORD(self.band.lanes // 8)))
            place = code.add(row, code.udiv(step.column, WORD(8)))
            code.write(place, code.and_(values[output], step.inside))

    def look_up(self, group: Group) -> None:
        """For one row, and a group whose only region is the whole of it."""
        code, [row], outcomes = self.code, self.band.rows, self.plan.outcomes
        bits = max(bits_for(*self.bounds[tally]) for tally in outcomes)
        entries, limit = WORD(code.address_of(group.entries)), WORD(self.plan.size)
        kind = vector(group.sums_a_region, 8 * group.entries.itemsize)
        # With one sum, each addition would wait for the one before it.
        parts = [code.variable(vector(kind.count, bits)(None)) for _ in range(4)]

        def take(column: Value, part: Value) -> None:
            with lookups.entry(code, row, column, entries, limit, kind) as found:
                code.increase(part, code.resized(found, bits))

        length = code.bitcast(self.band.lengths, WORD)
        with code.whole_steps(length, len(parts)) as column:
            for k, part in enumerate(parts):
                take(code.add(column, WORD(k)), part)
        rest = code.and_(length, constant(WORD, -len(parts)))
        with code.counting(code.sub(length, rest)) as k:
            take(code.add(rest, k), parts[0])
        sums = reduce(code.add, map(code.load, parts))
        for slot, place in zip(group.slots.tolist(), group.places.tolist(), strict=True):
            self.known[outcomes[slot]] = code.picked(sums, [place])

    def decide(self) -> None:
        code, known, outputs, height = self.code, self.known, self.plan.outputs, self.band.height
        for gate in self.plan.gates:
            known[gate] = gate_value(code, gate, known, height, bits_for(*self.bounds[gate]))
        out = code.at(code.given["out"], self.band.first, len(outputs))
        for slot, output in enumerate(outputs):
            verdicts = code.resized(code.unpacked(known[output]), 8, signed=False)
            if len(outputs) == 1:
                code.write(out, verdicts)
            for k in range(height if len(outputs) > 1 else 0):
                place = code.add(out, WORD(k * len(outputs) + slot))
                code.write(place, code.extract_element(verdicts, WORD(k)))

    def report(self) -> None:
        for slot, outcome in enumerate(self.plan.outcomes):
            is_bit, values = isinstance(outcome, Last), self.known[outcome]
            values = self.code.unpacked(values) if is_bit else values
            self.code.write(self._out(slot, 8), self.code.resized(values, 64, signed=not is_bit))

    def _out(self, slot: int, size: Value | int) -> Value:
        """The band's place in an output [slots, rows] whose entries have this size."""
        code = self.code
        return code.at(
            code.given["out"], code.at(self.band.first, code.given["height"], slot), size
        )
