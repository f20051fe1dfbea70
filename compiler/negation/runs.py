"""Finding a run of prefixes in a batch of strings, and deleting it.

These are the stages of `sentence.py`, on tensors. They work position by position across the batch,
in narrow integers, which is the form that torch vectorises.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

SHORT = 32  # rows up to this long lie across the batch in memory, or loops would be too short


class PrefixRun(NamedTuple):
    """For each row: the index where the run starts, its tokens, and its prefixes."""

    start: Tensor
    size: Tensor
    prefixes: Tensor


def find_run(
    tokens: Tensor,
    lengths: Tensor,
    prefixes: Sequence[Sequence[int]],
    *,
    separator: int | None = None,
    start: Tensor | None = None,
) -> PrefixRun:
    """The longest run of `prefixes`, in any order, in each row of `tokens` [batch, length].

    The run begins at index `start` if that is given; else just after the first `separator`; and
    with neither, at the first prefix past index 0. It may be empty. The prefixes must pass
    `check_prefixes`. Nothing waits for the device.
    """
    length = tokens.shape[1]
    small = torch.int8 if length < 2**6 else torch.int16 if length < 2**14 else torch.int32
    columns = tokens.t().contiguous()
    index = torch.arange(length + 1, dtype=small, device=tokens.device)[:, None]
    lengths = lengths.to(small)
    blank = index.new_zeros(length + 1, len(tokens))

    found = {
        symbol: _compare(torch.eq, columns, symbol).to(small)
        for symbol in {separator, *(s for prefix in prefixes for s in prefix)}
        if symbol is not None
    }
    inside = _compare(torch.lt, index, lengths)
    begins, ends = blank.clone(), blank.clone()
    for prefix in prefixes:
        if (places := length - len(prefix) + 1) > 0:
            match = inside[len(prefix) - 1 : length].clone()
            for offset, symbol in enumerate(prefix):
                match &= found[symbol][offset : offset + places]
            begins[:places] |= match
            ends[len(prefix) :] |= match

    if start is None:
        marks = blank
        marks[1:] = begins[1:] if separator is None else found[separator]
        start = torch.minimum(_first(marks, index), lengths)
    start = start.to(small)
    # Prefixes never overlap, so the run stops at the first joint where no other begins.
    after = _compare(torch.ge, index, start)
    joints = (ends | _compare(torch.eq, index, start)) & after
    stop = _first(joints & ~begins, index)
    counted = begins & after & _compare(torch.lt, index, stop)
    return PrefixRun(start.long(), (stop - start).long(), counted.sum(0, dtype=small).long())


def delete_run(tokens: Tensor, lengths: Tensor, run: PrefixRun) -> tuple[Tensor, Tensor]:
    """Equation 14: what follows the run moves left by its size."""
    length = tokens.shape[1]
    if length <= SHORT:
        # One shift for each binary digit of the size costs less than a gather's indices do.
        columns = tokens.t().clone(memory_format=torch.contiguous_format)
        size, start = run.size.to(tokens.dtype), run.start.to(tokens.dtype)
        index = torch.arange(length, dtype=tokens.dtype, device=tokens.device)[:, None]
        after = _compare(torch.ge, index, start)
        for digit in range(max(0, length - 1).bit_length()):
            stays, moves = columns[: -(1 << digit)], columns[1 << digit :]
            stays.addcmul_(after[: len(stays)] * (size >> digit & 1), moves - stays)
        return columns.t(), lengths - run.size
    index = torch.arange(length, device=tokens.device)
    source = torch.addcmul(index, _compare(torch.ge, index, run.start[:, None]), run.size[:, None])
    return tokens.gather(1, source.clamp_(max=length - 1)), lengths - run.size


def _compare(relation, left: Tensor, right: Tensor | int) -> Tensor:  # type: ignore[no-untyped-def]
    """0 or 1 in the operands' dtype, which on a CPU is many times faster than a bool."""
    return relation(left, right, out=left.new_empty(0))


def _first(marks: Tensor, index: Tensor) -> Tensor:
    """The first marked index in each column of 0s and 1s, or one past the last."""
    return len(index) - (marks * (len(index) - index)).amax(0)
