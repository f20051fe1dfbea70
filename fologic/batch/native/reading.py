"""Reading 64 tokens at a step, never outside their buffer. Short rows share a step."""

from collections.abc import Iterable
from functools import reduce

import numpy as np
from llvmlite import ir

from fologic.batch.native.code import WORD, Code, Value, bits_of, constant, vector
from fologic.batch.plan import FEW_RUNS, Table, TokenRun

STEP = 64
AHEAD = 4096  # bytes, for prefetching
MOST_UNROLLED = 4 * STEP  # up to here, padding costs less than a mispredicted exit

# For a step of an unrolled row, by the number of tokens that are left: reading beats shifting.
_LEFT = range(-MOST_UNROLLED, MOST_UNROLLED + 1)
_LOW_BITS = np.array([(1 << min(max(left, 0), STEP)) - 1 for left in _LEFT], np.uint64)


class Band:
    """The rows that are read together, from `first` on. Each has `lanes` of every step."""

    def __init__(self, code: Code, first: Value, lanes: int) -> None:
        self.code, self.first, self.lanes, self.height = code, first, lanes, STEP // lanes
        self.lengths = code.lengths(first, self.height)
        self.rows = [code.row(code.add(first, WORD(k))) for k in range(self.height)]

    def by_row(self, word: Value) -> Value:
        return self.code.bitcast(word, vector(self.height, self.lanes))

    def spread(self, values: Value) -> Value:
        """Each row's number or bit, at each of its positions."""
        code, picks = self.code, [lane // self.lanes for lane in range(STEP)]
        if isinstance(values.type, ir.VectorType):
            return code.picked(values, picks)
        return code.packed(code.picked(code.unpacked(values), picks))


class TokenStep:
    """The tokens from a column on. The word `inside` tells them from what follows a row's end."""

    def __init__(self, band: Band, column: Value, size: int, *, is_full: bool) -> None:
        self.band, self.column, self.size = band, column, size
        self.code = code = band.code
        self.limit = min(size, code.layout.limit)  # tokens from here on are all alike
        kind = band.lengths.type
        self._left = constant(kind, STEP)
        if not is_full:
            left = code.sub(band.lengths, code.splat(column, band.height))
            self._left = code.intrinsic("smax", left, kind(None))
        self.inside = self._inside(is_full)
        self.tokens = self._loaded(is_full) if code.layout.is_packed else self._copied()
        bits = max(8, 1 << (self.limit.bit_length() - 1).bit_length())
        if bits < bits_of(self.tokens.type):
            self.tokens = code.resized(self._clamped(self.tokens), bits)

    def _inside(self, is_full: bool) -> Value:
        code, band, kind = self.code, self.band, self.band.lengths.type
        if band.height == 1 and isinstance(self.column, ir.Constant) and not is_full:
            masks = WORD(code.address_of(_LOW_BITS[MOST_UNROLLED - self.column.constant :]))
            return code.read(code.at(masks, code.bitcast(band.lengths, WORD), 8), WORD)
        ones = constant(kind, -1)
        some = code.not_(code.shl(ones, self._left))
        words = code.select(code.icmp_signed("<", self._left, constant(kind, STEP)), some, ones)
        return code.bitcast(code.resized(words, band.lanes), WORD)

    def _loaded(self, is_full: bool) -> Value:
        """Whole vectors, unless the last of them would pass the end of the buffer."""
        code, band, layout = self.code, self.band, self.code.layout
        places = [code.at(row, self.column, layout.dtype.itemsize) for row in band.rows]
        # A step over wide tokens reads more cache lines at once than a processor foresees.
        for line in range(layout.dtype.itemsize if layout.dtype.itemsize > 2 else 0):
            code.prefetch(code.add(places[0], WORD(AHEAD + line * STEP)))
        last = code.sub(code.end(), WORD(band.lanes * layout.dtype.itemsize))
        is_safe = ir.IntType(1)(1) if is_full else code.icmp_signed("<=", places[-1], last)
        loaded = code.place_for(ir.VectorType(layout.token, STEP))
        with code.if_else(is_safe, likely=True) as (safe, unsafe):
            with safe:
                parts = [code.read(at, ir.VectorType(layout.token, band.lanes)) for at in places]
                while len(parts) > 1:
                    pairs = zip(parts[::2], parts[1::2], strict=True)
                    parts = [code.picked(a, range(2 * a.type.count), b) for a, b in pairs]
                code.store(parts[0], loaded)
            with unsafe:
                code.store(self._copied(), loaded)
        return code.load(loaded)

    def _copied(self) -> Value:
        """A token at a time, and only those inside."""
        code, band, token = self.code, self.band, self.code.layout.token
        stride, size = code.given["stride"], code.layout.dtype.itemsize
        copy = code.variable(ir.VectorType(token, STEP)(None))
        with code.counting(WORD(band.height)) as k:
            source = code.at(code.row(code.add(band.first, k)), self.column, stride)
            target = code.at(code.ptrtoint(copy, WORD), k, band.lanes * size)
            count = code.intrinsic("umin", code.extract_element(self._left, k), WORD(band.lanes))
            with code.counting(count) as lane:
                value = code.read(code.at(source, lane, stride), token)
                code.write(code.at(target, lane, size), value)
        return code.load(copy)

    def _clamped(self, tokens: Value) -> Value:
        return self.code.intrinsic("umin", tokens, constant(tokens.type, self.limit))

    def _within(self, run: TokenRun) -> Value:
        code, kind = self.code, self.tokens.type
        if run.first >= self.limit:
            return vector(STEP, 1)(None)
        span = constant(kind, min(run.last, self.limit - 1) - run.first)
        return code.icmp_unsigned("<=", code.sub(self.tokens, constant(kind, run.first)), span)

    def among(self, runs: Iterable[TokenRun]) -> Value:
        found = reduce(self.code.or_, map(self._within, runs), vector(STEP, 1)(None))
        return self.code.packed(found)

    def counted(self, table: Table) -> Value:
        """The word for a table whose weights are 0 and 1."""
        if len(table.runs) <= FEW_RUNS:
            return self.code.xor(self.among(table.runs), constant(WORD, -table.other))
        return self.code.packed(self.code.resized(self.weights(table, 8), 1))

    def weights(self, table: Table, bits: int) -> Value:
        code, kind = self.code, vector(STEP, bits)
        if len(table.runs) <= FEW_RUNS:
            weights = constant(kind, table.other)
            for run in table.runs:
                weights = code.select(self._within(run), constant(kind, run.weight), weights)
            return weights
        entries = table.dense(self.size, f"i{max(4, bits // 8)}")  # as wide as a CPU gathers
        indices = self._clamped(code.resized(self.tokens, 64, signed=False))
        first = constant(indices.type, code.address_of(entries))
        places = code.at(first, indices, constant(indices.type, entries.itemsize))
        pointers = code.inttoptr(places, ir.VectorType(ir.PointerType(), STEP))
        kind = vector(STEP, 8 * entries.itemsize)
        operands = pointers, ir.IntType(32)(1), constant(vector(STEP, 1), 1), kind(None)
        return code.resized(code.intrinsic("masked.gather", *operands, returns=kind), bits)
