"""Finding an accepted string, and then a shortest one."""

from collections.abc import Iterator
from functools import cache, cached_property
from math import inf, lcm

from fologic.checker import enumeration
from fologic.checker.encoding import Encoding
from fologic.checker.found import Witness, checked_witness
from fologic.checker.solver import Deadline, Solver
from fologic.checker.space import Space
from fologic.circuit import to_circuit
from fologic.circuit.nodes import NEVER, Bit, Residue
from fologic.circuit.stages import residues_of, totals_of
from fologic.errors import FologicError, UndecidedError
from fologic.logic.alphabet import Alphabet, AlphabetLike
from fologic.logic.syntax import Formula

PATIENCE = 0.5  # seconds that Z3 gets before the short strings are tried one by one
_FIRST_HORIZON, _GROWTH = 4096, 64
_EFFORT = 30_000  # of Z3's steps, before a window of lengths is narrowed
_FEW_LENGTHS = 64


class Search:
    """No accepted string is shorter than `low`, and `best` is the shortest found so far."""

    def __init__(
        self,
        sentence: Formula,
        alphabet: AlphabetLike = None,
        *,
        min_length: int = 0,
        max_length: int | None = None,
        shortest: bool = True,
    ) -> None:
        last = min_length if max_length is None else max_length
        if not (isinstance(min_length, int) and isinstance(last, int) and 0 <= min_length <= last):
            raise FologicError(f"there are no lengths from {min_length!r} to {max_length!r}")
        self._sentence = sentence
        symbols = Alphabet.of(alphabet, sentence).closed(sentence).symbols
        self._space = cache(lambda longest: Space(self._circuit, symbols, longest))
        self._first, self._last, self._shortest = min_length, max_length, shortest
        self.low = min_length
        self.best: Witness | None = None

    def run(self, deadline: Deadline) -> Witness | None:
        try:
            with deadline.enforced():
                try:
                    self._solve(deadline.within(PATIENCE))
                except UndecidedError:
                    self._enumerate(deadline)
                    self._solve(deadline)
        except UndecidedError as error:
            raise UndecidedError(f"{error}{self._known()}") from None
        return self.best

    @cached_property
    def _circuit(self) -> Bit:
        """Built on first use, so that the time limit covers it."""
        return to_circuit(self._sentence)

    def _known(self) -> str:
        if self.best:
            return (
                f"; the shortest such string has from {self.low:,} to {self.best.length:,} symbols"
            )
        if self.low > self._first:
            return f"; there is no such string of length {self._first:,} to {self.low - 1:,}"
        return ""

    def _is_done(self) -> bool:
        if self.best:
            return not self._shortest or self.low >= self.best.length
        return self._circuit is NEVER or (self._last is not None and self.low > self._last)

    def _enumerate(self, deadline: Deadline) -> None:
        longest = min(
            enumeration.LONGEST, enumeration.LONGEST if self._last is None else self._last
        )
        if self.low > longest:
            return
        space = self._space(longest)
        for length, tally in enumeration.each_length(space, self.low, deadline):
            if tally is None:
                self.low = length + 1
            else:
                self.best = checked_witness(space, length, tally)
            if self._is_done():
                return

    def _solve(self, deadline: Deadline) -> None:
        for horizon in self._horizons():
            if self._is_done():
                return
            encoding = Encoding(self._space(horizon))
            solver = Solver(encoding.lines(), deadline)
            if horizon is None:
                found = self._ask(encoding, solver, f"(>= n {self.low:d})")
            else:
                found = self._scan(encoding, solver, horizon + 1, horizon + 1)
            if found and self.best and not self._is_done():
                self._shorten(encoding, solver, self.best.length)

    def _horizons(self) -> Iterator[int | None]:
        """Greatest lengths to try. In a short string, few of the moduli's classes can meet."""
        counts = totals_of([self._circuit])
        meeting = [
            c.region for c in counts if c.weights.entries or not isinstance(c.region, Residue)
        ]
        moduli = {residue.modulus for residue in residues_of(*meeting)}
        last = self.best.length if self.best else self._last
        horizon = max(_FIRST_HORIZON, 2 * self.low)
        while len(moduli) > 2 and horizon < min(lcm(*moduli), inf if last is None else last):
            yield horizon
            horizon *= _GROWTH
        yield last

    def _shorten(self, encoding: Encoding, solver: Solver, length: int) -> None:
        # Z3 is slow to see what several forced remainders force together.
        stride = 1
        for step, remainder in encoding.remainders.items() if length > _FIRST_HORIZON else ():
            other = f"(and (>= n {self.low:d}) (distinct {remainder} {length % step}))"
            if solver.attempt(other, _EFFORT) is False:
                stride = lcm(stride, step)
        self.low += (length - self.low) % stride

        width = length  # Z3's first model is often a shortest, which one question can show
        while self._scan(encoding, solver, length, width, stride) and self.best:
            length = self.best.length
            width = (length - self.low) // stride // 2 + 1

    def _scan(
        self, encoding: Encoding, solver: Solver, end: int, width: int, stride: int = 1
    ) -> bool:
        """Raise `low` to `end` by windows of `width` lengths, unless one has an accepted string.

        A window that is hard for Z3 is narrowed: at a single length, no rounding is left.
        """
        effort, singly_until = _EFFORT, -1
        while self.low < end:
            width = 1 if self.low <= singly_until else min(width, (end - self.low) // stride)
            last = self.low + stride * (width - 1)
            window = f"(<= {self.low:d} n {last:d})"
            answer = self._ask(encoding, solver, window, effort if width > 1 else None)
            if answer:
                return True
            if answer is False:
                self.low, width = last + stride, 2 * width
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
            self.best = checked_witness(encoding.space, length, tally)
        return answer
