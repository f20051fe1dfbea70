"""Finding an accepted string, and then a shortest one.

Z3 is asked about windows of lengths, and a window that takes it too many steps is narrowed. With
three or more moduli, short strings are searched first, since few progressions meet in those. If Z3
is slow to answer, every tally of each short length is tried, and then Z3 goes on.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from math import inf, lcm

from fologic.checker.counts import enumeration
from fologic.checker.counts.encoding import Encoding
from fologic.checker.counts.positions import TOO_MANY
from fologic.checker.counts.space import Space, is_too_fine
from fologic.checker.findings import Findings
from fologic.checker.solver import Solver
from fologic.checker.witnesses import checked_witness
from fologic.circuit.nodes import NEVER, Bit, Residue
from fologic.circuit.stages import residues_of, totals_of
from fologic.deadline import Deadline
from fologic.errors import LimitError, UndecidedError

PATIENCE = 0.5  # seconds that Z3 gets before the short strings are tried one by one
_FIRST_HORIZON, _GROWTH = 4096, 64
# Past the limit on MOD atoms: the seconds, or the share of the time limit, for a short string.
_BRIEF, _BRIEF_SHARE, _BRIEF_HORIZONS = 2.0, 1 / 30, (256, 4)
_EFFORT = 30_000  # of Z3's steps, before a window of lengths is narrowed
_FEW_LENGTHS = 64


class CountSearch:
    """It is complete: given time, it leaves the findings done."""

    def __init__(self, circuit: Bit, symbols: Sequence[str], findings: Findings) -> None:
        self._circuit, self._findings = circuit, findings
        self._space = cache(lambda longest: Space(circuit, symbols, longest))
        self._last = findings.max_length
        self._is_past_limit = is_too_fine(circuit, symbols, self._last)

    def run(self, deadline: Deadline) -> None:
        if self._is_past_limit:  # only a short string can save it, by giving a greatest length
            brief = deadline.within(max(_BRIEF, deadline.seconds * _BRIEF_SHARE))
            with suppress(UndecidedError), brief.enforced():
                self._search(brief)
            if not self._findings.best:
                raise LimitError(TOO_MANY)
        if self._circuit is not NEVER:
            self._search(deadline)
        if not self._findings.best:
            self._findings.rule_out(self._last)

    def _search(self, deadline: Deadline) -> None:
        try:
            self._solve(deadline.within(PATIENCE))
        except UndecidedError:
            self._enumerate(deadline)
            self._solve(deadline)

    def _enumerate(self, deadline: Deadline) -> None:
        findings = self._findings
        if findings.low > (longest := findings.last_within(enumeration.LONGEST)):
            return
        space = self._space(longest)
        for length, tally in enumeration.each_length(space, findings.low, deadline):
            if tally is None:
                findings.low = length + 1
            else:
                findings.best = checked_witness(space, length, tally)
            if findings.is_done:
                return

    def _solve(self, deadline: Deadline) -> None:
        for horizon in self._horizons():
            if self._findings.is_done:
                return
            encoding = Encoding(self._space(horizon))
            solver = Solver(encoding.lines(), deadline)
            if horizon is None:
                found = self._ask(encoding, solver, f"(>= n {self._findings.low:d})")
            else:
                found = self._scan(encoding, solver, horizon + 1, horizon + 1)
            if found and self._findings.best and not self._findings.is_done:
                self._shorten(encoding, solver, self._findings.best.length)

    def _horizons(self) -> Iterator[int | None]:
        """Greatest lengths to try. In a short string, few of the moduli's classes can meet."""
        counts = totals_of([self._circuit])
        meeting = [
            c.region for c in counts if c.weights.entries or not isinstance(c.region, Residue)
        ]
        moduli = {residue.modulus for residue in residues_of(*meeting)}
        last = self._findings.best.length if self._findings.best else self._last
        first, growth = _BRIEF_HORIZONS if self._is_past_limit else (_FIRST_HORIZON, _GROWTH)
        horizon = max(first, 2 * self._findings.low)
        while len(moduli) > 2 and horizon < min(lcm(*moduli), inf if last is None else last):
            yield horizon
            horizon *= growth
        yield last

    def _shorten(self, encoding: Encoding, solver: Solver, length: int) -> None:
        # Z3 is slow to see what several forced remainders force together.
        stride = 1
        for step, remainder in encoding.remainders.items() if length > _FIRST_HORIZON else ():
            other = f"(and (>= n {self._findings.low:d}) (distinct {remainder} {length % step}))"
            if solver.attempt(other, _EFFORT) is False:
                stride = lcm(stride, step)
        self._findings.low += (length - self._findings.low) % stride

        width = length  # Z3's first model is often a shortest, which one question can show
        while self._scan(encoding, solver, length, width, stride) and self._findings.best:
            length = self._findings.best.length
            width = (length - self._findings.low) // stride // 2 + 1

    def _scan(
        self, encoding: Encoding, solver: Solver, end: int, width: int, stride: int = 1
    ) -> bool:
        """Raise `low` to `end` by windows of `width` lengths, unless one has an accepted string.

        Only every `stride`-th length counts, since the others are known to have none. A window
        that is hard for Z3 is narrowed: at a single length, no rounding is left.
        """
        findings, effort, singly_until = self._findings, _EFFORT, -1
        while findings.low < end:
            room = 1 if findings.low <= singly_until else (end - findings.low) // stride
            width = min(width, room)
            last = findings.low + stride * (width - 1)
            window = f"(<= {findings.low:d} n {last:d})"
            answer = self._ask(encoding, solver, window, effort if width > 1 else None)
            if answer:
                return True
            if answer is False:
                findings.low, width = last + stride, 2 * width
            elif width <= _FEW_LENGTHS:
                singly_until, effort = last, 2 * effort
            else:
                width, effort = width // 4, effort + effort // 8
        return False

    def _ask(
        self, encoding: Encoding, solver: Solver, lengths: str, effort: int | None = None
    ) -> bool | None:
        answer = solver.satisfiable(lengths) if effort is None else solver.attempt(lengths, effort)
        if answer:
            [length], *tally = map(solver.values, [["n"], *encoding.tally])
            self._findings.best = checked_witness(encoding.space, length, tally)
        return answer
