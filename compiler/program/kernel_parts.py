"""The Triton functions that generated kernels call. A tile is [rows, lanes or columns]."""

# Triton reads annotations as part of its own language.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators

import triton
import triton.language as tl


@triton.jit
def row_ends(lengths, rows, height, width):
    """Each row's length, or 0 if there is no such row; and whether it is out of range."""
    ends = tl.load(lengths + rows, mask=rows < height, other=0)
    bad = ends.to(tl.uint64) > tl.cast(width, tl.uint64)
    return tl.where(bad, 0, ends), bad


@triton.jit
def four_words(tokens, vectors, left, AT_EDGE: tl.constexpr):
    """Sixteen tokens for each lane, in one load, if its row has any `left`."""
    places = (vectors * 4)[:, :, None] + tl.arange(0, 4)[None, None, :]
    if AT_EDGE:
        found = tl.zeros(places.shape, tl.uint32)
        for byte in tl.static_range(4):
            wanted = tl.arange(0, 4)[None, None, :] * 4 + byte < left[:, :, None]
            token = tl.load(tokens + places * 4 + byte, wanted, other=0)
            found |= token.to(tl.uint8).to(tl.uint32) << 8 * byte
    else:
        found = tl.load(tokens.to(tl.pointer_type(tl.uint32)) + places, left[:, :, None] > 0)
    even, odd = tl.split(tl.reshape(found, (found.shape[0], found.shape[1], 2, 2)))
    first, third = tl.split(even)
    second, fourth = tl.split(odd)
    return first, second, third, fourth


@triton.jit
def flipped(word):
    """`~word`, which the interpreter of Triton 3.8 and earlier cannot take of an unsigned word."""
    return word ^ 0xFFFFFFFF


@triton.jit
def exchange(low, high, kept, SHIFT: tl.constexpr):
    """A step of a transposition. `kept` is no constant, so each half is one select of bits."""
    kept = kept.to(tl.uint32)
    moved = flipped(kept)
    return (low & kept) | (high << SHIFT & moved), (low >> SHIFT & kept) | (high & moved)


@triton.jit
def bit_planes(w0, w1, w2, w3, w4, w5, w6, w7, nibbles, pairs, bits):
    """For 32 tokens in 8 words, 8 words that each hold one binary digit of every token.

    Token 4k + b is at bit 8b + k.
    """
    w0, w4 = exchange(w0, w4, nibbles, 4)
    w1, w5 = exchange(w1, w5, nibbles, 4)
    w2, w6 = exchange(w2, w6, nibbles, 4)
    w3, w7 = exchange(w3, w7, nibbles, 4)
    w0, w2 = exchange(w0, w2, pairs, 2)
    w1, w3 = exchange(w1, w3, pairs, 2)
    w4, w6 = exchange(w4, w6, pairs, 2)
    w5, w7 = exchange(w5, w7, pairs, 2)
    w0, w1 = exchange(w0, w1, bits, 1)
    w2, w3 = exchange(w2, w3, bits, 1)
    w4, w5 = exchange(w4, w5, bits, 1)
    w6, w7 = exchange(w6, w7, bits, 1)
    return w0, w1, w2, w3, w4, w5, w6, w7


@triton.jit
def ones_in(word):
    """The compiler makes one instruction of this, and the interpreter can run it."""
    word -= word >> 1 & 0x55555555
    word = (word & 0x33333333) + (word >> 2 & 0x33333333)
    return (((word + (word >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24).to(tl.int32)


@triton.jit
def shifted(bits, before, OFFSET: tl.constexpr):
    """The bits as they were `OFFSET` columns earlier, in this tile or the one before."""
    columns = tl.arange(0, bits.shape[1])[None, :]
    both = tl.where(columns < bits.shape[1] - OFFSET, bits, before).to(tl.int32)
    sources = tl.broadcast_to((columns + (bits.shape[1] - OFFSET)) % bits.shape[1], bits.shape)
    return tl.gather(both, sources, 1) != 0
