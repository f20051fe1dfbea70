"""Writing one LLVM function over rows. Addresses are 64-bit integers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

import numpy as np
from llvmlite import ir

from fologic.batch.rows import Array

Value = Any
WORD = ir.IntType(64)

# As `Kernel` passes them. A star marks a NumPy array, and `extent` is `len(tokens)`.
_PARAMETERS = "*tokens *starts *lengths *out *stop row_stride stride extent height width"
_DATA = object.__basicsize__  # where PyArray_DATA reads; asking an array costs a microsecond


class RowLayout(NamedTuple):
    """What a kernel knows of its rows when it is compiled."""

    dtype: np.dtype
    has_lengths: bool
    has_starts: bool
    is_packed: bool  # a row's tokens are side by side, and no row lies before an earlier one

    @property
    def token(self) -> ir.IntType:
        return ir.IntType(8 * self.dtype.itemsize)

    @property
    def limit(self) -> int:
        """Read as unsigned, a token that is not below this was negative."""
        return int(np.iinfo(self.dtype).max) + 1


def vector(size: int, bits: int) -> ir.VectorType:
    return ir.VectorType(ir.IntType(bits), size)


def bits_of(kind: ir.Type) -> int:
    return getattr(kind, "element", kind).width


def constant(kind: ir.Type, value: int) -> Value:
    """The value, wrapped around, in an integer or in each element of a vector."""
    return ir.Constant(kind, value % (1 << bits_of(kind)))


class Code(ir.IRBuilder):  # type: ignore[misc]
    def __init__(self, layout: RowLayout, more: str = "") -> None:
        names = [*_PARAMETERS.split(), *more.split()]
        function = ir.Function(ir.Module(), ir.FunctionType(WORD, [WORD] * len(names)), "kernel")
        function.attributes.add("nounwind")
        super().__init__(function.append_basic_block())
        self.layout, self.takes_array = layout, [name[0] == "*" for name in names]
        self.constants: list[Array] = []  # the code holds their addresses
        absent = {"*starts": not layout.has_starts, "*lengths": not layout.has_lengths}
        self.given = {
            name.lstrip("*"): self.read(self.add(value, WORD(_DATA)), WORD) if is_array else value
            for name, value, is_array in zip(names, function.args, self.takes_array, strict=True)
            if not absent.get(name)
        }
        if layout.is_packed:
            self.given["stride"] = WORD(layout.dtype.itemsize)
        self.branch(start := self.append_basic_block())
        self.position_at_end(start)
        self.strays = self.variable(WORD(0))  # not 0 once a token or length was out of range

    def stray(self, bits: Value) -> None:
        self.store(
            self.or_(self.load(self.strays), self.resized(bits, 64, signed=False)), self.strays
        )

    def finish(self) -> Self:
        self.ret(self.load(self.strays))
        return self

    def address_of(self, array: Array) -> int:
        self.constants.append(array)
        return array.ctypes.data

    def increase(self, variable: Value, amount: Value) -> None:
        self.store(self.add(self.load(variable), amount), variable)

    def place_for(self, kind: ir.Type) -> Value:
        with self.goto_entry_block():
            return self.alloca(kind)

    def variable(self, initial: Value, block: ir.Block | None = None) -> Value:
        """It is set here, or at the end of `block`."""
        place = self.place_for(initial.type)
        with self.goto_block(block or self.block):
            self.store(initial, place)
        return place

    def at(self, base: Value, index: Value, size: Value | int) -> Value:
        return self.add(base, self.mul(index, WORD(size) if isinstance(size, int) else size))

    def read(self, address: Value, kind: ir.Type) -> Value:
        return self.load(self.inttoptr(address, kind.as_pointer()), align=1, typ=kind)

    def write(self, address: Value, value: Value) -> None:
        self.store(value, self.inttoptr(address, value.type.as_pointer()), align=1)

    def may_go_on(self) -> Value:
        byte = ir.IntType(8)
        place = self.inttoptr(self.given["stop"], byte.as_pointer())
        return self.icmp_unsigned("==", self.load_atomic(place, "monotonic", 1, typ=byte), byte(0))

    def end(self) -> Value:
        """The first address past packed tokens."""
        given = self.given
        last = self.at(given["tokens"], self.sub(given["extent"], WORD(1)), given["row_stride"])
        return self.at(last, WORD(1) if self.layout.has_starts else given["width"], given["stride"])

    def row(self, index: Value) -> Value:
        """The address of its first token."""
        if self.layout.has_starts:
            index = self.read(self.at(self.given["starts"], index, 8), WORD)
        return self.at(self.given["tokens"], index, self.given["row_stride"])

    def token(self, row: Value, column: Value) -> Value:
        """As a word, in which a negative one is huge."""
        token = self.read(self.at(row, column, self.given["stride"]), self.layout.token)
        return self.resized(token, 64, signed=self.layout.dtype.kind == "i")

    def lengths(self, first: Value, count: int) -> Value:
        """Of some rows, as a vector. None is past the width."""
        width = self.splat(self.given["width"], count)
        if not self.layout.has_lengths:
            return width
        given = self.read(self.at(self.given["lengths"], first, 8), width.type)
        if not self.layout.has_starts:
            self.stray(self.packed(self.icmp_unsigned(">", given, width)))
        return self.intrinsic("umin", given, width)

    def length(self, index: Value) -> Value:
        return self.bitcast(self.lengths(index, 1), WORD)

    def prefetch(self, address: Value) -> None:
        """A hint, which cannot fault."""
        place = self.inttoptr(address, ir.IntType(8).as_pointer())
        operands = [place, *map(ir.IntType(32), (0, 3, 1))]  # to read, into every cache, as data
        signature = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        self.call(self.module.declare_intrinsic("llvm.prefetch.p0", fnty=signature), operands)

    @contextmanager
    def loop(self, start: Value, step: int = 1) -> Iterator[tuple[Value, Any]]:
        """A counter, and a function that leaves the loop unless its argument is true."""
        counter = self.variable(start)
        head, after = self.append_basic_block(), self.append_basic_block()
        self.branch(head)
        self.position_at_end(head)

        def only_while(condition: Value) -> None:
            self.cbranch(condition, rest := self.append_basic_block(), after)
            self.position_at_end(rest)

        yield self.load(counter), only_while
        self.increase(counter, WORD(step))
        self.branch(head)
        self.position_at_end(after)

    @contextmanager
    def counting(self, stop: Value, step: int = 1) -> Iterator[Value]:
        with self.loop(WORD(0), step) as (index, only_while):
            only_while(self.icmp_signed("<", index, stop))
            yield index

    @contextmanager
    def whole_steps(self, length: Value, step: int) -> Iterator[Value]:
        """Along a row, until the kernel is stopped. The step is a power of two."""
        end = self.and_(length, constant(WORD, -step))
        with self.loop(WORD(0), step) as (column, only_while):
            only_while(self.icmp_signed("<", column, end))
            only_while(self.may_go_on())
            yield column

    def intrinsic(self, name: str, *operands: Value, returns: ir.Type | None = None) -> Value:
        kind = returns or operands[0].type
        size = f"v{kind.count}" if isinstance(kind, ir.VectorType) else ""
        signature = ir.FunctionType(kind, [operand.type for operand in operands])
        name = f"llvm.{name}.{size}i{bits_of(kind)}"
        return self.call(self.module.declare_intrinsic(name, fnty=signature), operands)

    def resized(self, numbers: Value, bits: int, *, signed: bool = True) -> Value:
        is_vector = isinstance(numbers.type, ir.VectorType)
        kind = vector(numbers.type.count, bits) if is_vector else ir.IntType(bits)
        widen = self.sext if signed else self.zext
        return (self.trunc if bits < bits_of(numbers.type) else widen)(numbers, kind)

    def picked(self, numbers: Value, picks: Sequence[int], more: Value = None) -> Value:
        """Elements of one vector and then of another, which by default is of zeros."""
        order = ir.Constant(vector(len(picks), 32), list(picks))
        return self.shuffle_vector(numbers, more or numbers.type(None), order)

    def splat(self, number: Value, count: int) -> Value:
        return self.picked(self.bitcast(number, ir.VectorType(number.type, 1)), [0] * count)

    def packed(self, flags: Value) -> Value:
        """A vector of bits, as one integer."""
        return self.bitcast(flags, ir.IntType(flags.type.count))

    def unpacked(self, word: Value) -> Value:
        return self.bitcast(word, vector(word.type.width, 1))
