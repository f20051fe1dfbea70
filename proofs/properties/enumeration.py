"""Every string up to the width, numbered by length and then in the alphabet's order.

A block is a few heads, each followed by every tail. The tails, and what the automaton makes of
them from each state, are worked out once, so a block costs little more than its copying.
"""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate

import torch
from torch import Tensor

from fologic.batch.strings import index_type
from fologic.errors import LimitError
from fologic.proofs.properties.automaton import CancellingAutomaton
from fologic.proofs.properties.case import Case
from fologic.proofs.properties.rounds import Outcome
from fologic.proofs.properties.specification import String

MAX_STRINGS = 10**18  # they are numbered in 64 bits
MAX_WIDTH = 59  # the same, with two symbols

# Strings times the terms of T, whose values are all held at once.
_CPU_BLOCK = 1 << 20
_GPU_BLOCK = 1 << 26
_MOST_TAILS = 256


def count_strings(symbols: int, width: int) -> int:
    if width > MAX_WIDTH or (total := sum(symbols**n for n in range(width + 1))) > MAX_STRINGS:
        raise LimitError(
            f"an exhaustive run takes at most 10^18 strings of at most {MAX_WIDTH} tokens, but the "
            f"width is {width:,} and the alphabet's size {symbols:,}; make one of them smaller"
        )
    return total


class Enumeration:
    def __init__(self, case: Case, device: torch.device) -> None:
        assert case.alphabet is not None
        self.case, self.symbols, self.device = case, case.alphabet, device
        self.base, width = len(self.symbols), case.construction.width
        self.total = count_strings(self.base, width)
        self.starts = [0, *accumulate(self.base**n for n in range(width))]  # of each length
        self.t_prime = case.build(device)
        self.automaton = CancellingAutomaton(
            case.classifier, case.construction, self.symbols, device
        )
        self._dtype = getattr(torch, index_type(self.t_prime.alphabet).name)
        self._powers = torch.tensor([self.base**n for n in reversed(range(width))], device=device)
        self._tail = max(n for n in range(width + 1) if self.base**n <= _MOST_TAILS)
        self._tails = cache(self._work_out_tails)

    def string(self, number: int) -> String:
        length = sum(start <= number for start in self.starts) - 1
        rank = number - self.starts[length]
        return tuple(
            self.symbols[rank // self.base**n % self.base] for n in reversed(range(length))
        )

    def check(self, numbers: range) -> Outcome:
        """The outcome of the strings up to the first that fails. This waits for the device once."""
        *counts, first = self.scan(numbers).tolist()
        if first == numbers.stop:
            return Outcome(counts, None)
        return Outcome(self.scan(range(numbers.start, first + 1))[:-1].tolist(), first)

    @torch.no_grad()
    def scan(self, numbers: range) -> Tensor:
        """An outcome's counts, and then the first number that fails, or else `numbers.stop`."""
        counts = self._powers.new_zeros(len(Outcome().counts))
        first = counts.new_full((1,), numbers.stop)
        for number, tokens, totals in self.blocks(numbers):
            size, length = tokens.shape
            found = self.t_prime(tokens, counts.new_full((size,), length), check=False)
            expected = self.automaton.verdicts(totals)
            wrong = (found != torch.stack(expected, 1)).flatten()
            fails, place = wrong.view(torch.uint8).max(0)
            first = first.minimum((place // 3 + number).where(fails.bool(), first))
            counts[0] += size
            counts[1:] += torch.stack([part.count_nonzero() for part in (totals[0], *expected)])
        return torch.cat([counts, first])

    def blocks(self, numbers: range) -> Iterator[tuple[int, Tensor, Tensor]]:
        """Each block's first number, its tokens [batch, length], and the automaton's totals."""
        room = _CPU_BLOCK if self.device.type == "cpu" else _GPU_BLOCK
        size = max(1, room // max(16, self.automaton.terms))
        for length, start in enumerate(self.starts):
            stop = min(numbers.stop - start, self.base**length)
            for rank in range(max(0, numbers.start - start), stop, size):
                yield start + rank, *self._block(length, rank, min(stop, rank + size))

    def _block(self, length: int, start: int, stop: int) -> tuple[Tensor, Tensor]:
        tails, tail_totals = self._tails(min(length, self._tail))
        each = tails.shape[1]
        heads = self._digits(start // each, (stop - 1) // each + 1, length - len(tails))
        states, head_totals = self.automaton.read(self._powers.new_zeros(heads.shape[1]), heads)
        totals = tail_totals.index_select(1, states).add_(head_totals[:, :, None])
        columns = tails.new_empty(length, len(states), each)
        columns[: len(heads)] = heads[:, :, None]
        columns[len(heads) :] = tails[:, None, :]
        wanted = slice(start % each, start % each + stop - start)
        return columns.flatten(1)[:, wanted].T, totals.flatten(1)[:, wanted]

    def _work_out_tails(self, length: int) -> tuple[Tensor, Tensor]:
        """The tails [length, tail], and their totals [·, state, tail] from each state."""
        automaton, each = self.automaton, self.base**length
        tails = self._digits(0, each, length)
        pairs = torch.arange(automaton.states * each, device=self.device)
        states, totals = automaton.read(pairs // each, tails[:, pairs % each])
        return tails, (totals + automaton.leftovers[:, states]).unflatten(1, (-1, each))

    def _digits(self, start: int, stop: int, length: int) -> Tensor:
        powers = self._powers[len(self._powers) - length :, None]
        return (torch.arange(start, stop, device=self.device) // powers % self.base).to(self._dtype)
